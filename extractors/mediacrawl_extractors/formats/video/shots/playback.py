"""Decodes a video from start to end, quickly and past any damage, and notes how far it got."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from mediacrawl_extractors.errors import Unsupported
from mediacrawl_extractors.formats.video.shots.clock import Clock, Pace

Packet: TypeAlias = "av.Packet[Any]"

HEARTBEAT_SECONDS = 1.0
# How many seconds short of its stated duration a whole file may end.
DURATION_SLACK = 0.5
# Each thread holds frames of its own.
MOST_THREADS = 4
# These spoil only detail that is too fine to show in a sample.
SHORTCUTS = {"skip_loop_filter": "all", "flags2": "+fast"}
# Pictures of this many pixels, at this rate, are worth skimming.
SKIM_PIXELS, SKIM_FPS = 1280 * 720, 23
# A packet this many times the size of the largest before it may hold a new picture.
SURGE = 1.4
# So many packets after it may be shown before it.
AFTER_SURGE = 3


class Playback:
    """With `skim`, the frames of a large video that no other frame depends on are decoded only near a likely cut."""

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
        self._joinable = container.format.name in ("mpegts", "mpeg")
        # AVI stores only the order of decoding.
        self._stamped = container.format.name != "avi"
        self.clock = Clock(self._interval, self._joinable)
        self.pace = Pace()
        # The latest time in any stream: the sound may outlast the pictures.
        self._reached = 0.0
        self._damaged = False
        self._decoded = 0
        self._sizes: deque[int] = deque(maxlen=8)
        self._since_surge = 0
        mainstream = decoder.name in ("h264", "hevc")
        large = decoder.width * decoder.height >= SKIM_PIXELS and self.fps >= SKIM_FPS
        self._skims = skim and mainstream and large and self._stamped
        decoder.options = dict(SHORTCUTS) if mainstream and large else {}
        decoder.thread_type = "AUTO"
        decoder.thread_count = min(MOST_THREADS, _usable_cores())

    @property
    def frame_count(self) -> int:
        return self.pace.packets if self._skims and self._decoded else self._decoded

    @property
    def damage(self) -> str | None:
        stated = 0 if self._joinable else (self._container.duration or 0) / av.time_base
        if self._reached + self._interval + DURATION_SLACK < stated:
            return f"it ends at {self.clock.end:.1f} s of {stated:.1f} s"
        return "some of its frames are damaged or cut off" if self._damaged else None

    def frames(self, on_subtitle: Callable[[Packet], None] | None = None) -> Iterator[tuple[float, av.VideoFrame]]:
        for packet in self._packets(on_subtitle):
            for frame in self._decode(packet):
                self._decoded += 1
                self._damaged |= frame.is_corrupt
                stamp = self._seconds(frame.pts if self._stamped else frame.dts)
                yield self.clock.tell(stamp, self._seconds(frame.duration) or 0), frame

    def _packets(self, on_subtitle: Callable[[Packet], None] | None) -> Iterator["Packet | None"]:
        """The video stream's packets, then None, which drains the decoder."""
        next_heartbeat = monotonic()
        try:
            for packet in self._container.demux():
                if monotonic() >= next_heartbeat:
                    self._heartbeat()
                    next_heartbeat = monotonic() + HEARTBEAT_SECONDS
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    self._reached = max(self._reached, float((stamp + (packet.duration or 0)) * packet.time_base))
                # A joint breaks the transport stream's packet count, and nothing else.
                self._damaged |= packet.is_corrupt and not self._joinable
                if packet.size and packet.stream.index == self._stream.index:
                    if not packet.is_discard:
                        self.pace.note(self._seconds(stamp if self._stamped else packet.dts))
                    yield packet
                elif packet.size and packet.stream.type == "subtitle" and on_subtitle:
                    on_subtitle(packet)
        # PyAV raises IndexError on meeting a stream that the header did not announce.
        except (av.FFmpegError, IndexError):
            self._damaged = True
        yield None

    def _decode(self, packet: "Packet | None") -> list[av.VideoFrame]:
        if self._skims and packet is not None:
            surges = packet.is_keyframe or packet.size > SURGE * max(self._sizes, default=0)
            self._since_surge = 0 if surges else self._since_surge + 1
            self._sizes.append(packet.size)
            self._stream.codec_context.skip_frame = "NONREF" if self._since_surge > AFTER_SURGE else "DEFAULT"
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._damaged = True
            return []

    def _seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None or not self._stream.time_base else float(ticks * self._stream.time_base)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
