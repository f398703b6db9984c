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
FIELDS = {"first": 4, "second": 5}
DIGITAL = (6, 7)
ERASE_SCREEN = b"\x94\x2c"
WORD = re.compile(rb"[A-Za-z]{4}")


class Shown(NamedTuple):
    start: float
    end: float
    # A line of an ASS file, which is what FFmpeg makes of any subtitle.
    dialogue: bytes


class ClosedCaptions:
    """Is given the triples in the order in which their pictures are shown."""

    def __init__(self) -> None:
        self._decoders: dict[str, SubtitleCodecContext] = {}
        self._shown: dict[str, list[Shown]] = {field: [] for field in FIELDS}
        self._digital = b""
        # Whether words were seen in CEA-708, which nearly always repeats those of CEA-608.
        self.has_digital_words = False

    def take(self, time: float, data: bytes) -> None:
        triples = [data[at : at + 3] for at in range(0, len(data) - 2, 3)]
        for field, kind in FIELDS.items():
            if own := b"".join(each for each in triples if each[0] & 7 == kind and each[1:] != b"\x80\x80"):
                self._decode(field, time, own)
        self._digital = self._digital[-3:] + b"".join(each[1:] for each in triples if each[0] & 7 in DIGITAL)
        self.has_digital_words |= bool(WORD.search(self._digital))

    def finish(self, end: float) -> list[list[Shown]]:
        """Each field's captions. The decoder gives one only when it leaves the screen."""
        for field in self._decoders:
            self._decode(field, end, bytes([0xF8 | FIELDS[field]]) + ERASE_SCREEN)
        return list(self._shown.values())

    def _decode(self, field: str, time: float, triples: bytes) -> None:
        if field not in self._decoders:
            decoder = av.CodecContext.create("cc_dec", "r")
            assert isinstance(decoder, SubtitleCodecContext)
            decoder.options = {"data_field": field, "pkt_timebase": "1/1000"}
            self._decoders[field] = decoder
        packet = av.Packet(triples)
        packet.pts = round(time * 1000)
        with suppress(av.FFmpegError):
            if screen := self._decoders[field].decode2(packet):
                start = max(screen.pts, 0) / av.time_base
                self._shown[field] += [Shown(start, time, getattr(each, "ass", b"")) for each in screen]
