"""A page while PDFium has it loaded."""

from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.backend.annotations import Annotations
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics, content_tag
from mediacrawl_extractors.formats.pdf.backend.images import StoredImage, figure_images, is_jpeg
from mediacrawl_extractors.formats.pdf.backend.links import LinkArea, read_links
from mediacrawl_extractors.formats.pdf.backend.rendering import attach_thumbnail, render
from mediacrawl_extractors.formats.pdf.backend.tags import read_tags
from mediacrawl_extractors.formats.pdf.backend.text import PageText, TextReader
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.runs import TextRun


class OpenPage:
    def __init__(self, page: pdfium.PdfPage, index: int, texts: TextReader, annotations: Annotations) -> None:
        self._page, self._index, self._texts, self._annotations = page, index, texts, annotations
        self.box: Box = page.get_bbox()
        self.rotation: int = page.get_rotation() // 90
        self.longest_side: float = max(page.get_size())
        self.graphics, self.tags = Graphics(page), read_tags(page)

    def text(self) -> PageText:
        return self._texts.read(self._page, self._index, self.graphics, bool(self.tags))

    def links(self) -> list[LinkArea]:
        return read_links(self._page)

    def annotations(self) -> list[str]:
        return self._annotations.lines(self._page, self._index)

    def images(self, runs: list[TextRun], will_be_saved: bool) -> Iterator[PageImage]:
        for image in figure_images(self.graphics, runs, self.box):
            if self.tags and image.path and (tag := self.tags.get(content_tag(self._page, image))):
                image.alt = tag.alt
            image.is_jpeg = will_be_saved and is_jpeg(self._page, image)
            yield image

    def stored(self, image: PageImage) -> StoredImage:
        return StoredImage(self._page, image)

    def most_segments(self) -> int:
        """How many segments the page's most intricate shape has."""
        return max(map(pdfium_c.FPDFPath_CountSegments, self.graphics.shapes), default=0)

    def render_grey(self, size: float, part: Box | None = None) -> Image.Image:
        return render(self._page, size, part, grayscale=True, draw_annots=False)

    def attach_thumbnail(self, draft: Draft) -> None:
        attach_thumbnail(self._page, draft)

    @contextmanager
    def text_hidden(self) -> Iterator[None]:
        """Leaves the page's own text out of what is rendered, so that it does not pass for scanned print."""
        for item in self.graphics.texts:
            pdfium_c.FPDFPageObj_SetIsActive(item, False)
        try:
            yield
        finally:
            for item in self.graphics.texts:
                pdfium_c.FPDFPageObj_SetIsActive(item, True)
