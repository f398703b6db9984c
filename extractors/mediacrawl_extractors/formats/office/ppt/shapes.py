"""The shapes, groups and tables on a slide."""

import struct
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element, Part, Picture
from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.art import Node
from mediacrawl_extractors.formats.office.pictures import described
from mediacrawl_extractors.formats.office.ppt.objects import Objects
from mediacrawl_extractors.formats.office.ppt.records import Type
from mediacrawl_extractors.formats.office.ppt.text import FREE_TEXT, Context, Text, texts_in
from mediacrawl_extractors.formats.office.reading_order import Box, Transform, unmoved, within
from mediacrawl_extractors.formats.office.tables import Place, Row, table_parts

MAX_GROUP_DEPTH = 100
DATE, SLIDE_NUMBER, FOOTER, HEADER = 7, 8, 9, 10
TABLE = 0x39F
ROTATION, WRAP, TEXT_ANCHOR, TEXT_FLOW, TEXT_FLAGS = 0x04, 0x85, 0x87, 0x88, 0xBF
NO_WRAP, FITS_TEXT = 2, 0x20002
UNITS_A_POINT = 8


class Shape(NamedTuple):
    parts: list[Part]
    box: Box | None = None
    # Of its text.
    kind: int = FREE_TEXT
    # What it holds a place for; 0 for an ordinary shape.
    placeholder: int = 0
    is_hidden: bool = False
    # For a plain upright text box: whether its text wraps, whether it starts at the top, and whether the box fits it.
    fit: tuple[bool, bool, bool] | None = None


class Page:
    def __init__(
        self,
        outline: list[Text],
        context: Context,
        pictures: list[Picture | None],
        objects: Objects,
    ) -> None:
        """`outline` is the placeholders' text, which older versions keep apart from the slide."""
        self._outline = dict(enumerate(outline))
        self._context, self._pictures, self._objects = context, pictures, objects

    def shapes(self, page: Node) -> Iterator[Shape]:
        for tree in page.all(Type.DRAWING, Type.SHAPE_TREE):
            yield from self._group(tree, unmoved, 0)
        for text in self._outline.values():
            yield Shape(list(text.parts(self._context)), None, text.kind)

    def _group(self, group: Node, around: Transform, depth: int) -> Iterator[Shape]:
        """Its first shape is its frame."""
        if depth > MAX_GROUP_DEPTH:
            raise TooLarge(f"its shapes are grouped more than {MAX_GROUP_DEPTH} deep")
        frame = group.first(Type.SHAPE)
        outer, inner = (_anchor(frame), _box(frame.first(Type.GROUP_FRAME))) if frame else (None, None)
        if frame and _is_table(frame):
            yield Shape(self._table(group), outer and around(outer))
            return
        transform = within(inner, outer, around) if inner and outer else around
        for child in group.children():
            if child.type == Type.GROUP:
                yield from self._group(child, transform, depth + 1)
            elif child.type == Type.SHAPE:
                yield self._shape(child, around if child.first(Type.GROUP_FRAME) else transform)

    def _shape(self, shape: Node, transform: Transform) -> Shape:
        box = (anchor := _anchor(shape)) and transform(anchor)
        texts: list[Text] = []
        for holder in shape.all(Type.TEXT_BOX):
            texts += texts_in(holder.children())
            references = (each.number() for each in holder.all(Type.OUTLINE_REFERENCE))
            texts += [self._outline.pop(index) for index in references if index in self._outline]
        additions = shape.first(Type.CLIENT_DATA, Type.TAGS, Type.BINARY_TAG, Type.BINARY_TAG_DATA, Type.TEXT_ADDITIONS)
        parts = [part for text in texts for part in text.parts(self._context, additions)]
        properties = next(map(art.properties_in, shape.all(Type.PROPERTIES)), {})
        placeholder = 0
        for each in (each for data in shape.all(Type.CLIENT_DATA) for each in data.children()):
            if each.type in (Type.PLACEHOLDER, Type.MARGIN_PLACEHOLDER):
                placeholder = each.number(4 if each.type == Type.PLACEHOLDER else 0, 1)
            elif each.type == Type.OBJECT_REFERENCE:
                properties[art.OBJECT] = b""
                if self._objects.is_linked(each.number()):
                    del properties[art.OBJECT]
                if formula := self._objects.equation(each.number()):
                    return Shape([Element("formula", formula.text, latex=formula.latex)], box)
                if text := self._objects.control(each.number()):
                    return Shape([Element("paragraph", text)], box, is_hidden=art.is_hidden(properties))
        size = max(box.right - box.left, box.bottom - box.top) / UNITS_A_POINT if box else 0
        description = art.text_of(properties.pop(art.DESCRIPTION, b""))
        parts = described(art.shape_parts(properties, self._pictures, size) + parts, description)
        kind = texts[0].kind if texts else FREE_TEXT
        fit = _fit(properties) if texts and kind == FREE_TEXT and not placeholder and box == anchor else None
        return Shape(parts, box, kind, placeholder, art.is_hidden(properties), fit)

    def _table(self, group: Node) -> list[Part]:
        """A table is a group of boxes and rules. The boxes with one top edge are a row."""
        rows: defaultdict[float, list[tuple[Box, list[Part]]]] = defaultdict(list)
        for child in group.all(Type.SHAPE):
            parts, box, *_ = self._shape(child, unmoved)
            box = box or Box(0, 0, 0, 0)
            if not child.first(Type.GROUP_FRAME) and (parts or (box.left != box.right and box.top != box.bottom)):
                rows[box.top].append((box, parts))
        tops = sorted(rows)

        def place(box: Box) -> Place:
            # Each cell reaches a little into the next.
            height = bisect_left(tops, box.bottom - UNITS_A_POINT) - bisect_left(tops, box.top)
            return Place(box.left, box.right, max(height, 1))

        cells = (sorted(rows[top], key=lambda cell: cell[0]) for top in tops)
        return table_parts([Row([(place(box), parts) for box, parts in row]) for row in cells])


def _fit(properties: dict[int, bytes]) -> tuple[bool, bool, bool] | None:
    rotation, flow, picture, wrap, anchor, flags = (
        int.from_bytes(properties.get(name, b""), "little")
        for name in (ROTATION, TEXT_FLOW, art.PICTURE, WRAP, TEXT_ANCHOR, TEXT_FLAGS)
    )
    return None if rotation or flow or picture else (wrap != NO_WRAP, not anchor, flags & FITS_TEXT == FITS_TEXT)


def _is_table(frame: Node) -> bool:
    return any(any(art.properties_in(each).get(TABLE, b"")[:1]) for each in frame.all(Type.MORE_PROPERTIES))


def _anchor(shape: Node) -> Box | None:
    if box := _box(shape.first(Type.CLIENT_ANCHOR)):
        return Box(box.top, box.left, box.right, box.bottom)
    return _box(shape.first(Type.CHILD_ANCHOR))


def _box(edges: Node | None) -> Box | None:
    layout = {8: "<4h", 16: "<4i"}.get(len(edges.body)) if edges else None
    return Box(*struct.unpack(layout, edges.body)) if edges and layout else None
