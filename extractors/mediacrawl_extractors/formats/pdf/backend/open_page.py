"""A page while PDFium has it loaded."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from operator import lt

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.backend import LazyCatalog
from mediacrawl_extractors.formats.pdf.backend.annotations import Annotations
from mediacrawl_extractors.formats.pdf.backend.bullets import add_drawn_bullets
from mediacrawl_extractors.formats.pdf.backend.check_boxes import drawn_check_boxes
from mediacrawl_extractors.formats.pdf.backend.drawn_words import drawn_words
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics, content_tag
from mediacrawl_extractors.formats.pdf.backend.images import StoredImage, figure_images, is_jpeg
from mediacrawl_extractors.formats.pdf.backend.links import LinkArea, read_links
from mediacrawl_extractors.formats.pdf.backend.mirroring import is_mirrored, mirror
from mediacrawl_extractors.formats.pdf.backend.rendering import attach_thumbnail, render
from mediacrawl_extractors.formats.pdf.backend.styles import mark_faces, mark_strike_outs, rows_of, without_strikes
from mediacrawl_extractors.formats.pdf.backend.tags import read_structure
from mediacrawl_extractors.formats.pdf.backend.text import PageText, TextReader
from mediacrawl_extractors.formats.pdf.backend.text_layer import TextLayer
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.backend.ticks import drawn_ticks
from mediacrawl_extractors.formats.pdf.backend.visibility import Visibility
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps
from mediacrawl_extractors.formats.pdf.page.overlays import Overlay
from mediacrawl_extractors.formats.pdf.page.runs import TextRun


class OpenPage:
    def __init__(self, page: pdfium.PdfPage, index: int, catalog: LazyCatalog, annotations: Annotations) -> None:
        self._page, self._index = page, index
        self.box: Box = page.get_bbox()
        self.rotation: int = page.get_rotation() // 90
        self.longest_side: float = max(page.get_size())
        self._objects = TextObjects(graphics := Graphics(page))
        if is_mirrored(self._objects):
            mirror(page)
            self._objects = TextObjects(graphics := Graphics(page))
        self.graphics, (self.tags, self._actual_texts) = graphics, read_structure(page, catalog)
        self.annotations = annotations.read(page, index)
        self.graphics.paints += [(math.inf, *box, 0, 0, 0, 255) for box in self.annotations.covers]
        self._visibility = Visibility(page, self.graphics, self._objects, catalog)

    def text(self, reader: TextReader) -> PageText:
        """With its styles. The rules that strike words out are taken from the drawing."""
        with closing(TextLayer(self._page, self._objects, self._visibility, bool(self.tags))) as layer:
            text = reader.read(layer, self._index)
        if rows := rows_of(text.runs):
            mark_faces(rows, text.runs, self._objects, self._visibility.hidden)
            mark_strike_outs(rows, self.annotations.strike_outs)
            self.graphics.drawing.rules = without_strikes(rows, self.graphics.drawing.rules)
            add_drawn_bullets(rows, text.runs, self.graphics)
        return text

    def overlays(self, runs: list[TextRun]) -> list[Overlay]:
        """What shapes, pictures and annotations say in their places."""
        drawn = drawn_words(self.graphics, self._objects, self._actual_texts) + drawn_check_boxes(self.graphics, runs)
        drawn += [it for it in drawn_ticks(self.graphics, runs) if not any(overlaps(it.box, own.box) for own in drawn)]
        given = self.annotations.overlays
        return given + [overlay for overlay in drawn if not any(overlaps(overlay.box, it.box) for it in given)]

    def trim_box(self) -> Box:
        """What is left when the printed sheet is cut. One that leaves no margin all round is a mistake."""
        box: Box = self._page.get_trimbox(fallback_ok=False) or self.box
        return box if all(map(lt, self.box[:2] + box[2:], box[:2] + self.box[2:])) else self.box

    def links(self) -> list[LinkArea]:
        return read_links(self._page)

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

    def text_hidden(self) -> AbstractContextManager[None]:
        """Leaves the page's own text out of what is rendered, so that it does not pass for scanned print."""
        return self._objects.switched_off(list(set(range(len(self._objects.items))) - self._visibility.hidden))
