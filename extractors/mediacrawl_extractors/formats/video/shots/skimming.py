"""Decides which frames of a large video need not be decoded."""

import re
from collections import deque
from typing import Any

import av

# A packet this many times the size of the largest before it may hold a new picture.
SURGE = 1.4
# So many packets after it may be shown before it.
AFTER_SURGE = 3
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

    def __init__(self) -> None:
        self._sizes: deque[int] = deque(maxlen=8)
        self._since_surge = 0
        self._dispensable = Dispensable()

    def skippable(self, packet: "av.Packet[Any]") -> Any:
        self._dispensable.see(packet)
        surges = packet.is_keyframe or packet.size > SURGE * max(self._sizes, default=0)
        self._since_surge = 0 if surges else self._since_surge + 1
        self._sizes.append(packet.size)
        return self._dispensable.frames if self._since_surge > AFTER_SURGE else "DEFAULT"
