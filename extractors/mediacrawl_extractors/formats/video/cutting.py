"""Cuts clips from a video or a recording, in one pass from its start and by the clock that timed its shots."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import open_container, picture_stream
from mediacrawl_extractors.formats.video.pictures import Display
from mediacrawl_extractors.formats.video.shots.playback import Playback
from mediacrawl_extractors.formats.video.sound import LEAST_GAP, Samples, whole_sound
from mediacrawl_extractors.model.media import Audio
from mediacrawl_extractors.source import Source

TICKS, VIDEO_SOUND_RATE = 90_000, 48_000
# Seconds. A record's times are rounded to milliseconds.
SLACK = 0.002
# Without B-frames, each frame keeps exactly the duration that it is given.
H264 = {"crf": "18", "preset": "veryfast", "bf": "0"}


class Stretch(NamedTuple):
    """What goes into one file. Stretches are cut in order, and must not overlap."""

    start: float
    end: float
    file: Path


class _Shown(NamedTuple):
    time: float
    until: float
    frame: av.VideoFrame


def cut_recording(source: Source, stretches: Iterable[Stretch], audio: Audio) -> Iterator[Stretch]:
    """Writes FLAC, and yields each stretch when its file is whole. It stops where the recording does."""
    with _as_corrupt(), closing(_Soundtrack(source, audio.sample_rate or VIDEO_SOUND_RATE, audio)) as sound:
        for stretch in stretches:
            with av.open(str(stretch.file), "w", "flac") as clip:
                writer = _SoundWriter(clip, "flac", sound, stretch.start)
                writer.finish(stretch.end)
            if sound.length <= stretch.start:
                return
            yield stretch


def cut_video(
    source: Source,
    stretches: Iterable[Stretch],
    size: tuple[int, int],
    audio: Audio | None,
    heartbeat: Callable[[], None],
) -> Iterator[Stretch]:
    """As `cut_recording`, but H.264 and AAC in MP4, upright and with square pixels. `size` must be even."""
    with (
        _as_corrupt(),
        source.open() as content,
        open_container(content) as container,
        closing(_Soundtrack(source, VIDEO_SOUND_RATE, audio or Audio())) as sound,
    ):
        if (stream := picture_stream(container)) is None:
            return
        playback = Playback(container, stream, heartbeat, skim=False)
        stream.codec_context.options = {}  # Its shortcuts would show.
        frames = _shown(playback)
        shown = next(frames, None)
        display = Display(stream.sample_aspect_ratio, shown.frame if shown else None)
        for start, end, file in stretches:
            while shown and shown.until <= start + SLACK:
                shown = next(frames, None)
            if not shown:
                return
            with av.open(str(file), "w", "mp4", container_options={"movflags": "+faststart"}) as clip:
                pictures = _PictureWriter(clip, size, playback.fps)
                sounds = _SoundWriter(clip, "aac", sound, start) if audio and audio.codec else None
                while shown and (pictures.is_empty or shown.time < end - SLACK):
                    pictures.write(display.frame(shown.frame, *size), min(shown.until, end) - start)
                    if sounds:
                        sounds.write(min(shown.until, end))
                    # A still picture may last into the next clip.
                    if shown.until > end + SLACK:
                        break
                    shown = next(frames, None)
                pictures.finish()
                if sounds:
                    sounds.finish(end)
            yield Stretch(start, end, file)


@contextmanager
def _as_corrupt() -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, ValueError) as error:
        if isinstance(error, OSError):
            raise  # The disk is full, say.
        raise Corrupt("it cannot be encoded anew") from error


def _shown(playback: Playback) -> Iterator[_Shown]:
    last = None
    for time, frame in playback.frames():
        if last:
            yield _Shown(last[0], time, last[1])
        last = time, frame
    if last:
        yield _Shown(last[0], playback.clock.end, last[1])


class _PictureWriter:
    def __init__(self, clip: OutputContainer, size: tuple[int, int], fps: float) -> None:
        self._clip, self._rate = clip, Fraction(fps or 25).limit_denominator(1001)
        self._stream = clip.add_stream("libx264", self._rate, H264, time_base=Fraction(1, TICKS))
        self._stream.width, self._stream.height = size
        self._stream.codec_context.thread_type = "AUTO"
        self._tick = 0
        self._durations: dict[int | None, int] = {}

    @property
    def is_empty(self) -> bool:
        return not self._tick

    def write(self, frame: av.VideoFrame, until: float) -> None:
        """It is shown from the end of the last one."""
        if self.is_empty:
            for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(self._stream.codec_context, name, getattr(frame, name))
        on_beat = float(round(until * self._rate) / self._rate)
        end = max(round((on_beat if abs(on_beat - until) < SLACK else until) * TICKS), self._tick + 1)
        frame.pts, frame.time_base, frame.pict_type = self._tick, Fraction(1, TICKS), PictureType.NONE
        self._durations[self._tick], self._tick = end - self._tick, end
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._clip.mux(packet)


class _Soundtrack:
    """A file's sound in one or two channels. What is missing from it is silence."""

    def __init__(self, source: Source, rate: int, audio: Audio) -> None:
        self.rate, self._channels = rate, 1 if audio.channels == 1 else 2
        self.layout = "mono" if self._channels == 1 else "stereo"
        self._parts = whole_sound(source, self.layout, rate)
        # The part that was decoded last, and the numbers of its first sample and of the one after its last.
        self._part: Samples = np.zeros((self._channels, 0), np.float32)
        self._first = self._after = 0

    @property
    def length(self) -> float:
        """Seconds, as far as it has been decoded."""
        return self._after / self.rate

    def take(self, first: int, after: int) -> Samples:
        """It cannot go back."""
        samples = np.zeros((self._channels, after - first), np.float32)
        while True:
            low, high = max(first, self._first), min(after, self._after)
            if low < high:
                samples[:, low - first : high - first] = self._part[:, low - self._first : high - self._first]
            if self._after >= after or (following := next(self._parts, None)) is None:
                return samples
            time, self._part = following
            # Timestamps are rounded, so a part that nearly follows the last one does follow it.
            follows = self._after > 0 and abs(time - self.length) < LEAST_GAP
            self._first = self._after if follows else round(time * self.rate)
            self._after = self._first + self._part.shape[1]

    def close(self) -> None:
        self._parts.close()


class _SoundWriter:
    def __init__(self, clip: OutputContainer, codec: str, sound: _Soundtrack, start: float) -> None:
        self._clip, self._sound = clip, sound
        stream = clip.add_stream(codec, sound.rate, layout=sound.layout)
        assert isinstance(stream, av.AudioStream)
        self._stream = stream
        self._first = self._next = round(start * sound.rate)

    def write(self, until: float) -> None:
        rate = self._sound.rate
        while (count := min(round(until * rate) - self._next, rate)) > 0:
            samples = self._sound.take(self._next, self._next + count)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", self._sound.layout)
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), self._next - self._first
            self._next += count
            self._clip.mux(self._stream.encode(frame))

    def finish(self, end: float) -> None:
        self.write(end)
        self._clip.mux(self._stream.encode(None))
