"""Reads a PDF's pages as plain data, without OCR."""

import io
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice

from mediacrawl_extractors.formats.pdf.backend.document import DamagedPage, PdfFile
from mediacrawl_extractors.formats.pdf.backend.ligatures import Ligatures
from mediacrawl_extractors.formats.pdf.backend.text import TextReader
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.model import Heading
from mediacrawl_extractors.source import Source


def _opened(content: bytes) -> closing[PdfFile]:
    return closing(PdfFile(Source("", content), io.BytesIO(content), ()))


def pages_of(content: bytes, most: int | None = None, with_tags: bool = False) -> Iterator[Page]:
    """Without its tags, a page is read as if it never had any."""
    with _opened(content) as file, closing(file.page_indexes()) as indexes:
        texts = TextReader(Source("", content), None, Ligatures(lambda _: ""))
        for index in islice(indexes, most):
            page = Page(index + 1)
            with suppress(DamagedPage), file.open_page(index) as opened:
                opened.tags = page.tags = opened.tags if with_tags else {}
                page.box, page.rotation, page.drawing = opened.box, opened.rotation, opened.graphics.drawing
                page.runs = opened.text(texts).runs
                page.images = list(opened.images(page.runs, will_be_saved=False))
            yield page


def outline_of(content: bytes) -> list[Heading]:
    with _opened(content) as file:
        return file.outline()
