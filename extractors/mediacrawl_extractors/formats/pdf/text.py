"""A page's text, and the signs that some of it is missing."""

import re
import unicodedata
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.source import Source

# Only these are expanded: NFKC over all of the text would damage Chinese and Japanese.
LIGATURE = re.compile("[\ufb00-\ufb06]")
# PDFium's marks for a hyphen at the end of a line.
BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")
GARBLED_SHARE, SAMPLED_CHARACTERS = 0.1, 32
# A scan may carry this much real text, such as a page number or a stamp.
STAMP_LENGTH = 40
SCAN_COVERAGE = 0.7
# More shapes than a blank page's rules and frames: a drawing, or letters turned into outlines.
DRAWING_SHAPES = 30


class PageText(NamedTuple):
    text: str
    garbled: bool


class TextReader:
    def __init__(self, source: Source, password: str | None) -> None:
        self._source, self._password = source, password

    def read(self, page: pdfium.PdfPage, index: int) -> PageText:
        with closing(page.get_textpage()) as characters:
            return PageText(page_text(characters), is_garbled(characters))


def page_text(characters: pdfium.PdfTextPage) -> str:
    """What lies within the page's edges, in the order in which it is drawn."""
    text = BROKEN_WORD.sub("", characters.get_text_bounded())
    return LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def is_garbled(characters: pdfium.PdfTextPage) -> bool:
    """Whether PDFium had to guess at much of the text. Its guess is sometimes right."""
    count = characters.count_chars()
    sample = range(0, count, count // SAMPLED_CHARACTERS + 1)
    guesses = sum(pdfium_c.FPDFText_HasUnicodeMapError(characters, index) == 1 for index in sample)
    return bool(guesses > len(sample) * GARBLED_SHARE)


def is_picture(page: pdfium.PdfPage, text: str) -> bool:
    """Whether the page shows something, but has no text for it."""
    length = len(text.strip())
    if length > STAMP_LENGTH:
        return False
    objects = list(page.get_objects())
    images = [item for item in objects if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE]
    if not length:
        return bool(images) or len(objects) > DRAWING_SHAPES
    return sum(_area(*image.get_bounds()) for image in images) > _area(*page.get_bbox()) * SCAN_COVERAGE


def _area(left: float, bottom: float, right: float, top: float) -> float:
    return (right - left) * (top - bottom)
