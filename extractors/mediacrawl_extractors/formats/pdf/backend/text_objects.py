"""A page's text objects, with where and how each is painted. An object is anything from one glyph to a whole line."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, groupby, repeat
from operator import itemgetter
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend import marked_content
from mediacrawl_extractors.formats.pdf.backend.fonts import font_name
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics, Holder
from mediacrawl_extractors.formats.pdf.backend.unchecked import sweep, unchecked
from mediacrawl_extractors.formats.pdf.page.geometry import EVERYWHERE, Box, around, clipped
from mediacrawl_extractors.formats.pdf.page.runs import UNTAGGED

_bounds = unchecked(pdfium_c.FPDFPageObj_GetBounds)
_fill = unchecked(pdfium_c.FPDFPageObj_GetFillColor)
_mode = unchecked(pdfium_c.FPDFTextObj_GetTextRenderMode)
_font = unchecked(pdfium_c.FPDFTextObj_GetFont, ctypes.c_void_p)
_set_active = unchecked(pdfium_c.FPDFPageObj_SetIsActive)
_clip = unchecked(pdfium_c.FPDFPageObj_GetClipPath)
_count_paths = unchecked(pdfium_c.FPDFClipPath_CountPaths)
_count_segments = unchecked(pdfium_c.FPDFClipPath_CountPathSegments)
_segment = unchecked(pdfium_c.FPDFClipPath_GetPathSegment)
_point_address = unchecked(pdfium_c.FPDFClipPath_GetPathSegment, ctypes.c_void_p)
_point = unchecked(pdfium_c.FPDFPathSegment_GetPoint)


class TextObjects:
    """Each array has a row for each object."""

    def __init__(self, graphics: Graphics) -> None:
        self.items = items = graphics.texts
        self.holders = graphics.holders
        self._path_boxes: dict[int, Box] = {}
        # The address of each one's font.
        self.fonts: list[int] = list(map(_font, items))
        self.font_names = {font: font_name(font) for font in set(self.fonts)}
        self.modes: list[int] = list(map(_mode, items))
        # Red, green, blue and opacity.
        self.colours: np.ndarray = sweep(_fill, items, "i4", 4)
        # Around the ink.
        self.boxes: np.ndarray = sweep(_bounds, items, "f4", 4)
        for holder in self.holders:
            if holder.matrix:
                self.boxes[holder.texts] = _transformed(self.boxes[holder.texts], holder.matrix)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """Each one's index, by its address."""
        return dict(zip(memoryview(b"".join(self.items)).cast("P"), range(len(self.items)), strict=True))

    def orders(self) -> np.ndarray:
        """What is painted later has a higher number."""
        return np.concatenate([holder.order(np.array(holder.indexes)) for holder in self.holders])

    def clips(self) -> Iterator[tuple[list[int], Box]]:
        """Groups of objects, each with the box outside which nothing of them is painted."""
        clips = list(map(_clip, self.items))
        counts = list(map(_count_paths, clips))
        for holder in self.holders:
            indexes, outer = range(holder.texts.start, holder.texts.stop), EVERYWHERE
            for form, matrix in holder.forms:
                outer = clipped(outer, self._clip_box(clip := _clip(form), _count_paths(clip), matrix))
            if outer != EVERYWHERE:
                yield list(indexes), outer
            if max(counts[holder.texts]) > 0:
                # Objects share their clip, so it is known by the address of the first point of its last path.
                own = list(compress(indexes, map((0).__lt__, counts[holder.texts])))
                lasts = map((-1).__add__, map(counts.__getitem__, own))
                points = map(_point_address, map(clips.__getitem__, own), lasts, repeat(0))
                for _, group in groupby(zip(points, own, strict=True), itemgetter(0)):
                    members = list(map(itemgetter(1), group))
                    yield members, self._clip_box(clips[members[0]], counts[members[0]], holder.matrix)

    def _clip_box(self, clip: Any, count: int, matrix: pdfium.PdfMatrix | None) -> Box:
        box = EVERYWHERE
        for path in range(count):
            if (key := _point_address(clip, path, 0)) not in self._path_boxes:
                segments = list(map(_segment, repeat(clip), repeat(path), range(_count_segments(clip, path))))
                own = around(*sweep(_point, segments, "f4", 2).T.tolist()) if segments else EVERYWHERE
                self._path_boxes[key] = matrix.on_rect(*own) if matrix and segments else own
            box = clipped(box, self._path_boxes[key])
        return box

    @cached_property
    def _marked(self) -> list[int]:
        return marked_content.marked(self.items)

    @cached_property
    def unnumbered_marked(self) -> list[int]:
        """Those in marked content that is no part of the structure tree."""
        numbers = map(marked_content.content_id, map(self.items.__getitem__, self._marked))
        return list(compress(self._marked, map((0).__gt__, numbers)))

    def artifacts(self) -> dict[int, int]:
        """The tag of each artifact, by its address."""
        tags = {index: marked_content.artifact_tag(self.items[index]) for index in self.unnumbered_marked}
        for holder in self.holders:
            if (tag := _artifact_tag(holder)) != UNTAGGED:
                tags |= dict.fromkeys(range(holder.texts.start, holder.texts.stop), tag)
        return {ctypes.addressof(self.items[index].contents): tag for index, tag in tags.items() if tag != UNTAGGED}

    def may_be_in_layers(self) -> bool:
        return bool(self._marked) or any(holder.forms for holder in self.holders)

    def in_layers(self) -> list[int]:
        """Those that may belong to a layer. PDFium does not tell whether a form does."""
        found = [index for index in self._marked if marked_content.named(self.items[index], "OC")]
        return found + [index for it in self.holders if it.forms for index in range(it.texts.start, it.texts.stop)]

    def size(self, index: int) -> float:
        """As the file states it. A matrix or the font may scale it."""
        pdfium_c.FPDFTextObj_GetFontSize(self.items[index], size := ctypes.c_float())
        return size.value

    def scale(self, indexes: Iterable[int], factor: float) -> None:
        """Changes the size of their glyphs, which stay in their places."""
        for index in indexes:
            pdfium_c.FPDFTextObj_SetFontSize(self.items[index], self.size(index) * factor)

    def switch(self, indexes: Iterable[int], is_on: bool) -> None:
        """PDFium neither renders nor reads an object that is off."""
        for index in indexes:
            _set_active(self.items[index], is_on)

    @contextmanager
    def switched_off(self, indexes: list[int]) -> Iterator[None]:
        self.switch(indexes, False)
        try:
            yield
        finally:
            self.switch(indexes, True)


def _artifact_tag(holder: Holder) -> int:
    return min((marked_content.artifact_tag(form) for form, _ in holder.forms), default=UNTAGGED)


def _transformed(boxes: np.ndarray, matrix: pdfium.PdfMatrix) -> np.ndarray:
    a, b, c, d, e, f = matrix.get()
    with np.errstate(all="ignore"):
        corners = boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ np.array([[a, b], [c, d]], "f4") + np.array((e, f), "f4")
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])
