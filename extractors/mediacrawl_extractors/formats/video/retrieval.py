"""Decodes chosen frames again, with the least work.

Nothing here seeks. Many files have no index, or a wrong one, or timestamps that repeat, whereas counting packets from
the start is always exact, and reading them costs next to nothing beside decoding them.
"""

import math
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from itertools import chain
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import clock_may_jump, codec_name, open_container, picture_stream
from mediacrawl_extractors.formats.video.shots.clock import LONGEST_PAUSE
from mediacrawl_extractors.formats.video.shots.picks import Pick
from mediacrawl_extractors.formats.video.shots.skimming import Dispensable
from mediacrawl_extractors.source import Source

# Their decoders can be told, packet by packet, to pass over frames that no other frame refers to.
# HEVC is left out: its higher temporal layers may refer to such a frame.
SKIPPING_CODECS = ("h264", "mpeg2video")
# The most frames by which the order of decoding differs from the order of display.
REORDER_DEPTH = 16
PACKETS_A_HEARTBEAT = 25
UNSTAMPED = -(2**63)

Heartbeat = Callable[[], None]


class PacketIndex:
    """The packets of the picture stream, numbered in the order in which they are decoded."""

    def __init__(self, source: Source, heartbeat: Heartbeat) -> None:
        self._stamps = array("q")
        self._times = array("d")
        self._entry_points = [0]
        time, previous = 0.0, None
        with source.open() as content, open_container(content) as container:
            stream = picture_stream(container)
            may_jump = clock_may_jump(container)
            for number, packet in enumerate(packets(container, [stream] if stream else [], heartbeat)):
                unit = float(packet.time_base or 0)
                step = -1 if packet.dts is None or previous is None else (packet.dts - previous) * unit
                jumped = step < 0 or (may_jump and step >= LONGEST_PAUSE)
                time += (packet.duration or 0) * unit if jumped else step
                previous = packet.dts
                self._times.append(time)
                self._stamps.append(UNSTAMPED if packet.pts is None else packet.pts)
                if packet.is_keyframe and number:
                    self._entry_points.append(number)

    def locate(self, picks: Sequence[Pick], lead: float) -> dict[int, list[Pick]]:
        """The picks by the number of their packet. Where timestamps repeat or are absent, the time decides."""
        namesakes: dict[int | None, list[int]] = {pick.pts: [] for pick in picks}
        for number, stamp in enumerate(self._stamps):
            if stamp in namesakes:
                namesakes[stamp].append(number)
        located = defaultdict(list)
        for pick in picks:
            candidates = namesakes[pick.pts] or range(len(self._times))
            _, number = min((abs(self._times[each] - self._times[0] + lead - pick.time), each) for each in candidates)
            located[number].append(pick)
        return dict(located)

    def stretch(self, number: int) -> range:
        """The packets that must be decoded for this one's frame."""
        position = bisect_right(self._entry_points, number) - 1
        # In an open group of pictures, a frame shown before its key frame also refers to the group before.
        if position and self._stamps[number] < self._stamps[self._entry_points[position]]:
            position -= 1
        # A frame's second field may follow in a packet of its own, with no timestamp.
        has_second_field = number + 1 < len(self._stamps) and self._stamps[number + 1] == UNSTAMPED
        return range(self._entry_points[position], number + 1 + has_second_field)


class Retriever:
    """Reads on from where it stopped, and starts again only for an earlier frame. `prepare` sets up its decoder."""

    def __init__(self, source: Source, heartbeat: Heartbeat, prepare: Callable[[VideoStream], None] | None = None):
        self._source, self._heartbeat, self._prepare = source, heartbeat, prepare
        self._open = ExitStack()
        # The number of the last packet that was read.
        self._reached = math.inf

    @cached_property
    def index(self) -> PacketIndex:
        return PacketIndex(self._source, self._heartbeat)

    def frames(self, numbers: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Those of these packets, each with its number, leaving out any that cannot be decoded."""
        wanted = set(numbers)
        for stretch in _merged([self.index.stretch(number) for number in wanted]):
            yield from self._decode(stretch, wanted)

    def frames_from_start(self, numbers: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """For a file that marks key frames at which decoding cannot in fact begin."""
        if wanted := set(numbers):
            yield from self._decode(range(max(wanted) + REORDER_DEPTH), wanted)

    def close(self) -> None:
        self._open.close()

    def _rewind(self) -> None:
        self.close()
        container = self._open.enter_context(open_container(self._open.enter_context(self._source.open())))
        if (stream := picture_stream(container)) is None:
            raise Corrupt("it holds no pictures")
        if self._prepare:
            self._prepare(stream)
        self._stream, self._dispensable = stream, Dispensable()
        self._packets = enumerate(packets(container, [stream], self._heartbeat))

    def _decode(self, stretch: range, wanted: set[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        if stretch.start <= self._reached:
            self._rewind()
        for packet in chain(self._read(stretch, wanted), [None]):
            for frame in decoded(self._stream, packet):
                if frame.pts in wanted:
                    wanted.remove(frame.pts)
                    yield frame.pts, frame
        self._stream.codec_context.flush_buffers()

    def _read(self, stretch: range, wanted: set[int]) -> Iterator["av.Packet[Any]"]:
        """Tells the decoder before each packet whether it may skip that one."""
        may_skip = codec_name(self._stream) in SKIPPING_CODECS
        for number, packet in self._packets:
            self._reached = number
            self._dispensable.see(packet)
            if number in stretch:
                needed = number in wanted or packet.pts is None or not may_skip
                # A wanted frame is exact only if the decoder has all the references that it can hold.
                is_near = any(later in wanted for later in range(number, number + REORDER_DEPTH))
                skippable: Any = "NONREF" if is_near else self._dispensable.frames
                self._stream.codec_context.skip_frame = "DEFAULT" if needed else skippable
                # A frame comes out bearing its packet's timestamp, so this makes it known by its number.
                packet.pts = number
                yield packet
            if number == stretch[-1]:
                return


def retrieve(
    source: Source, picks: Sequence[Pick], heartbeat: Heartbeat, lead: float = 0
) -> Iterator[tuple[Pick, av.VideoFrame]]:
    """Each pick with its frame, leaving out any that cannot be decoded. `lead` is the time of the first frame."""
    with closing(Retriever(source, heartbeat)) as retriever:
        wanted = retriever.index.locate(picks, lead) if picks else {}
        for attempt in (retriever.frames, retriever.frames_from_start):
            for number, frame in attempt(wanted):
                yield from ((pick, frame) for pick in wanted.pop(number))


def packets(container: InputContainer, streams: Sequence[Stream], heartbeat: Heartbeat) -> Iterator["av.Packet[Any]"]:
    """The streams' packets, as far as the file can be read."""
    # PyAV raises IndexError on meeting a stream that the header did not announce.
    with suppress(av.FFmpegError, IndexError):
        for count, packet in enumerate(container.demux(*streams) if streams else ()):
            if count % PACKETS_A_HEARTBEAT == 0:
                heartbeat()
            if packet.size:
                yield packet


def decoded(stream: VideoStream, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
    """The frames that a packet releases, and none if it is damaged. None releases all that the decoder holds."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return []


def _merged(stretches: list[range]) -> list[range]:
    merged: list[range] = []
    for stretch in sorted(stretches, key=lambda each: each.start):
        if merged and stretch.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, stretch.stop))
        else:
            merged.append(stretch)
    return merged
