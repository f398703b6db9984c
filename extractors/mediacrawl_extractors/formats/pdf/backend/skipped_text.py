"""Notices text that PDFium leaves out of its reading.

It skips a text object that covers no width, as one does whose font is neither embedded nor installed.
"""

import ctypes

import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects

# PDFium's own threshold, in points.
LEAST_WIDTH = 0.01
COMMON_IDEOGRAPH = ord("\u4e00")


def skips_text(objects: TextObjects) -> bool:
    """Whether a text object has no width and a font without glyphs. A lone space has no width either."""
    lacking = {font for font in set(objects.fonts) if font and lacks_glyphs(font)}
    return bool(lacking) and any(
        font in lacking and right - left < LEAST_WIDTH
        for (left, _, right, _), font in zip(objects.boxes.tolist(), objects.fonts, strict=True)
    )


def lacks_glyphs(address: int) -> bool:
    """PDFium has stand-ins for Latin fonts. It has none for a composite font, which gives an ideograph a full em."""
    font = ctypes.cast(address, pdfium_c.FPDF_FONT)
    if pdfium_c.FPDFFont_GetIsEmbedded(font):
        return False
    width = ctypes.c_float()
    pdfium_c.FPDFFont_GetGlyphWidth(font, COMMON_IDEOGRAPH, 1, width)
    # A font for vertical writing advances downwards.
    return abs(width.value) >= 1 and not pdfium_c.FPDFFont_GetGlyphPath(font, COMMON_IDEOGRAPH, 1)
