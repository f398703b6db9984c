"""Tells apart the audio, video and image formats whose first bytes do not settle what they hold."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO
from uuid import UUID

from mediacrawl_extractors.detect.frames import first_frame
from mediacrawl_extractors.source import Source

ID3_HEADER = re.compile(rb"ID3[\x02-\x04]..([\0-\x7f]{4})", re.DOTALL)
MAX_ID3_TAGS = 8
AAC_FRAME = re.compile(rb"\xff[\xf0\xf1\xf8\xf9]")
MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xeb]")

ASF_HEADER = UUID("75b22630-668e-11cf-a6d9-00aa0062ce6c").bytes_le
ASF_AUDIO = UUID("f8699e40-5b4d-11cf-a8fd-00805f5c442b").bytes_le
ASF_VIDEO = UUID("bc19efc0-5b4d-11cf-a8fd-00805f5c442b").bytes_le
ASF_HEADER_LIMIT = 1_000_000

MAX_BOXES = 64
BRANDS = {
    b"avif": "image/avif",
    b"avis": "image/avif",
    b"heic": "image/heic",
    b"heix": "image/heic",
    b"mif1": "image/heic",
    b"msf1": "image/heic",
    b"crx ": "image/x-canon-cr3",
}


def media_type(source: Source, head: bytes, hint: str | None) -> str | None:
    if ID3_HEADER.match(head):
        return _behind_id3(source, hint)
    if head[4:8] in (b"ftyp", b"styp", b"moov", b"moof", b"mdat", b"wide"):
        return _mp4_type(source, head, hint)
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_type(head)
    if head.startswith(b"OggS\0"):
        return "video/ogg" if b"\x80theora" in head or b"OVP80" in head else "audio/ogg"
    if head.startswith(ASF_HEADER):
        header = source.read(min(int.from_bytes(head[16:24], "little"), ASF_HEADER_LIMIT))
        is_audio = ASF_VIDEO not in header and (ASF_AUDIO in header or hint == "audio/x-ms-wma")
        return "audio/x-ms-wma" if is_audio else "video/x-ms-wmv"
    # Every transport stream packet starts with "G". Camcorders put four bytes of time before it.
    if head[0:940:188] == b"GGGGG" or head[4:964:192] == b"GGGGG":
        return "video/mp2t"
    if head[:4] in (b"RF64", b"BW64") and head[8:12] == b"WAVE":
        return "audio/wav"
    if head[:4] == b"FORM" and head[8:12] in (b"AIFF", b"AIFC"):
        return "audio/aiff"
    if head.startswith((b"#!AMR\n", b"#!AMR-WB\n")):
        return "audio/amr"
    if AAC_FRAME.match(head) or head.startswith(b"ADIF"):
        return "audio/aac"
    return "audio/mpeg" if MP3_FRAME.match(head.lstrip(b"\0")) else None


def has_mp3_frames(head: bytes) -> bool:
    """Whether frames follow one another anywhere, as in a recording that starts in the middle of one."""
    return first_frame(head) is not None


def id3_spans(stream: BinaryIO) -> Iterator[tuple[int, int]]:
    """Where each of the ID3v2 tags that open a file starts and ends."""
    start = 0
    for _ in range(MAX_ID3_TAGS):
        stream.seek(start)
        if not (tag := ID3_HEADER.match(stream.read(10))):
            return
        end = start + 10 + sum(byte << shift for byte, shift in zip(tag[1], (21, 14, 7, 0), strict=True))
        yield start, end
        start = end


def _behind_id3(source: Source, hint: str | None) -> str:
    with source.open() as stream:
        stream.seek(max(end for _, end in id3_spans(stream)))
        content = stream.read(1024)
    if not content and hint in ("audio/flac", "audio/aac"):
        return hint
    if content.lstrip(b"\0").startswith(b"fLaC"):
        return "audio/flac"
    return "audio/aac" if AAC_FRAME.match(content.lstrip(b"\0")) else "audio/mpeg"


def _matroska_type(head: bytes) -> str:
    is_audio = re.search(rb"\x86.A_[A-Z]", head, re.DOTALL) and not re.search(rb"\x86.V_[A-Z]", head, re.DOTALL)
    return ("audio/" if is_audio else "video/") + ("webm" if b"webm" in head[:64] else "x-matroska")


def _mp4_type(source: Source, head: bytes, hint: str | None) -> str:
    brands = head[8 : min(int.from_bytes(head[:4]), 64)] if head[4:8] == b"ftyp" else b""
    if image := next((mime for brand, mime in BRANDS.items() if brand in brands), None):
        return image
    with source.open() as stream:
        tracks = set()
        for start, _ in boxes(stream, 0, source.size, (b"moov", b"trak", b"mdia", b"hdlr")):
            stream.seek(start + 8)
            tracks.add(stream.read(4))
    if brands.startswith((b"M4A", b"M4B", b"M4P")) or (b"soun" in tracks and b"vide" not in tracks):
        return "audio/mp4"
    if not tracks and hint == "audio/mp4":
        return hint
    is_quicktime = brands.startswith(b"qt") or head[4:8] in (b"moov", b"mdat", b"wide")
    return "video/quicktime" if is_quicktime else "video/mp4"


def boxes(stream: BinaryIO, start: int, end: int, path: tuple[bytes, ...]) -> Iterator[tuple[int, int]]:
    """Where the content of each box at `path` starts and ends."""
    if not path:
        yield start, end
        return
    for name, content_start, content_end in islice(_children(stream, start, end), MAX_BOXES):
        if name == path[0]:
            yield from boxes(stream, content_start, content_end, path[1:])


def _children(stream: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    while start + 8 <= end:
        stream.seek(start)
        header = stream.read(16)
        size, header_size = int.from_bytes(header[:4]), 8
        if size == 1:
            size, header_size = int.from_bytes(header[8:]), 16
        if size < header_size:
            return
        yield header[4:8], start + header_size, min(start + size, end)
        start += size
