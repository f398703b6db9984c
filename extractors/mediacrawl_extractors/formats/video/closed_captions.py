"""Television's closed captions, which travel three bytes at a time inside the pictures or in a track of their own."""

import re
from contextlib import suppress
from typing import NamedTuple

import av
from av.subtitles.codeccontext import SubtitleCodecContext

# What opens the captions inside a coded picture: in broadcasts, and on DVDs.
MARKER = re.compile(rb"GA94\x03|\0\0\x01\xb2CC\x01\xf8")
# They come before the picture's own data.
MARKER_REACH = 4096
# The first byte of a valid triple ends in these bits. CEA-608 has two fields, and CEA-708 two kinds of triple.
FIELDS = (4, 5)
DIGITAL = (6, 7)
FIRST_FIELD = b"\xfc"
ERASE_SCREEN = b"\x94\x2c"
# Each field carries two channels. This bit of a control code tells them apart, and the parity bit changes with it.
SECOND_CHANNEL, PARITY = 0x08, 0x80
# The commands that turn a channel to its text service, which is no caption, and those that turn it back.
TO_TEXT, TO_CAPTIONS = (0x2A, 0x2B), (0x20, 0x25, 0x26, 0x27, 0x29)
WORD = re.compile(rb"[A-Za-z]{4}")


class Shown(NamedTuple):
    start: float
    end: float
    # A line of an ASS file, which is what FFmpeg makes of any subtitle.
    dialogue: bytes


class ClosedCaptions:
    """Is given the triples in the order in which their pictures are shown."""

    def __init__(self) -> None:
        # By the channel's number, from 1 to 4.
        self._decoders: dict[int, SubtitleCodecContext] = {}
        self._shown: dict[int, list[Shown]] = {}
        self._in_text_service: set[int] = set()
        # By field, the channel that its characters now belong to. None during data about the programme.
        self._current: list[int | None] = [1, 3]
        self._digital = b""
        # Whether words were seen in CEA-708, which nearly always repeats those of CEA-608.
        self.has_digital_words = False

    def take(self, time: float, data: bytes) -> None:
        triples = [data[at : at + 3] for at in range(0, len(data) - 2, 3)]
        routed: dict[int, bytes] = {}
        for triple in triples:
            if triple[0] & 7 in FIELDS and (found := self._route(FIELDS.index(triple[0] & 7), triple[1], triple[2])):
                routed[found[0]] = routed.get(found[0], b"") + FIRST_FIELD + found[1]
        for channel, own in routed.items():
            self._decode(channel, time, own)
        self._digital = self._digital[-3:] + b"".join(each[1:] for each in triples if each[0] & 7 in DIGITAL)
        self.has_digital_words |= bool(WORD.search(self._digital))

    def finish(self, end: float) -> dict[str, list[Shown]]:
        """The captions of each channel that has any. The decoder gives one when it leaves the screen."""
        for channel in self._decoders:
            self._decode(channel, end, FIRST_FIELD + ERASE_SCREEN)
        return {f"CC{channel}": shown for channel, shown in sorted(self._shown.items()) if shown}

    def _route(self, field: int, first: int, second: int) -> tuple[int, bytes] | None:
        """The channel that two bytes belong to, and those bytes as CC1 would have them. FFmpeg knows no channels."""
        code, command = first & ~PARITY, second & ~PARITY
        if not code and not command:
            return None
        if 0x10 <= code < 0x20:
            self._current[field] = channel = 1 + 2 * field + bool(code & SECOND_CHANNEL)
            first ^= (SECOND_CHANNEL | PARITY) if code & SECOND_CHANNEL else 0
            if code & ~SECOND_CHANNEL in (0x14, 0x15) and command in TO_TEXT:
                self._in_text_service.add(channel)
            elif code & ~SECOND_CHANNEL in (0x14, 0x15) and command in TO_CAPTIONS:
                self._in_text_service.discard(channel)
        elif field and 0 < code < 0x10:
            self._current[field] = None
        current = self._current[field]
        return None if current is None or current in self._in_text_service else (current, bytes([first, second]))

    def _decode(self, channel: int, time: float, triples: bytes) -> None:
        if channel not in self._decoders:
            decoder = av.CodecContext.create("cc_dec", "r")
            assert isinstance(decoder, SubtitleCodecContext)
            decoder.options = {"data_field": "first", "pkt_timebase": "1/1000"}
            self._decoders[channel], self._shown[channel] = decoder, []
        packet = av.Packet(triples)
        packet.pts = round(time * 1000)
        with suppress(av.FFmpegError):
            if screen := self._decoders[channel].decode2(packet):
                start = max(screen.pts, 0) / av.time_base
                self._shown[channel] += [Shown(start, time, getattr(each, "ass", b"")) for each in screen]
