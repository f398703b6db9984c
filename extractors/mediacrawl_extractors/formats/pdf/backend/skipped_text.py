"""Notices text that PDFium leaves out of its reading.

It skips a text object that covers no width, as one does whose font is neither embedded nor installed.
"""

import ctypes

import numpy as np
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked

# PDFium's own threshold, in points.
LEAST_WIDTH = 0.01
COMMON_IDEOGRAPH = ord("\u4e00")

_is_embedded = unchecked(pdfium_c.FPDFFont_GetIsEmbedded)


def skips_text(objects: TextObjects) -> bool:
    """Whether a text object has no width and a font without glyphs. A lone space has no width either."""
    with np.errstate(all="ignore"):
        narrow = (objects.boxes[:, 2] - objects.boxes[:, 0] < LEAST_WIDTH).nonzero()[0].tolist()
    return any(font and lacks_glyphs(font) for font in set(map(objects.fonts.__getitem__, narrow)))


def lacks_glyphs(address: int) -> bool:
    """PDFium has stand-ins for Latin fonts. It has none for a composite font, which gives an ideograph a full em."""
    if _is_embedded(ctypes.c_void_p(address)):
        return False
    font, width = ctypes.cast(address, pdfium_c.FPDF_FONT), ctypes.c_float()
    pdfium_c.FPDFFont_GetGlyphWidth(font, COMMON_IDEOGRAPH, 1, width)
    # A font for vertical writing advances downwards.
    return abs(width.value) >= 1 and not pdfium_c.FPDFFont_GetGlyphPath(font, COMMON_IDEOGRAPH, 1)
