"""Notices text that PDFium leaves out of its reading.

It skips a text object that covers no width, as one does whose font is neither embedded nor installed.
"""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.unchecked import unchecked

# PDFium's own threshold, in points.
LEAST_WIDTH = 0.01
COMMON_IDEOGRAPH = ord("\u4e00")

_page_object = unchecked(pdfium_c.FPDFPage_GetObject)
_form_object = unchecked(pdfium_c.FPDFFormObj_GetObject)
_type = unchecked(pdfium_c.FPDFPageObj_GetType)
_bounds = unchecked(pdfium_c.FPDFPageObj_GetBounds)


def has_text_objects(page: pdfium.PdfPage) -> bool:
    return any(_text_objects(page))


def skips_text(page: pdfium.PdfPage) -> bool:
    """A lone space covers no width either, so the font decides."""
    left, right = ctypes.c_float(), ctypes.c_float()
    edges = [ctypes.byref(edge) for edge in (left, ctypes.c_float(), right, ctypes.c_float())]
    fonts_seen = set()
    for item in _text_objects(page):
        if _bounds(item, *edges) and right.value - left.value < LEAST_WIDTH:
            font = pdfium_c.FPDFTextObj_GetFont(item)
            if font and (address := bytes(font)) not in fonts_seen:
                fonts_seen.add(address)
                if _lacks_glyphs(font):
                    return True
    return False


def _text_objects(page: pdfium.PdfPage) -> Iterator[Any]:
    holders = [(page.raw, _page_object, pdfium_c.FPDFPage_CountObjects(page.raw))]
    while holders:
        holder, get_object, count = holders.pop()
        for index in range(count):
            item = get_object(holder, index)
            kind = _type(item)
            if kind == pdfium_c.FPDF_PAGEOBJ_TEXT:
                yield item
            elif kind == pdfium_c.FPDF_PAGEOBJ_FORM:
                holders.append((item, _form_object, pdfium_c.FPDFFormObj_CountObjects(item)))


def _lacks_glyphs(font: Any) -> bool:
    """PDFium has stand-ins for Latin fonts. It has none for a composite font, which gives an ideograph a full em."""
    if pdfium_c.FPDFFont_GetIsEmbedded(font):
        return False
    width = ctypes.c_float()
    pdfium_c.FPDFFont_GetGlyphWidth(font, COMMON_IDEOGRAPH, 1, width)
    return width.value >= 1 and not pdfium_c.FPDFFont_GetGlyphPath(font, COMMON_IDEOGRAPH, 1)
