"""The text of the shapes, groups and tables on a slide."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.formats.office.ppt.records import Node, Type

MAX_GROUP_DEPTH = 100
TITLE_KINDS, FREE_TEXT = (0, 6), 4
# Slide number, dates, header and footer. Each gives the place of an asterisk that stands for it.
FIELDS = frozenset((4056, 4087, 4088, 4089, 4090, 4117))
DATE, SLIDE_NUMBER, FOOTER, HEADER = 7, 8, 9, 10
WORD_ART, TABLE = 0xC0, 0x39F
PROPERTY = struct.Struct("<HI")


class Text(NamedTuple):
    content: str
    kind: int = FREE_TEXT
    # What its shape holds a place for; 0 for an ordinary shape.
    placeholder: int = 0


def texts_in(records: Iterable[Node]) -> list[Text]:
    """A text is a header, its characters, and the fields among them."""
    found: list[tuple[int, bytearray]] = []
    for record in records:
        if record.type == Type.TEXT_HEADER:
            found.append((record.number(), bytearray()))
        elif found:
            characters = found[-1][1]
            if record.type == Type.TEXT_CHARS:
                characters += record.body
            elif record.type == Type.TEXT_BYTES:
                characters += str(record.body, "latin-1").encode("utf-16-le")
            elif record.type in FIELDS and characters[(at := 2 * record.number()) : at + 2] == b"*\0":
                characters[at] = 0
    return [Text(text.decode("utf-16-le", "replace").replace("\0", "").rstrip(), kind) for kind, text in found]


def page_texts(page: Node, outline: list[Text]) -> Iterator[Text]:
    """`outline` is the placeholders' text, which older versions keep apart from the slide."""
    unplaced = dict(enumerate(outline))
    for tree in page.all(Type.DRAWING, Type.SHAPE_TREE):
        yield from _group(tree, unplaced, 0)
    yield from unplaced.values()


def _group(group: Node, outline: dict[int, Text], depth: int) -> Iterator[Text]:
    if depth > MAX_GROUP_DEPTH:
        raise TooLarge(f"its shapes are grouped more than {MAX_GROUP_DEPTH} deep")
    if _is_table(group):
        yield from _table(group, outline)
        return
    for child in group.children():
        if child.type == Type.GROUP:
            yield from _group(child, outline, depth + 1)
        elif child.type == Type.SHAPE:
            yield from _shape(child, outline)


def _shape(shape: Node, outline: dict[int, Text]) -> Iterator[Text]:
    texts, placeholder = [], 0
    for child in shape.children():
        if child.type == Type.TEXT_BOX:
            records = list(child.children())
            texts += texts_in(records)
            references = (each.number() for each in records if each.type == Type.OUTLINE_REFERENCE)
            texts += [outline.pop(index) for index in references if index in outline]
        elif child.type == Type.PROPERTIES and (art := _property(child, WORD_ART)):
            texts.append(Text(art.decode("utf-16-le", "replace").rstrip("\0")))
        elif child.type == Type.CLIENT_DATA:
            for each in child.children():
                if each.type in (Type.PLACEHOLDER, Type.MARGIN_PLACEHOLDER):
                    placeholder = each.number(4 if each.type == Type.PLACEHOLDER else 0, 1)
    for text in texts:
        yield text._replace(placeholder=placeholder)


def _is_table(group: Node) -> bool:
    frame = group.first(Type.SHAPE)
    properties = frame.first(Type.MORE_PROPERTIES) if frame else None
    return bool(properties and (_property(properties, TABLE) or b"\0")[0] & 1)


def _table(group: Node, outline: dict[int, Text]) -> Iterator[Text]:
    """A table is a group of boxes and rules. The boxes with one top edge are a row."""
    rows: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for shape in group.all(Type.SHAPE):
        anchor = shape.first(Type.CHILD_ANCHOR)
        left, top, right, bottom = struct.unpack("<4i", bytes(anchor.body if anchor else b"").ljust(16, b"\0")[:16])
        cell = " ".join(word for text in _shape(shape, outline) for word in text.content.split())
        if cell or (left != right and top != bottom):
            rows[top].append((left, cell))
    for top in sorted(rows):
        yield Text("\t".join(cell for _, cell in sorted(rows[top])).rstrip())


def _property(table: Node, wanted: int) -> bytes | None:
    """Long values follow the table, in its order."""
    end = PROPERTY.size * min(table.instance, len(table.body) // PROPERTY.size)
    for key, value in PROPERTY.iter_unpack(table.body[:end]):
        is_long = key & 0x8000
        if key & 0x3FFF == wanted:
            return bytes(table.body[end : end + value]) if is_long else struct.pack("<I", value)
        end += value if is_long else 0
    return None
