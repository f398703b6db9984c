"""Notices that a FLAC, Ogg, MP4 or ASF file was cut short, without decoding it."""

import io
import re
from typing import Any, BinaryIO

from mutagen.asf import ASF
from mutagen.flac import FLAC

LARGEST_OGG_PAGE = 65307
FLAC_TAIL = 1 << 20
FLAC_FRAME = re.compile(rb"\xff[\xf8\xf9][\x10-\xfe][\x00-\xae](?=..)", re.DOTALL)


def is_cut(content: BinaryIO, recording: Any) -> bool:
    """Whether there is less sound than a header states. `recording` is None if mutagen cannot open it."""
    size = content.seek(0, io.SEEK_END)
    if _read(content, 4, 4) == b"ftyp":
        return _mp4_is_cut(content, size)
    if isinstance(recording, ASF):
        header_size = int.from_bytes(_read(content, 16, 8), "little")
        return header_size + int.from_bytes(_read(content, min(header_size + 16, size), 8), "little") > size
    if isinstance(recording, FLAC):
        return _flac_is_cut(_read(content, max(size - FLAC_TAIL, 0), FLAC_TAIL), recording.info)
    return False


def ends_mid_page(content: BinaryIO) -> bool:
    """Ogg states no length, and a capture of a broadcast stops anywhere, so this alone proves no loss."""
    size = content.seek(0, io.SEEK_END)
    tail = _read(content, max(size - LARGEST_OGG_PAGE, 0), LARGEST_OGG_PAGE)
    _, found, page = tail.rpartition(b"OggS\0")
    return bool(found) and (len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]]))


def _read(content: BinaryIO, start: int, count: int) -> bytes:
    content.seek(start)
    return content.read(count)


def _mp4_is_cut(content: BinaryIO, size: int) -> bool:
    start = 0
    while len(header := _read(content, start, 16)) >= 8:
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8:
            break
        if (start := start + length) > size:
            return header[4:8] in (b"mdat", b"moof", b"moov")
    return False


def _flac_is_cut(tail: bytes, stream: Any) -> bool:
    """A whole file has, near its end, a frame that reaches the stated number of samples."""
    for frame in reversed(list(FLAC_FRAME.finditer(tail))):
        number = _flac_frame_number(tail[frame.start() : frame.start() + 16])
        if number is not None:
            first_sample = number if frame[0][1] & 1 else number * stream.max_blocksize
            if first_sample < stream.total_samples <= first_sample + stream.max_blocksize:
                return False
    return bool(stream.total_samples)


def _flac_frame_number(header: bytes) -> int | None:
    """The number is coded as UTF-8 is, but with up to seven bytes."""
    ones = 8 - (header[4] ^ 0xFF).bit_length()
    number = header[4] & (0x7F >> ones)
    for byte in header[5 : 4 + ones]:
        number = number << 6 | byte & 0x3F
    length = 5 + max(ones, 1) + {6: 1, 7: 2}.get(header[2] >> 4, 0) + {12: 1, 13: 2, 14: 2}.get(header[2] & 15, 0)
    checksum = 0
    for byte in header[:length]:
        checksum ^= byte
        for _ in range(8):
            checksum = checksum << 1 ^ (0x107 if checksum & 0x80 else 0)
    return None if checksum else number
