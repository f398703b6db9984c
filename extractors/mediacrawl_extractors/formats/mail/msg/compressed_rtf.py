"""Expands the RTF body of an Outlook message, as [MS-OXRTFCP] defines it."""

import struct

from mediacrawl_extractors.errors import Corrupt

WINDOW = 4096
# The window starts out holding these bytes.
PRELOADED = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor "
    rb"MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
HEADER = struct.Struct("<4xI4s4x")


def expand(data: bytes) -> bytes:
    size, method = HEADER.unpack_from(data.ljust(HEADER.size))
    if method == b"MELA":
        return data[HEADER.size :]
    if method != b"LZFu":
        raise Corrupt("its RTF body is compressed in an unknown way")
    output = bytearray(WINDOW) + PRELOADED
    start, at = len(output), HEADER.size
    while at < len(data):
        flags, at = data[at], at + 1
        for bit in range(8):
            if not flags >> bit & 1:
                output += data[at : at + 1]
                at += 1
                continue
            offset, length = divmod(int.from_bytes(data[at : at + 2]), 16)
            at += 2
            distance = (len(output) - offset) % WINDOW
            if not distance:
                return bytes(output[start:])
            # A run may overlap what it writes, and then repeats.
            run = output[len(output) - distance : len(output) - distance + length + 2]
            output += (run * (length + 2))[: length + 2]
    if len(output) - start < size:
        raise Corrupt("its RTF body is cut short")
    return bytes(output[start : start + size])
