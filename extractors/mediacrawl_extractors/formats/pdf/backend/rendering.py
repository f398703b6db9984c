"""Pages, and parts of them, as pictures."""

import ctypes
import io
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.page.geometry import Box, clipped, rotated

THUMBNAIL_SIZE = 256


def attach_thumbnail(page: pdfium.PdfPage, draft: Draft) -> None:
    encoded = io.BytesIO()
    if draft.options.folder:
        render(page, THUMBNAIL_SIZE, no_smoothimage=True, rev_byteorder=True).save(encoded, "JPEG")
    draft.attach("thumbnail", encoded.getvalue(), "image/jpeg")


def render(page: pdfium.PdfPage, size: float, part: Box | None = None, **settings: bool) -> Image.Image:
    """The page or a part of it, as a viewer shows it, with `size` pixels on its longer side."""
    crop, longest = [0.0] * 4, max(page.get_size())
    if part:
        turns = -page.get_rotation() // 90 % 4
        whole, part = rotated(page.get_bbox(), turns), rotated(clipped(part, page.get_bbox()), turns)
        crop = [abs(edge - outer) for edge, outer in zip(part, whole, strict=True)]
        longest = max(part[2] - part[0], part[3] - part[1])
        if (
            not 0 < longest * 4 < min(part[2] - part[0], part[3] - part[1]) * size
            or max(page.get_size()) > longest * 500
        ):
            return Image.new("L", (1, 1), 255)
    with closing(page.render(scale=size / longest, crop=crop, **settings)) as bitmap:
        picture: Image.Image = bitmap.to_pil().copy()
    return picture


def image_data(image: Any) -> bytes:
    """A picture's bytes in its own format, such as JPEG."""
    buffer = ctypes.create_string_buffer(pdfium_c.FPDFImageObj_GetImageDataDecoded(image, None, 0))
    pdfium_c.FPDFImageObj_GetImageDataDecoded(image, buffer, len(buffer))
    return buffer.raw
