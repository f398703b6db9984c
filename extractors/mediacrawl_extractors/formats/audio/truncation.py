"""Notices that a FLAC file was cut short, without decoding it."""

import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, BinaryIO

TAIL = 1 << 20
FRAME = re.compile(rb"\xff[\xf8\xf9][\x10-\xfe][\x00-\xae](?=..)", re.DOTALL)
# Sound may look like a frame's header by chance, but hardly this often in one frame.
MOST_LOOKALIKES = 3
# Such as a line break that a server's script added.
STRAY_BYTES = 2
TRAILING_TAGS = (b"TAG", b"APETAGEX", b"ID3", b"LYRICSBEGIN")


def flac_is_cut(content: BinaryIO, stream: Any) -> bool:
    """A whole file ends with a frame that reaches the stated number of samples and matches its checksum."""
    content.seek(max(content.seek(0, io.SEEK_END) - TAIL, 0))
    tail = content.read()
    return not any(_is_whole(tail[start:]) for start in islice(_last_frames(tail, stream), MOST_LOOKALIKES))


def _last_frames(tail: bytes, stream: Any) -> Iterator[int]:
    """From the end backwards. A file that was written to a pipe states no number of samples."""
    for frame in reversed(list(FRAME.finditer(tail))):
        number = _frame_number(tail[frame.start() : frame.start() + 16])
        if number is not None:
            first_sample = number if frame[0][1] & 1 else number * stream.max_blocksize
            if not stream.total_samples or stream.total_samples <= first_sample + stream.max_blocksize:
                yield frame.start()


def _is_whole(frame: bytes) -> bool:
    """The checksum of a frame together with its own checksum is zero."""
    checksum, table = 0, _remainders(16, 0x8005)
    for length, byte in enumerate(frame, 1):
        checksum = (checksum << 8 & 0xFFFF) ^ table[checksum >> 8 ^ byte]
        if not checksum and (len(frame) - length <= STRAY_BYTES or frame.startswith(TRAILING_TAGS, length)):
            break
    return not checksum


def _frame_number(header: bytes) -> int | None:
    """The number is coded as UTF-8 is, but with up to seven bytes."""
    ones = 8 - (header[4] ^ 0xFF).bit_length()
    number = header[4] & (0x7F >> ones)
    for byte in header[5 : 4 + ones]:
        number = number << 6 | byte & 0x3F
    length = 5 + max(ones, 1) + {6: 1, 7: 2}.get(header[2] >> 4, 0) + {12: 1, 13: 2, 14: 2}.get(header[2] & 15, 0)
    checksum, table = 0, _remainders(8, 0x07)
    for byte in header[:length]:
        checksum = table[checksum ^ byte]
    return None if checksum else number


@cache
def _remainders(bits: int, polynomial: int) -> list[int]:
    """The table of a CRC."""
    table = [byte << bits - 8 for byte in range(256)]
    for _ in range(8):
        table = [each << 1 ^ (1 << bits | polynomial if each >> bits - 1 else 0) for each in table]
    return table
