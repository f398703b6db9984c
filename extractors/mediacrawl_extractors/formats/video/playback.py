"""Decodes a video from start to end, past any damage, and notes how far it got."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from mediacrawl_extractors.errors import Unsupported

HEARTBEAT_SECONDS = 1.0
# How many seconds short of its stated duration a whole file may end.
DURATION_SLACK = 0.5


class Playback:
    """Times are seconds from the first frame, taken from timestamps."""

    def __init__(
        self,
        container: InputContainer,
        stream: VideoStream,
        heartbeat: Callable[[], None],
        on_packet: Callable[["av.Packet[Any]"], None] | None = None,
    ) -> None:
        self._on_packet = on_packet
        if stream.codec_context is None:
            raise Unsupported("its pictures are in a codec that cannot be decoded")
        self._container = container
        self._stream = stream
        self._heartbeat = heartbeat
        self._stated_duration = (container.duration or 0) / av.time_base
        # The latest time in any stream: the sound may outlast the pictures.
        self._reached = 0.0
        self.fps = float(stream.average_rate or stream.guessed_rate or 0)
        self._interval = 1 / self.fps if self.fps else 0.0
        # When the last frame so far leaves the screen.
        self.end = 0.0
        self.damaged = False

    @property
    def duration(self) -> float:
        return round(self._stated_duration, 3) or self.end

    @property
    def ended_early(self) -> bool:
        return self._reached + self._interval + DURATION_SLACK < self._stated_duration

    def frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        origin: float | None = None
        time = 0.0
        for packet in self._packets():
            for frame in self._decode(packet):
                if frame.pts is None:
                    time = self.end
                else:
                    origin = frame.time if origin is None else origin
                    time = max(time, round(frame.time - origin, 3))
                shown = float(frame.duration * self._stream.time_base) if self._stream.time_base else 0
                self.end = round(time + (shown or self._interval), 3)
                self.damaged |= frame.is_corrupt
                yield time, frame

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """The video stream's packets, then None, which drains the decoder."""
        next_heartbeat = monotonic()
        try:
            for packet in self._container.demux():
                if monotonic() >= next_heartbeat:
                    self._heartbeat()
                    next_heartbeat = monotonic() + HEARTBEAT_SECONDS
                if packet.pts is not None and packet.time_base:
                    self._reached = max(self._reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                self.damaged |= packet.is_corrupt
                if packet.size and packet.stream.index == self._stream.index:
                    yield packet
                elif packet.size and packet.stream.type == "subtitle" and self._on_packet:
                    self._on_packet(packet)
        except av.FFmpegError:
            self.damaged = True
        yield None

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            self.damaged = True
            return []
        for frame in frames:
            # Drained frames come without one.
            frame.time_base = self._stream.time_base
        return frames
