"""Notices that a container was cut short, by holding the file against the lengths that it states."""

import io
import re
import struct
from collections.abc import Callable
from typing import BinaryIO
from uuid import UUID

from mediacrawl_extractors.detect.media import ASF_HEADER, ASF_HEADER_LIMIT, boxes

LARGEST_OGG_PAGE = 65307
# Holds the last packet of sound in a broadcast stream.
TAIL = 1 << 20
TRANSPORT_PACKET = 188
SAMPLE_TABLE = (b"moov", b"trak", b"mdia", b"minf", b"stbl")
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
RIFF_CHUNK = re.compile(rb"RIFF|LIST|JUNK|\d\d[a-z]{2}")
# What a program that writes to a pipe states as the size of an AVI.
UNKNOWN_RIFF_SIZE = 0xFFFFFFFF
ASF_FILE_PROPERTIES = UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le
ASF_DATA_HEADER, ASF_PACKET_START = 50, b"\x82\0\0"
# The size of a frame, by its type.
AMR_FRAMES = (13, 14, 16, 18, 20, 21, 27, 32, 6, 1, 1, 1, 1, 1, 1, 1)
AMR_WIDE_FRAMES = (18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 1, 1, 1, 1, 1, 1)
PROGRAM_PACKET = re.compile(rb"\0\0\x01[\xbb-\xff](..)", re.DOTALL)

Read = Callable[[int, int], bytes]


def is_cut(content: BinaryIO) -> bool:
    """Nothing is decoded. A stream that states no whole length and stops between two packets cannot be told."""
    size = content.seek(0, io.SEEK_END)

    def read(start: int, count: int) -> bytes:
        content.seek(min(max(start, 0), size))
        return content.read(count)

    head = read(0, 1024)
    if head[4:8] in (b"ftyp", b"styp", b"moov", b"mdat", b"wide", b"free"):
        return _mp4_is_cut(read, size) or _mp4_points_past_its_end(content, read, size)
    if head.startswith(ASF_HEADER):
        return _asf_is_cut(read, size)
    if head.startswith(b"#!AMR"):
        return _amr_is_cut(read(0, size))
    if head.startswith(b"RIFF"):
        return _avi_is_cut(read, size)
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_is_cut(read, size)
    if head.startswith(b"FLV"):
        return _flv_is_cut(read, size)
    if head.startswith(b"OggS"):
        return _ogg_is_cut(read(size - LARGEST_OGG_PAGE, LARGEST_OGG_PAGE))
    if head.startswith(b"\0\0\1\xba"):
        return _program_stream_is_cut(read(size - TAIL, TAIL))
    # Camcorders put four bytes of time before each packet.
    for lead in (0, 4):
        step = lead + TRANSPORT_PACKET
        if head[lead : 5 * step : step] == b"GGGGG":
            return _transport_stream_is_cut(read(size - TAIL, TAIL), lead)
    return False


def _mp4_is_cut(read: Read, size: int) -> bool:
    start, name, is_fragmented = 0, b"", False
    while len(header := read(start, 16)) >= 8:
        length, name = int.from_bytes(header[:4]), header[4:8]
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8:
            return False
        is_fragmented |= name == b"moof"
        if (start := start + length) > size:
            return name in (b"mdat", b"moof", b"moov", b"sidx")
    # A fragment's header comes before its data.
    return name == b"moof" or (is_fragmented and name == b"mdat" and header.startswith(b"\0"))


def _mp4_points_past_its_end(content: BinaryIO, read: Read, size: int) -> bool:
    """Its index of chunks or of fragments tells, even where no box was cut in two."""
    for name, width in ((b"stco", 4), (b"co64", 8)):
        for start, end in boxes(content, 0, size, (*SAMPLE_TABLE, name)):
            count = int.from_bytes(read(start + 4, 4))
            last = start + 8 + (count - 1) * width
            if count and last + width <= end and int.from_bytes(read(last, width)) > size:
                return True
    for start, end in boxes(content, 0, size, (b"sidx",)):
        index = read(start, min(end - start, TAIL))
        entries = index[32 if index[:1] == b"\1" else 24 :]
        lengths = struct.iter_unpack(">I8x", entries[: len(entries) // 12 * 12])
        if end + sum(length & 0x7FFFFFFF for (length,) in lengths) > size:
            return True
    return False


def _asf_is_cut(read: Read, size: int) -> bool:
    """A broadcast states no length for its data, but all packets have one size."""
    header = read(0, min(int.from_bytes(read(16, 8), "little"), ASF_HEADER_LIMIT))
    data_start = int.from_bytes(header[16:24], "little")
    data_size = int.from_bytes(read(data_start + 16, 8), "little")
    if data_size > ASF_DATA_HEADER or size < data_start + ASF_DATA_HEADER:
        return data_start + max(data_size, ASF_DATA_HEADER) > size
    packet_size = int.from_bytes(header.partition(ASF_FILE_PROPERTIES)[2][76:80], "little")
    left_over = (size - data_start - ASF_DATA_HEADER) % (packet_size or 1)
    return read(size - left_over, 3) == ASF_PACKET_START


def _amr_is_cut(data: bytes) -> bool:
    sizes = AMR_WIDE_FRAMES if data.startswith(b"#!AMR-WB") else AMR_FRAMES
    start = data.find(b"\n") + 1
    # The highest bit of a frame's first byte and the two lowest are always zero.
    while start < len(data) and not data[start] & 0x83:
        start += sizes[data[start] >> 3]
    return start > len(data)


def _avi_is_cut(read: Read, size: int) -> bool:
    """A large file is several RIFF chunks in a row. Where a length is left open, the chunks inside state theirs."""
    start = 0
    while RIFF_CHUNK.match(header := read(start, 8)):
        length = int.from_bytes(header[4:], "little")
        length = 4 if length == UNKNOWN_RIFF_SIZE else length
        if start + 8 + length > size + 1:
            return True
        start += 8 + length + length % 2
    return False


def _matroska_is_cut(read: Read, size: int) -> bool:
    """A live recording leaves the lengths of its segment and clusters open, but not those of what they hold."""
    start = 0
    while header := read(start, 12):
        name_size = 9 - header[0].bit_length()
        # At these levels, names have one byte or four.
        if name_size not in (1, 4):
            return False
        if len(header) <= name_size:
            return True
        width = 9 - header[name_size].bit_length()
        if width > 8:
            return False
        open_length = (1 << 7 * width) - 1
        length = int.from_bytes(header[name_size : name_size + width]) & open_length
        start += name_size + width + (0 if length == open_length else length)
        if start > size or (header.startswith(MATROSKA_SEGMENT) and length not in (0, open_length)):
            break
    return start > size


def _flv_is_cut(read: Read, size: int) -> bool:
    """Each tag starts with the length of its data and is followed by its whole length."""
    start = int.from_bytes(read(5, 4)) + 4
    last = int.from_bytes(read(size - 4, 4))
    if int.from_bytes(read(size - 4 - last + 1, 3)) + 11 == last:
        return False
    while (header := read(start, 4)) and header[0] & 0x1F in (8, 9, 18):
        start += 11 + int.from_bytes(header[1:]) + 4
    # Some writers leave out the last of those.
    return start > size and start != size + 4


def _ogg_is_cut(tail: bytes) -> bool:
    """Some recorders never mark the last page as such, so only a part of a page is evidence."""
    _, found, page = tail.rpartition(b"OggS\0")
    return bool(found) and (len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]]))


def _program_stream_is_cut(tail: bytes) -> bool:
    end = tail.rfind(b"\0\0\1\xba")
    while packet := PROGRAM_PACKET.search(tail, end):
        end = packet.end() + int.from_bytes(packet[1])
    return end > len(tail)


def _transport_stream_is_cut(tail: bytes, lead: int) -> bool:
    """Whether it stops inside a packet, or inside a unit of sound or picture that states its length."""
    step = lead + TRANSPORT_PACKET
    first = next((at for at in range(len(tail)) if tail[at : at + 5 * step : step] == b"GGGGG"), len(tail))
    owed: dict[int, int] = {}
    for start in range(first, len(tail), step):
        packet = tail[start : start + TRANSPORT_PACKET]
        if not packet.startswith(b"G"):
            return False
        if len(packet) < TRANSPORT_PACKET:
            return True
        stream, has_padding, has_payload = int.from_bytes(packet[1:3]) & 0x1FFF, packet[3] & 0x20, packet[3] & 0x10
        payload = packet[5 + packet[4] if has_padding else 4 :] if has_payload else b""
        if packet[1] & 0x40:
            length = int.from_bytes(payload[4:6]) if payload.startswith(b"\0\0\1") else 0
            owed[stream] = length and length + 6
        owed[stream] = owed.get(stream, 0) - len(payload)
    return any(count > 0 for count in owed.values())
