"""Photoshop files: their facts, and the flattened picture that they carry. Layers are not read."""

import io
import struct
from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.image import metadata
from mediacrawl_extractors.formats.image.previews import attach_preview
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.model import media
from mediacrawl_extractors.source import Source

HEADER = struct.Struct(">4xH8xII4xI")
THUMBNAIL, VERSION_INFO, EXIF, XMP = 1036, 1057, 1058, 1060
THUMBNAIL_HEADER, MOST_RESOURCES = 28, 100 * MB


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        try:
            version, height, width, palette_size = HEADER.unpack(content.read(HEADER.size))
        except struct.error as error:
            raise Corrupt("it is cut short") from error
        facts = draft.record.image = media.Image(width=width, height=height, frames=1)
        content.seek(palette_size, io.SEEK_CUR)
        resources = dict(_resources(content.read(min(int.from_bytes(content.read(4)), MOST_RESOURCES))))
        metadata.read_packets(resources.get(EXIF), resources.get(XMP), facts, draft)
        layers_size = int.from_bytes(content.read(4 * version))
        if content.tell() + layers_size >= source.size:
            draft.missing("corrupt", "it is cut short")
        # Without "Maximize Compatibility", the flattened picture is only a notice that says so.
        is_flattened = resources.get(VERSION_INFO, b"")[4:5] != b"\0"
        content.seek(0)
        # Pillow reads neither 16 bits nor the large variant, PSB.
        if is_flattened and attach_preview(content, draft, format="PSD"):
            return
    if not attach_preview(io.BytesIO(resources.get(THUMBNAIL, b"")[THUMBNAIL_HEADER:]), draft):
        draft.missing("unsupported", "it has no preview that can be decoded, or is cut short")


def _resources(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 12 <= len(data):
        # The name and the content are each padded to an even length.
        size_at = at + 6 + (data[at + 6] + 2) // 2 * 2
        size = int.from_bytes(data[size_at : size_at + 4])
        yield int.from_bytes(data[at + 4 : at + 6]), data[size_at + 4 : size_at + 4 + size]
        at = size_at + 4 + size + size % 2
