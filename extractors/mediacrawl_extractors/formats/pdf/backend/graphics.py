"""What a page draws besides text: rules, shaded boxes, curves and pictures."""

import ctypes
import struct
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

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
LARGEST_CHECK_BOX, SMALLEST_DOT, LARGEST_DOT = 24, 1.6, 9
# In place of the colour of a picture or a gradient.
MANY_COLOURS = (-255, -255, -255, 255)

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


class SmallShape(NamedTuple):
    """One that may be part of a check box."""

    box: Box
    fill: tuple[int, ...] | None
    is_stroked: bool
    is_round: bool
    # Whether it is a square or a circle, and whether it is a tick or the strokes of a cross.
    is_frame: bool
    is_tick: bool
    # The corners of each part, if some of its lines slant and none is curved.
    outlines: Sequence[list[tuple[float, float]]]


class Holder(NamedTuple):
    """The page, or a form within it."""

    item: Any
    matrix: pdfium.PdfMatrix | None = None
    path: tuple[int, ...] = ()
    # Itself and the forms around it, each with the matrix of what holds it.
    forms: tuple[tuple[Any, pdfium.PdfMatrix | None], ...] = ()
    # Its objects are painted in this stretch of the page's order.
    start: float = 0
    step: float = 1
    # Its text objects: their place among the page's, and their indexes within it.
    texts: slice = slice(0)
    indexes: tuple[int, ...] = ()

    def order(self, index: Any) -> Any:
        return self.start + index * self.step


class Graphics:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.drawing = Drawing()
        self.pictures: list[PageImage] = []
        # PDFium's text and path objects, which last as long as the page is open.
        self.texts: list[Any] = []
        self.shapes: list[Any] = []
        # Those that hold text.
        self.holders: list[Holder] = []
        # What may lie over or under text: its order, its box, and its red, green, blue and opacity.
        self.paints: list[tuple[float, ...]] = []
        # Shapes and pictures that may stand for text, with their boxes.
        self.drawn: list[tuple[Any, Box]] = []
        self.small_shapes: list[SmallShape] = []
        # Those that may be bullets.
        self.dots: list[Box] = []
        self._buffer = (ctypes.c_float * 6)()
        self._pointers = [ctypes.byref(self._buffer, offset) for offset in range(0, 16, 4)]
        waiting = [Holder(page.raw)]
        while waiting:
            waiting += reversed(self._add_objects(waiting.pop()))

    def _add_objects(self, holder: Holder) -> list[Holder]:
        """Gives the forms among them."""
        matrix, path, forms = holder.matrix, holder.path, []
        count = (pdfium_c.FPDFFormObj_CountObjects if path else pdfium_c.FPDFPage_CountObjects)(holder.item)
        items = list(map(_form_object if path else _page_object, repeat(holder.item), range(count)))
        kinds = list(map(_type, items))
        holder = holder._replace(step=holder.step / (count + 1))
        if indexes := tuple(compress(range(count), map(pdfium_c.FPDF_PAGEOBJ_TEXT.__eq__, kinds))):
            texts = slice(len(self.texts), len(self.texts) + len(indexes))
            self.holders.append(holder._replace(texts=texts, indexes=indexes))
            self.texts += map(items.__getitem__, indexes)
        if len(indexes) == count:
            return []
        self._add_shapes(items, list(compress(range(count), map(pdfium_c.FPDF_PAGEOBJ_PATH.__eq__, kinds))), holder)
        for index in compress(range(count), map(pdfium_c.FPDF_PAGEOBJ_PATH.__lt__, kinds)):
            item, kind, box = items[index], kinds[index], self._box(items[index], matrix)
            self.drawn.append((item, box))
            if kind == pdfium_c.FPDF_PAGEOBJ_FORM:
                around = (*holder.forms, (item, matrix))
                forms.append(
                    Holder(item, self._matrix(item, matrix), (*path, index), around, holder.order(index), holder.step)
                )
                continue
            if min(box[2] - box[0], box[3] - box[1]) > THICKEST_RULE:
                self.paints.append((holder.order(index), *box, *MANY_COLOURS))
            if kind == pdfium_c.FPDF_PAGEOBJ_IMAGE:
                self._add_picture(PageImage(box, (*path, index)))
        return forms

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
            self.drawing.pictures.append(picture.box)
            # Some programs draw their rules as pictures.
            if min(right - left, top - bottom) <= THICKEST_RULE / 2:
                self.drawing.rules.append(picture.box)

    def _add_shapes(self, items: list[Any], indexes: list[int], holder: Holder) -> None:
        self.shapes += map(items.__getitem__, indexes)
        if len(self.shapes) > MAX_SHAPES:
            return
        pointers, buffer, rules, outer = self._pointers, self._buffer, self.drawing.rules, holder.matrix
        for index in indexes:
            _bounds(item := items[index], *pointers)
            left, bottom, right, top = box = outer.on_rect(*_unpack_box(buffer)) if outer else _unpack_box(buffer)
            if not SHORTEST_RULE < right - left + top - bottom < 1e6:
                continue
            if right - left < LARGEST_DOT and top - bottom > SMALLEST_DOT and abs(right - left - top + bottom) < 0.3:
                self.dots.append(box)
            if right - left <= THICKEST_RULE or top - bottom <= THICKEST_RULE:
                rules.append(box)
            else:
                self._add_wide_shape(item, box, outer, holder.order(index))

    def _add_wide_shape(self, item: Any, box: Box, outer: pdfium.PdfMatrix | None, order: float) -> None:
        self.drawn.append((item, box))
        _draw_mode(item, *self._pointers[:2])
        is_filled, is_stroked, _, _ = _unpack_numbers(self._buffer)
        fill = None
        if is_filled:
            fill = _unpack_numbers(self._buffer) if _fill(item, *self._pointers) else (0, 0, 0, 1)
            if fill[3]:
                self.paints.append((order, *box, *fill))
        if not is_stroked and (not fill or min(fill[:3]) >= NEARLY_WHITE or not fill[3]):
            return
        outlines, colour = self._outlines(item, outer), None if is_stroked else fill
        if box[2] - box[0] < LARGEST_CHECK_BOX > box[3] - box[1]:
            self.small_shapes.append(_small_shape(box, fill, bool(is_stroked), outlines))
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
        elif any(_slants(points)):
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


def _slants(points: list[tuple[float, float]]) -> Iterator[bool]:
    return (abs(x - other_x) > 1 < abs(y - other_y) for (x, y), (other_x, other_y) in pairwise(points))


def _small_shape(
    box: Box, fill: tuple[int, ...] | None, is_stroked: bool, outlines: list[list[tuple[float, float]]] | None
) -> SmallShape:
    slants = [is_slanted for points in outlines or () for is_slanted in _slants(points)]
    is_square = abs(box[2] - box[0] - box[3] + box[1]) < (box[2] - box[0]) / 8
    is_tick = is_stroked and not fill and 0 < len(slants) <= 2 and all(slants)
    return SmallShape(
        box,
        fill,
        is_stroked,
        outlines is None,
        is_square and not any(slants),
        is_tick,
        outlines if outlines and any(slants) else (),
    )


def object_at(page: pdfium.PdfPage, path: tuple[int, ...]) -> Any:
    item = pdfium_c.FPDFPage_GetObject(page, path[0])
    for index in path[1:]:
        item = pdfium_c.FPDFFormObj_GetObject(item, index)
    return item


def content_tag(page: pdfium.PdfPage, image: PageImage) -> int:
    tag: int = pdfium_c.FPDFPageObj_GetMarkedContentID(object_at(page, image.path[:1]))
    return tag
