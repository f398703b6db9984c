"""Notices text that PDFium leaves out of its reading.

It skips a text object that covers no width, as one does whose font is neither embedded nor installed.
"""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked

# PDFium's own threshold, in points.
LEAST_WIDTH = 0.01
COMMON_IDEOGRAPH = ord("\u4e00")

_bounds = unchecked(pdfium_c.FPDFPageObj_GetBounds)


def skips_text(texts: list[Any], fonts: list[int]) -> bool:
    """Whether a text object has no width and a font without glyphs. A lone space has no width either."""
    lacking = {font for font in set(fonts) if font and _lacks_glyphs(ctypes.cast(font, pdfium_c.FPDF_FONT))}
    left, right = ctypes.c_float(), ctypes.c_float()
    edges = [ctypes.byref(edge) for edge in (left, ctypes.c_float(), right, ctypes.c_float())]
    return bool(lacking) and any(
        font in lacking and _bounds(item, *edges) and right.value - left.value < LEAST_WIDTH
        for item, font in zip(texts, fonts, strict=True)
    )


def _lacks_glyphs(font: Any) -> bool:
    """PDFium has stand-ins for Latin fonts. It has none for a composite font, which gives an ideograph a full em."""
    if pdfium_c.FPDFFont_GetIsEmbedded(font):
        return False
    width = ctypes.c_float()
    pdfium_c.FPDFFont_GetGlyphWidth(font, COMMON_IDEOGRAPH, 1, width)
    # A font for vertical writing advances downwards.
    return abs(width.value) >= 1 and not pdfium_c.FPDFFont_GetGlyphPath(font, COMMON_IDEOGRAPH, 1)
