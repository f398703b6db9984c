"""A second reading of a page by pdfminer.six, which knows some font maps that PDFium does not.

Only its interpreter is used: its layout analysis can take half a minute on one page.
"""

import io
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from pdfminer.encodingdb import name2unicode
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value, stream_value
from pdfminer.psparser import literal_name
from pdfminer.utils import MATRIX_IDENTITY, Matrix, apply_matrix_rect

from mediacrawl_extractors.formats.pdf.backend.fonts import style_of
from mediacrawl_extractors.formats.pdf.page.directions import runs_of_glyphs
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, quarter_turns, rotated
from mediacrawl_extractors.formats.pdf.page.runs import UNKNOWN, TextRun, contains_middle
from mediacrawl_extractors.source import Source

SECONDS_PER_PAGE = 3


class PdfminerReader:
    def __init__(self, source: Source, password: str | None) -> None:
        content = source.read()
        stream = io.BytesIO(content[max(content.find(b"%PDF-"), 0) :])
        self._unread = PDFPage.get_pages(stream, password=password or "")
        self._pages: list[PDFPage] = []
        self._resources = PDFResourceManager()

    def runs(self, index: int, page_box: Box, hidden: Sequence[Box] = ()) -> list[TextRun]:
        """The page's text without the glyphs in the `hidden` boxes. Nothing if pdfminer fails or runs out of time."""
        device = _GlyphCollector(self._resources, page_box)
        try:
            page = self._page(index)
            PDFPageInterpreter(self._resources, device).render_contents(page.resources, page.contents)
        except Exception:  # A damaged file makes pdfminer raise errors of every kind.
            return []
        shown = [it for it in device.glyphs if not any(contains_middle(rotated(box, it.turns), it) for box in hidden)]
        return list(runs_of_glyphs(shown))

    def glyph_names(self, index: int, font_name: str) -> dict[int, str]:
        """The name for each glyph number. Empty unless the font has an encoding of its own."""
        names, number = {}, 0
        with suppress(Exception):
            for entry in list_value(dict_value(self._font(index, font_name)["Encoding"])["Differences"]):
                if isinstance(entry, int):
                    number = entry
                else:
                    names[number], number = literal_name(entry), number + 1
        return names

    def named_letters(self, index: int, font_name: str) -> dict[str, str]:
        """What the glyphs' names, such as "f_i", say of each character that PDFium would guess."""
        letters = {}
        for number, name in self.glyph_names(index, font_name).items():
            with suppress(KeyError, ValueError):
                letters[chr(number)] = name2unicode(name)
        return letters

    def numbers(self, index: int, font_name: str) -> dict[str, int]:
        """The number of the glyph for which the font's map gives each character."""
        with suppress(Exception):
            stated = self._resources.get_font(None, self._font(index, font_name)).unicode_map.cid2unichr  # type: ignore[attr-defined]
            return {stated[number]: number for number in self.glyph_names(index, font_name) if number in stated}
        return {}

    def is_composite(self, index: int, font_name: str) -> bool:
        """Such a font numbers its glyphs in an order of its own."""
        return "DescendantFonts" in self._font(index, font_name)

    def _font(self, index: int, name: str) -> dict[str, Any]:
        with suppress(Exception):
            resources = self._page(index).resources
            forms = map(stream_value, dict_value(resources.get("XObject")).values())
            for own in chain([resources], (dict_value(form.get("Resources")) for form in forms)):
                for font in map(dict_value, dict_value(own.get("Font")).values()):
                    if (
                        literal_name(font.get("BaseFont"))
                        .removesuffix("-Identity-H")
                        .endswith(name.removesuffix("-Identity-H"))
                    ):
                        return dict(font)
        return {}

    def _page(self, index: int) -> PDFPage:
        while len(self._pages) <= index:
            self._pages.append(next(self._unread))
        return self._pages[index]


class _GlyphCollector(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager, page_box: Box) -> None:
        super().__init__(resources)
        self.glyphs: list[TextRun] = []
        self._page_box = page_box
        self._outer_matrices: list[Matrix] = []
        self._deadline = time.process_time() + SECONDS_PER_PAGE

    def _check_time(self) -> None:
        if time.process_time() > self._deadline:
            raise TimeoutError

    def paint_path(self, *_: Any, **__: Any) -> None:
        self._check_time()

    def begin_figure(self, *_: Any, **__: Any) -> None:
        self._check_time()
        self._outer_matrices.append(self.ctm or MATRIX_IDENTITY)

    def end_figure(self, name: str) -> None:
        self.set_ctm(self._outer_matrices.pop())

    def render_string(self, *arguments: Any, **options: Any) -> None:
        self._check_time()
        super().render_string(*arguments, **options)

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *_: Any, **__: Any
    ) -> float:
        try:
            text = font.to_unichr(cid)
            if text == "\0":
                text = getattr(font, "cid2unicode", {}).get(cid, UNKNOWN)
        except PDFUnicodeNotDefined:
            text = UNKNOWN
        advance = font.char_width(cid) * fontsize * scaling
        turns = quarter_turns(-math.atan2(matrix[1], matrix[0]))
        if font.is_vertical():
            box, turns = apply_matrix_rect(matrix, (-fontsize / 2, advance, fontsize / 2, 0)), (turns + 1) % 4
        else:
            box = apply_matrix_rect(matrix, (0, rise - fontsize * 0.2, advance, rise + fontsize * 0.8))
        if text and overlaps(box, self._page_box):
            left, bottom, right, top = rotated(box, turns)
            self.glyphs.append(
                TextRun(text, left, bottom, right, top, turns, style_of(str(font.fontname), top - bottom))
            )
        return advance
