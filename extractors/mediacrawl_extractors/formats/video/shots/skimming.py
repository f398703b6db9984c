"""Decides which frames of a large video are not decoded in the first pass, and keeps account of them."""

import re
from collections import deque
from typing import Any

import av

from mediacrawl_extractors.formats.video.shots.samples import Skipped

# A packet this many times the size of the largest before it may hold a new picture.
SURGE = 1.4
# Fetching a skipped frame later means decoding from its key frame again, so none is skipped this far from one.
FURTHEST_FROM_KEY = 600
# More packets than a decoder holds back.
IN_FLIGHT = 64
# x264 notes its settings in the first packet. With one reference frame, as in its fast presets, only B-frames depend
# on B-frames. With more, or from another encoder, any frame may.
ONE_REFERENCE = re.compile(rb"x264 - core [ -~]{1,300}? ref=1 [ -~]{1,600}? bframes=[1-3] ")
# Where encodings were joined, the later one brings a note or a sequence header of its own.
NEW_SETTINGS = re.compile(rb"x264 - core|\0\0\0[\x01-\x7f][\x27\x67][\x42\x4d\x58\x64\x6e\x7a\xf4]")
SETTINGS_REACH = 4096


class Dispensable:
    """Which frames the others can do without, as a decoder's `skip_frame`. It is shown every packet in order."""

    def __init__(self) -> None:
        self.frames: Any = None

    def see(self, packet: "av.Packet[Any]") -> None:
        if self.frames is None:
            self.frames = "BIDIR" if ONE_REFERENCE.search(memoryview(packet)[:SETTINGS_REACH]) else "NONREF"
        elif packet.is_keyframe and NEW_SETTINGS.search(memoryview(packet)[:SETTINGS_REACH]):
            self.frames = "NONREF"


class Skimmer:
    """Dispensable frames are decoded only near a likely cut."""

    def __init__(self, tick: float) -> None:
        self._tick = tick
        self._sizes: deque[int] = deque(maxlen=8)
        self._number = self._key = -1
        # The timestamp of the latest surge. The frames that lead up to it come after it.
        self._surge: int | None = None
        # The number and timestamp of each packet that the decoder was allowed to skip, and that of its last frame.
        self._offered: deque[tuple[int, int]] = deque(maxlen=IN_FLIGHT)
        self._shown: int | None = None
        self._dispensable = Dispensable()

    def skippable(self, packet: "av.Packet[Any]") -> Any:
        self._dispensable.see(packet)
        self._number += 1
        if packet.is_keyframe:
            self._key = self._number
        if packet.is_keyframe or packet.size > SURGE * max(self._sizes, default=0):
            self._surge = packet.pts
        self._sizes.append(packet.size)
        if packet.pts is None or packet.pts <= (self._surge or 0) or self._number > self._key + FURTHEST_FROM_KEY:
            return "DEFAULT"
        self._offered.append((self._number, packet.pts))
        return self._dispensable.frames

    def skipped_before(self, pts: int | None, time: float) -> tuple[Skipped, ...]:
        """It is told of every frame that the decoder gives."""
        previous, self._shown = self._shown, pts
        if previous is None or pts is None:
            return ()
        between = sorted((stamp, number) for number, stamp in self._offered if previous < stamp < pts)
        return tuple(Skipped(number, round(time - (pts - stamp) * self._tick, 3), stamp) for stamp, number in between)
