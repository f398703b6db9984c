"""The pictures or the sound of each piece of a stream, and their place on the stream's one clock."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import av
from av.container import InputContainer
from av.stream import Stream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.video.container import CONFINEMENT, LENIENT_TAGS, codec_name, picture_stream
from mediacrawl_extractors.formats.video.playlist.pieces import Piece
from mediacrawl_extractors.io.window import Window
from mediacrawl_extractors.source import Source

Packet: TypeAlias = "av.Packet[Any]"
Kind = Literal["video", "audio"]
# Bare sound, which has no timestamps.
CLOCKLESS = ("aac", "mp3", "ac3", "eac3")
# Seconds. A clock has jumped if it goes back by more than the first or, in a broadcast, on by more than the second.
OVERLAP, LONGEST_PAUSE = 0.25, 10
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
        first, end = math.inf, -math.inf
        for packet, _, shown in timed_packets(stream):
            draft.allow()
            first, end = min(first, shown), max(end, shown + length_of(packet))
        if first > end:
            return None
        context: Any = stream.codec_context
        if codec := codec_name(stream):
            shape = (context.width, context.height) if kind == "video" else (context.sample_rate, context.channels)
            if all(shape):
                encoding = (*shape, codec, context.profile, bytes(context.extradata or b""))
                return Clip(media, piece, kind, codec, encoding, container.format.name not in CLOCKLESS, first, end)
        draft.missing("unsupported", f"some of its {kind} is damaged, or in a codec that cannot be decoded")
    return None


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
        expected = leader.first + piece.time - leader.piece.time
        shares_clock = leader.piece is piece or (clip.has_clock and abs(clip.first - expected) < LONGEST_OFFSET)
        clip.shift = leader.shift + (0 if shares_clock else expected - clip.first)


def _stream(container: InputContainer, kind: Kind) -> Stream | None:
    return picture_stream(container) if kind == "video" else next(iter(container.streams.audio), None)
