"""Television's closed captions, which travel three bytes at a time inside the pictures or in a track of their own."""

import re
from collections import defaultdict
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
BACKSPACE = 0x21
WORD = re.compile(rb"[A-Za-z]{4}")


class Shown(NamedTuple):
    start: float
    end: float
    # A line of an ASS file, which is what FFmpeg makes of any subtitle.
    dialogue: bytes


class Channel:
    """One of CC1 to CC4. FFmpeg's decoder knows neither channels, nor the text service, nor the backspace."""

    def __init__(self) -> None:
        decoder = av.CodecContext.create("cc_dec", "r")
        assert isinstance(decoder, SubtitleCodecContext)
        decoder.options = {"data_field": "first", "pkt_timebase": "1/1000"}
        self._decoder = decoder
        self.shown: list[Shown] = []
        # The characters since the last control code, which a backspace can still take back.
        self._typed = bytearray()
        # Control codes are sent twice.
        self._repeatable: bytes | None = None
        self._is_text_service = False

    def type(self, pair: bytes) -> None:
        self._repeatable = None
        if not self._is_text_service:
            self._typed += bytes(each for each in pair if each & ~PARITY >= ord(" "))

    def control(self, time: float, pair: bytes) -> None:
        command = pair[1] & ~PARITY if pair[0] & ~PARITY in (0x14, 0x15) else None
        self._is_text_service = command in TO_TEXT or (self._is_text_service and command not in TO_CAPTIONS)
        is_repeat = pair == self._repeatable
        self._repeatable = None if is_repeat else pair
        if is_repeat or self._is_text_service:
            return
        if command == BACKSPACE:
            del self._typed[-1:]
        else:
            self.decode(time, pair)

    def decode(self, time: float, control: bytes) -> None:
        typed, self._typed = self._typed + bytes([PARITY]) * (len(self._typed) % 2), bytearray()
        pairs = [*(typed[at : at + 2] for at in range(0, len(typed), 2)), control]
        packet = av.Packet(b"".join(FIRST_FIELD + bytes(pair) for pair in pairs))
        packet.pts = round(time * 1000)
        with suppress(av.FFmpegError):
            if screen := self._decoder.decode2(packet):
                start = max(screen.pts, 0) / av.time_base
                self.shown += [Shown(start, time, getattr(each, "ass", b"")) for each in screen]


class ClosedCaptions:
    """Is given the triples in the order in which their pictures are shown."""

    def __init__(self) -> None:
        self._channels: defaultdict[int, Channel] = defaultdict(Channel)
        # By field, the channel that its characters now belong to. None during data about the programme.
        self._current: list[int | None] = [1, 3]
        self._digital = b""
        # Whether words were seen in CEA-708, which nearly always repeats those of CEA-608.
        self.has_digital_words = False

    def take(self, time: float, data: bytes) -> None:
        triples = [data[at : at + 3] for at in range(0, len(data) - 2, 3)]
        for kind, first, second in triples:
            if kind & 7 in FIELDS and (first | second) & ~PARITY:
                self._route(time, FIELDS.index(kind & 7), first, second)
        self._digital = self._digital[-3:] + b"".join(each[1:] for each in triples if each[0] & 7 in DIGITAL)
        self.has_digital_words |= bool(WORD.search(self._digital))

    def finish(self, end: float) -> dict[str, list[Shown]]:
        """The captions of each channel that has any. The decoder gives one only when it leaves the screen."""
        for channel in self._channels.values():
            channel.decode(end, ERASE_SCREEN)
        return {f"CC{number}": channel.shown for number, channel in sorted(self._channels.items()) if channel.shown}

    def _route(self, time: float, field: int, first: int, second: int) -> None:
        code = first & ~PARITY
        if 0x10 <= code < 0x20:
            self._current[field] = number = 1 + 2 * field + bool(code & SECOND_CHANNEL)
            as_first_channel = first ^ (SECOND_CHANNEL | PARITY) if code & SECOND_CHANNEL else first
            self._channels[number].control(time, bytes([as_first_channel, second]))
        elif field and 0 < code < 0x10:
            self._current[field] = None
        elif current := self._current[field]:
            self._channels[current].type(bytes([first, second]))
