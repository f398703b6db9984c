"""What a page draws besides text: rules, shaded boxes, curves and pictures."""

import ctypes
import struct
from itertools import compress, pairwise, repeat
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked
from mediacrawl_extractors.formats.pdf.page import Drawing, PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box

# In points. A thin shape is a rule, unless it is so short that it is a corner or a dot.
THICKEST_RULE, SHORTEST_RULE = 3.5, 2
# A page with more shapes is a map or a plot, and one shape with more segments is no grid.
MAX_SHAPES, MAX_SEGMENTS = 20_000, 2000
NEARLY_WHITE = 250

_page_object = unchecked(pdfium_c.FPDFPage_GetObject)
_form_object = unchecked(pdfium_c.FPDFFormObj_GetObject)
_type = unchecked(pdfium_c.FPDFPageObj_GetType)
_bounds = unchecked(pdfium_c.FPDFPageObj_GetBounds)
_matrix = unchecked(pdfium_c.FPDFPageObj_GetMatrix)
_fill = unchecked(pdfium_c.FPDFPageObj_GetFillColor)
_draw_mode = unchecked(pdfium_c.FPDFPath_GetDrawMode)
_count_segments = unchecked(pdfium_c.FPDFPath_CountSegments)
_segment = unchecked(pdfium_c.FPDFPath_GetPathSegment)
_segment_type = unchecked(pdfium_c.FPDFPathSegment_GetType)
_point = unchecked(pdfium_c.FPDFPathSegment_GetPoint)
_unpack_box, _unpack_point = struct.Struct("4f").unpack_from, struct.Struct("2f").unpack_from
_unpack_matrix, _unpack_numbers = struct.Struct("6f").unpack_from, struct.Struct("4I").unpack_from


class Graphics:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.drawing = Drawing()
        self.pictures: list[PageImage] = []
        # PDFium's text and path objects, which last as long as the page is open.
        self.texts: list[Any] = []
        self.shapes: list[Any] = []
        self._buffer = (ctypes.c_float * 6)()
        self._pointers = [ctypes.byref(self._buffer, offset) for offset in range(0, 16, 4)]
        holders: list[tuple[Any, pdfium.PdfMatrix | None, tuple[int, ...]]] = [(page.raw, None, ())]
        while holders:
            holder, matrix, path = holders.pop()
            count = pdfium_c.FPDFFormObj_CountObjects(holder) if path else pdfium_c.FPDFPage_CountObjects(holder)
            items = list(map(_form_object if path else _page_object, repeat(holder), range(count)))
            kinds = list(map(_type, items))
            self.texts += compress(items, map(pdfium_c.FPDF_PAGEOBJ_TEXT.__eq__, kinds))
            self._add_shapes(list(compress(items, map(pdfium_c.FPDF_PAGEOBJ_PATH.__eq__, kinds))), matrix)
            for index in compress(range(count), map(pdfium_c.FPDF_PAGEOBJ_PATH.__lt__, kinds)):
                item, kind = items[index], kinds[index]
                if kind == pdfium_c.FPDF_PAGEOBJ_IMAGE:
                    self._add_picture(PageImage(self._box(item, matrix), (*path, index)))
                elif kind == pdfium_c.FPDF_PAGEOBJ_FORM:
                    holders.append((item, self._matrix(item, matrix), (*path, index)))

    def _box(self, item: Any, outer: pdfium.PdfMatrix | None) -> Box:
        _bounds(item, *self._pointers)
        box: Box = outer.on_rect(*_unpack_box(self._buffer)) if outer else _unpack_box(self._buffer)
        return box

    def _matrix(self, item: Any, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
        _matrix(item, self._pointers[0])
        own = pdfium.PdfMatrix(*_unpack_matrix(self._buffer))
        return own.multiply(outer) if outer else own

    def _add_picture(self, picture: PageImage) -> None:
        left, bottom, right, top = picture.box
        if 0 < right - left + top - bottom < 1e6:
            self.pictures.append(picture)
            # Some programs draw their rules as pictures.
            if min(right - left, top - bottom) <= THICKEST_RULE / 2:
                self.drawing.rules.append(picture.box)

    def _add_shapes(self, items: list[Any], outer: pdfium.PdfMatrix | None) -> None:
        self.shapes += items
        if len(self.shapes) > MAX_SHAPES:
            return
        pointers, buffer, rules = self._pointers, self._buffer, self.drawing.rules
        for item in items:
            _bounds(item, *pointers)
            left, bottom, right, top = box = outer.on_rect(*_unpack_box(buffer)) if outer else _unpack_box(buffer)
            if not SHORTEST_RULE < right - left + top - bottom < 1e6:
                continue
            if right - left <= THICKEST_RULE or top - bottom <= THICKEST_RULE:
                rules.append(box)
            else:
                self._add_wide_shape(item, box, outer)

    def _add_wide_shape(self, item: Any, box: Box, outer: pdfium.PdfMatrix | None) -> None:
        _draw_mode(item, *self._pointers[:2])
        colour = None
        if not _unpack_numbers(self._buffer)[1]:
            colour = _unpack_numbers(self._buffer) if _fill(item, *self._pointers) else (0, 0, 0, 1)
            if min(colour[:3]) >= NEARLY_WHITE or not colour[3]:
                return
        outlines = self._outlines(item, outer)
        if outlines is None:
            self.drawing.curves.append(box)
        for points in outlines or ():
            self._add_outline(points, colour)

    def _add_outline(self, points: list[tuple[float, float]], colour: tuple[int, ...] | None) -> None:
        """`colour` is the fill of the shape, or None if it is stroked."""
        xs, ys = zip(*points, strict=True)
        box = min(xs), min(ys), max(xs), max(ys)
        if min(box[2] - box[0], box[3] - box[1]) <= THICKEST_RULE:
            self.drawing.rules.append(box)
        elif any(abs(x - other_x) > 1 < abs(y - other_y) for (x, y), (other_x, other_y) in pairwise(points)):
            self.drawing.curves.append(box)
        elif colour is None:
            self.drawing.rules += [
                (min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))
                for (x, y), (other_x, other_y) in pairwise(points)
            ]
        else:
            self.drawing.fills.setdefault(colour, []).append(box)

    def _outlines(self, item: Any, outer: pdfium.PdfMatrix | None) -> list[list[tuple[float, float]]] | None:
        """The corners of each part of a shape. None if it has a curve."""
        if (count := _count_segments(item)) > MAX_SEGMENTS:
            return None
        a, b, c, d, e, f = self._matrix(item, outer).get()
        outlines: list[list[tuple[float, float]]] = []
        x_pointer, y_pointer = self._pointers[:2]
        for segment in map(_segment, repeat(item), range(count)):
            kind = _segment_type(segment)
            if kind == pdfium_c.FPDF_SEGMENT_BEZIERTO:
                return None
            if kind == pdfium_c.FPDF_SEGMENT_MOVETO or not outlines:
                outlines.append([])
            _point(segment, x_pointer, y_pointer)
            x, y = _unpack_point(self._buffer)
            outlines[-1].append((a * x + c * y + e, b * x + d * y + f))
        return outlines


def object_at(page: pdfium.PdfPage, path: tuple[int, ...]) -> Any:
    item = pdfium_c.FPDFPage_GetObject(page, path[0])
    for index in path[1:]:
        item = pdfium_c.FPDFFormObj_GetObject(item, index)
    return item


def content_tag(page: pdfium.PdfPage, image: PageImage) -> int:
    tag: int = pdfium_c.FPDFPageObj_GetMarkedContentID(object_at(page, image.path[:1]))
    return tag
