"""Decodes a video from start to end, quickly and past any damage, and notes how far it got."""

import math
import os
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer
from av.video.stream import VideoStream

from mediacrawl_extractors.errors import Unsupported
from mediacrawl_extractors.formats.video.closed_captions import MARKER, MARKER_REACH
from mediacrawl_extractors.formats.video.container import clock_may_jump, origin_of, stated_duration
from mediacrawl_extractors.formats.video.shots.clock import Clock, Pace
from mediacrawl_extractors.formats.video.shots.samples import Skipped
from mediacrawl_extractors.formats.video.shots.skimming import Skimmer
from mediacrawl_extractors.formats.video.subtitle_tracks import SubtitleTracks

Packet: TypeAlias = "av.Packet[Any]"

HEARTBEAT_SECONDS = 1.0
# How many seconds short of its stated duration a whole file may end.
DURATION_SLACK = 0.5
LONGEST_LEAD = 600
# Each thread holds frames of its own.
MOST_THREADS = 4
# These spoil only detail that is too fine to show in a sample.
SHORTCUTS = {"skip_loop_filter": "all", "flags2": "+fast"}
# Pictures of this many pixels, at this rate, are worth skimming.
SKIM_PIXELS, SKIM_FPS = 1280 * 720, 23


class Playback:
    """With `skim`, some frames of a large video are passed over. `skipped` names those just before the latest."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, heartbeat: Callable[[], None], *, skim: bool
    ) -> None:
        decoder = stream.codec_context
        if decoder is None:
            raise Unsupported("its pictures are in a codec that cannot be decoded")
        self._container = container
        self._stream = stream
        self._heartbeat = heartbeat
        self.fps = float(stream.average_rate or stream.guessed_rate or 0)
        self._interval = 1 / self.fps if self.fps else 0.0
        self._tick = float(stream.time_base or 0)
        self._joinable = clock_may_jump(container)
        # AVI stores only the order of decoding.
        self._stamped = container.format.name != "avi"
        self.clock = Clock(self._interval, self._joinable)
        self.pace = Pace()
        # The latest timestamp in any stream, and how far the pictures and the sound have got.
        self._reached = 0.0
        self._ends: dict[str, float] = {}
        self._has_captions = False
        self._damaged = False
        self._decoded = 0
        self._is_interlaced = False
        self._skimmer = Skimmer(self._tick) if skim and _is_costly(stream) and self._stamped else None
        self.skipped: tuple[Skipped, ...] = ()
        hasten(stream)

    @property
    def frame_count(self) -> int:
        return self.pace.packets if self._skimmer and self._decoded else self._decoded

    @property
    def paired_fps(self) -> float | None:
        """The codec's own rate, where the container counts an interlaced picture's two fields as frames."""
        coded = float(self._stream.codec_context.framerate or 0)
        return round(coded, 3) if self._is_interlaced and 1.1 * coded < self.fps < 2.1 * coded else None

    @property
    def duration(self) -> float:
        """The sound may outlast the pictures."""
        tail = self._ends.get("audio", -math.inf) - self._ends.get("video", 0)
        return self.clock.end + (tail if tail > DURATION_SLACK else 0)

    @property
    def damage(self) -> str | None:
        stated = 0 if self._joinable else stated_duration(self._container)
        if self._reached + self._interval + DURATION_SLACK < stated:
            return f"it ends at {self.clock.end:.1f} s of {stated:.1f} s"
        return "some of its frames are damaged or cut off" if self._damaged else None

    def frames(self, subtitles: SubtitleTracks | None = None) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each with its time. Subtitles are gathered on the way, so that the file is read only once."""
        for packet in self._packets(subtitles):
            for frame in self._decode(packet):
                stamp = self._seconds(frame.pts if self._stamped else frame.dts)
                if not self._decoded:
                    self.clock = Clock(self._interval, self._joinable, self._lead(stamp))
                self._decoded += 1
                self._is_interlaced |= frame.interlaced_frame
                self._damaged |= frame.is_corrupt
                time = self.clock.tell(stamp, self._seconds(frame.duration) or 0)
                if self._has_captions and subtitles and (data := _side_data(frame).get("A53_CC")):
                    subtitles.closed_captions.take(time, bytes(data))
                if self._skimmer:
                    self.skipped = self._skimmer.skipped_before(frame.pts, time)
                yield time, frame

    def _lead(self, first_stamp: float | None) -> float:
        """How long the file has played when its first picture comes."""
        stamp = first_stamp if self._stamped else self._seconds(self._stream.start_time)
        lead = 0 if stamp is None else stamp - origin_of(self._container)
        # A stream of a broadcast may have a clock of its own.
        return round(lead, 3) if 0 < lead < (LONGEST_LEAD if self._joinable else math.inf) else 0.0

    def _packets(self, subtitles: SubtitleTracks | None) -> Iterator["Packet | None"]:
        """The video stream's packets, then None, which drains the decoder."""
        next_heartbeat = monotonic()
        try:
            for packet in self._container.demux():
                if monotonic() >= next_heartbeat:
                    self._heartbeat()
                    next_heartbeat = monotonic() + HEARTBEAT_SECONDS
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    self._note_end(packet.stream.type, (stamp + (packet.duration or 0)) * float(packet.time_base))
                # A joint breaks the transport stream's packet count, and nothing else.
                self._damaged |= packet.is_corrupt and not self._joinable
                if packet.size and packet.stream.index == self._stream.index:
                    if not packet.is_discard:
                        self.pace.note(self._seconds(stamp if self._stamped else packet.dts))
                    yield packet
                elif packet.size and packet.stream.type == "subtitle" and subtitles:
                    subtitles.take(packet)
        # PyAV raises IndexError on meeting a stream that the header did not announce.
        except (av.FFmpegError, IndexError):
            self._damaged = True
        yield None

    def _note_end(self, kind: str, end: float) -> None:
        self._reached = max(self._reached, end)
        before = self._ends.get(kind, end)
        # Pictures come a little out of order, whereas a clock that restarts falls far behind.
        self._ends[kind] = before if 0 < before - end < DURATION_SLACK else end

    def _decode(self, packet: "Packet | None") -> list[av.VideoFrame]:
        if packet is not None and not self._has_captions:
            self._has_captions = bool(MARKER.search(memoryview(packet)[:MARKER_REACH]))
        if self._skimmer and packet is not None:
            skippable = self._skimmer.skippable(packet)
            # Every frame holds a few letters of the closed captions.
            self._stream.codec_context.skip_frame = "DEFAULT" if self._has_captions else skippable
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._damaged = True
            return []

    def _seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None or not self._tick else ticks * self._tick


def hasten(stream: VideoStream) -> None:
    decoder = stream.codec_context
    decoder.options = dict(SHORTCUTS) if _is_costly(stream) else {}
    decoder.thread_type = "AUTO"
    decoder.thread_count = min(MOST_THREADS, _usable_cores())


def _is_costly(stream: VideoStream) -> bool:
    """Only these two decoders can be told to do less."""
    decoder, fps = stream.codec_context, stream.average_rate or stream.guessed_rate or 0
    return decoder.name in ("h264", "hevc") and decoder.width * decoder.height >= SKIM_PIXELS and fps >= SKIM_FPS


def _side_data(frame: av.VideoFrame) -> SideDataContainer:
    """`frame.side_data` would tie the frame into a cycle, and so keep its memory."""
    return SideDataContainer(frame)  # type: ignore[call-arg]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
