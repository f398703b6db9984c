"""The pictures or the sound of each piece of a stream, and their place on the stream's one clock."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeAlias

import av
from av.container import InputContainer
from av.stream import Stream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.video.container import (
    CONFINEMENT,
    LENIENT_TAGS,
    codec_name,
    picture_stream,
    sound_stream,
)
from mediacrawl_extractors.formats.video.playlist.pieces import Piece
from mediacrawl_extractors.io.window import Window
from mediacrawl_extractors.source import Source

Packet: TypeAlias = "av.Packet[Any]"
Kind = Literal["video", "audio"]
# Bare sound, which has no timestamps.
CLOCKLESS = ("aac", "mp3", "ac3", "eac3")
# Seconds. A clock has jumped if it goes back by more than the first or, in a broadcast, on by more than the second.
OVERLAP, LONGEST_PAUSE = 0.25, 10
# Seconds by which a timestamp may be rounded.
TICK = 0.001
# Seconds by which two manifests may disagree on when something happens.
ROUNDING = 1.0
# Sound whose timestamps are further than this from where the manifest has it is taken to be on another clock.
LONGEST_OFFSET = 5.0


@dataclass
class Clip:
    media: Source
    piece: Piece
    kind: Kind
    codec: str
    # Clips can share a decoder if these are the same.
    encoding: tuple[object, ...]
    has_clock: bool
    # By its own clock.
    first: float
    end: float
    # What takes its own clock to the stream's.
    shift: float = 0
    # Seconds of pictures before its period starts, which those in the period need to be decoded.
    run_up: float = 0
    # The packets that its period plays, by their numbers, if it has others too.
    played: range | None = None

    @property
    def start(self) -> float:
        """When, by its own clock, the manifest's time for its piece is."""
        return self.first + self.run_up

    def packets(self, stream: Stream) -> Iterator[tuple[Packet, float, float]]:
        timed = timed_packets(stream)
        return islice(timed, self.played.start, self.played.stop) if self.played else timed

    @contextmanager
    def opened(self) -> Iterator[Stream]:
        with open_piece(self.media, self.piece) as container:
            stream = _stream(container, self.kind)
            assert stream, "it was there when the clip was found"
            yield stream


@contextmanager
def open_piece(media: Source, piece: Piece) -> Iterator[InputContainer]:
    options = CONFINEMENT | {"format_whitelist": ",".join(["mov,matroska,mpegts,ogg", *CLOCKLESS])}
    with (
        media.open() as file,
        av.open(Window(file, piece.start, piece.stop), "r", container_options=options, **LENIENT_TAGS) as container,
    ):
        yield container


def find_clip(media: Source, piece: Piece, kind: Kind, draft: Draft) -> Clip | None:
    """None if the piece has nothing of this kind that can be read."""
    with suppress(av.FFmpegError), open_piece(media, piece) as container:
        if not (stream := _stream(container, kind)):
            return None
        starts, ends, keyframes = array("d"), array("d"), array("q")
        for number, (packet, _, shown) in enumerate(timed_packets(stream)):
            draft.allow()
            starts.append(shown)
            ends.append(shown + length_of(packet))
            if packet.is_keyframe:
                keyframes.append(number)
        if not starts:
            return None
        played, start = _played(piece, starts, ends, keyframes)
        first, end = min(starts[played.start : played.stop]), max(ends[played.start : played.stop])
        context: Any = stream.codec_context
        if codec := codec_name(stream):
            shape = (context.width, context.height) if kind == "video" else (context.sample_rate, context.channels)
            if all(shape):
                encoding = (*shape, codec, context.profile, bytes(context.extradata or b""))
                clip = Clip(media, piece, kind, codec, encoding, container.format.name not in CLOCKLESS, first, end)
                if len(played) < len(starts):
                    clip.played, clip.run_up = played, max(start - first, 0)
                return clip
        draft.missing("unsupported", f"some of its {kind} is damaged, or in a codec that cannot be decoded")
    return None


def _played(piece: Piece, starts: Sequence[float], ends: Sequence[float], keys: Sequence[int]) -> tuple[range, float]:
    """The packets that a piece's period plays, from the keyframe before it starts, and when it starts."""
    first, end, stop = min(starts), max(ends), len(starts)
    if not piece.excerpt:
        return range(stop), first
    start = piece.excerpt.start if first + OVERLAP < piece.excerpt.start < end else first
    opening = max((key for key in keys if starts[key] <= start + TICK), default=0) if start > first else 0
    limit = start + (piece.excerpt.duration or math.inf) - (piece.time - piece.period)
    if end > limit + OVERLAP:
        stop = next((number for number in range(opening + 1, stop) if starts[number] > limit - TICK), stop)
    return range(opening, stop), start


def timed_packets(stream: Stream) -> Iterator[tuple[Packet, float, float]]:
    """Each with when it is decoded and when it is shown, on a clock that runs on where the piece's own jumps."""
    container, unit = stream.container, float(stream.time_base or 0)
    assert isinstance(container, InputContainer)
    longest_pause = LONGEST_PAUSE if container.format.name == "mpegts" else math.inf
    due: float | None = None
    correction = 0.0
    # PyAV raises IndexError for a track that appears midway. What damage costs shows in the clip's length.
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(stream):
            if not packet.size:
                continue
            stamp = packet.pts if packet.dts is None else packet.dts
            decoded = due or 0 if stamp is None else stamp * unit + correction
            if due is not None and not -OVERLAP - length_of(packet) < decoded - due < longest_pause:
                correction, decoded = correction + due - decoded, due
            due = decoded + length_of(packet)
            yield (
                packet,
                decoded,
                decoded + (packet.pts - stamp) * unit if packet.pts is not None and stamp is not None else decoded,
            )


def length_of(packet: Packet) -> float:
    return float((packet.duration or 0) * (packet.time_base or 0))


class Timeline:
    """Lays the leading clips end to end, with room for what was lost. Sound and subtitles keep in step with them."""

    def __init__(self, leading: list[Clip], following: list[Clip]) -> None:
        self.clips, self._times = leading, [clip.piece.time for clip in leading]
        end, stated_end = 0.0, leading[0].piece.time
        for clip in leading:
            clip.shift = end + max(clip.piece.time - stated_end, 0) - clip.first
            end, stated_end = clip.end + clip.shift, clip.piece.end_time
        for clip in following:
            self._place(clip)
        # Time starts with whichever comes first.
        lead = -min((clip.first + clip.shift for clip in following), default=0)
        for clip in leading + following if lead > OVERLAP else ():
            clip.shift += lead

    def clip_at(self, time: float, slack: float = ROUNDING) -> Clip:
        return self.clips[max(bisect_right(self._times, time + slack) - 1, 0)]

    def _place(self, clip: Clip) -> None:
        """By the clock that it shares with the pictures or, if it has none or another, by the manifest."""
        piece = clip.piece
        leader = self.clip_at(piece.time, min(ROUNDING, (piece.end_time - piece.time) / 2))
        expected = leader.start + piece.time - leader.piece.time
        shares_clock = leader.piece is piece or (clip.has_clock and abs(clip.start - expected) < LONGEST_OFFSET)
        if piece.excerpt and leader.piece.excerpt and shares_clock:
            # In DASH each track states where its clock stands when its period starts.
            own, leading = (each.excerpt.start - each.period for each in (piece, leader.piece) if each.excerpt)
            shares_clock = abs(own - leading) < OVERLAP
        clip.shift = leader.shift + (0 if shares_clock else expected - clip.start)


def _stream(container: InputContainer, kind: Kind) -> Stream | None:
    return picture_stream(container) if kind == "video" else sound_stream(container)
