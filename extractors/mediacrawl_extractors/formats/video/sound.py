"""Gets at the sound of a recording or a video, a piece at a time."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import (
    CONFINEMENT,
    LENIENT_TAGS,
    language_of,
    origin_of,
    sound_streams,
)
from mediacrawl_extractors.source import Source

RATE = 16_000
Samples = NDArray[np.float32]
Packet: TypeAlias = "av.Packet[AudioStream]"
# These have an index, and timestamps that hold after a seek. Any other is counted through from its start.
INDEXED = ("mov", "matroska")
# Seconds of sound that a decoder is given to settle, and the least gap in timestamps that is filled with silence.
RUN_UP, LEAST_GAP = 1.0, 0.1
# Two channels are out of phase in a second in which their difference has this many times the power of their sum.
OUT_OF_PHASE = 2


def copy_sound(source: Source, target: Path, allow: Callable[[float], None]) -> None:
    """Every track, without decoding, and with the video's start as time 0. Raises ValueError if that cannot be done."""
    try:
        with _opened(source) as container, av.open(str(target), "w", "matroska") as copy:
            streams, origin = _tracks(container), origin_of(container)
            written = {stream.index: copy.add_stream_from_template(stream) for stream in streams}
            shifts = {stream.index: round(origin / _tick(stream)) for stream in streams}
            for stream in streams:
                written[stream.index].metadata.update(stream.metadata)
            for packet in container.demux(streams):
                if packet.size and packet.pts is not None:
                    packet.pts = packet.dts = packet.pts - shifts[packet.stream.index]
                    packet.stream = written[packet.stream.index]
                    copy.mux(packet)
                    allow(0)
    except (av.FFmpegError, Corrupt) as error:
        raise ValueError from error


def track_names(source: Source) -> list[str]:
    """The one that a player plays comes first."""
    with _opened(source) as container:
        return [
            stream.metadata.get("title") or language_of(stream) or f"Track {number}"
            for number, stream in enumerate(_tracks(container), 1)
        ]


def read_piece(source: Source, start: float, seconds: float, is_rebased: bool, track: int = 0) -> tuple[Samples, bool]:
    """Mono samples from `start`, and whether more follow. What cannot be decoded is silence."""
    length, filled = round(seconds * RATE), 0
    stereo = np.zeros((2, length), np.float32)
    with _opened(source) as container:
        for time, part in _decoded(container, track, start, 0 if is_rebased else origin_of(container)):
            at = round((time - start) * RATE)
            # Timestamps are rounded, so a part that nearly follows the last one does follow it.
            at = filled if filled and abs(at - filled) < LEAST_GAP * RATE else at
            inside = part[:, max(-at, 0) : max(length - at, 0)]
            stereo[:, max(at, 0) : max(at, 0) + inside.shape[1]] = inside
            filled = max(filled, at + part.shape[1])
            if filled > length:
                break
    return _mono(stereo[:, :filled]), filled > length


def whole_sound(source: Source, layout: str, rate: int) -> Generator[tuple[float, Samples], None, None]:
    """The track that a player plays, in parts, each with its time."""
    with _opened(source) as container:
        yield from _decoded(container, 0, 0, origin_of(container), layout, rate)


def _mono(stereo: Samples) -> Samples:
    """Channels that are out of phase would cancel each other in a plain sum."""
    left, right = stereo * np.float32(0.5**0.5)
    mono: Samples = left + right
    for start in range(0, len(mono), RATE):
        second = slice(start, start + RATE)
        difference = left[second] - right[second]
        if np.square(difference).sum() > OUT_OF_PHASE * np.square(mono[second]).sum():
            mono[second] = difference
    return mono


@contextmanager
def _opened(source: Source) -> Iterator[InputContainer]:
    options = CONFINEMENT | {"format_whitelist": CONFINEMENT["format_whitelist"] + ",mp3,aac,wav,w64,aiff"}
    with source.open() as content:
        try:
            container: InputContainer = av.open(content, "r", container_options=options, **LENIENT_TAGS)
        except av.FFmpegError as error:
            raise Corrupt("its sound cannot be opened") from error
        with container:
            yield container


def _decoded(
    container: InputContainer, track: int, start: float, origin: float, layout: str = "stereo", rate: int = RATE
) -> Iterator[tuple[float, Samples]]:
    resampler, form, decodes, fails = av.AudioResampler("fltp", layout, rate), None, 0, 0
    for time, packet in _packets(container, track, start, origin):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            fails += 1
            continue
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            # A broadcast changes its rate or its channels between programmes.
            if form != (form := (frame.sample_rate, frame.layout.name, frame.format.name)):
                resampler = av.AudioResampler("fltp", layout, rate)
            frame.pts, decodes = None, decodes + 1
            for part in resampler.resample(frame):
                yield time, np.nan_to_num(part.to_ndarray()).astype(np.float32)
                time += part.samples / rate
    if fails and not decodes:
        raise Corrupt("its sound cannot be decoded")


def _packets(container: InputContainer, track: int, start: float, origin: float) -> Iterator[tuple[float, Packet]]:
    stream = _tracks(container)[track]
    if not stream.codec_context:
        raise Corrupt("its sound is in a codec that cannot be decoded")
    tick, is_indexed = _tick(stream), container.format.name.startswith(INDEXED)
    if is_indexed and start > RUN_UP:
        container.seek(round((start - RUN_UP + origin) * av.time_base))
    time: float | None = None
    # The reader has reported a file that ends early.
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            if packet.pts is not None and (is_indexed or time is None or not packet.duration):
                time = float(packet.pts * tick) - origin
            time = time or 0.0
            end = time + float((packet.duration or 0) * tick)
            if end >= start - RUN_UP:
                yield time, packet
            time = end


def _tracks(container: InputContainer) -> list[AudioStream]:
    if not (streams := sound_streams(container)):
        raise Corrupt("no sound was found in it")
    return streams


def _tick(stream: AudioStream) -> Fraction:
    return Fraction(stream.time_base or Fraction(1, stream.rate))
