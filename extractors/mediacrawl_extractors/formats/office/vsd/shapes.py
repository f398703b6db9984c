"""Gathers a page's chunks into shapes, and gives each its text."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from mediacrawl_extractors.formats.office.inline import EMPHASIS, LOWERED, RAISED, STRONG, STRUCK, Font
from mediacrawl_extractors.formats.office.reading_order import Box, pinned
from mediacrawl_extractors.formats.office.vsd.streams import Chunk
from mediacrawl_extractors.text.symbol_fonts import symbol_font

SHAPES = (0x47, 0x48, 0x4E)
TEXT, OBJECT_DATA, NAME, CHARACTERS, TRANSFORM, FIELD, MISCELLANY = 0x0E, 0x1F, 0x2D, 0x94, 0x9B, 0xA1, 0xA4
CHARACTER_ORDER, LINK = 0x69, 0xC4
# Where its pin is, its width and its height, each after its unit.
MEASURES = struct.Struct("<xdxdxdxd")
HIDES_TEXT, STRIKES = 0x20, 0x24
NUMBER_UNIT, DATE_UNIT, STRING_UNIT = 0x20, 0x28, 0xE8
FIRST_DAY = datetime.fromisoformat("1899-12-30")


@dataclass
class Shape:
    """What is None comes from its master."""

    id: int = 0
    # The ids of the master and of the shape in it.
    master: tuple[int, int] = (-1, -1)
    text: bytes | None = None
    font: int | None = None
    hides_text: bool | None = None
    has_link: bool = False
    is_in_group: bool = False
    box: Box | None = None
    # The length, the number of the typeface and the font of each stretch of its own text, by id.
    # A length of 0 is all the rest.
    stretches: dict[int, tuple[int, int, Font]] = field(default_factory=dict)
    stretch_order: list[int] = field(default_factory=list)
    fields: dict[int, Chunk] = field(default_factory=dict)
    names: dict[int, bytes] = field(default_factory=dict)
    embedded: bytearray = field(default_factory=bytearray)

    def inherit(self, master: "Shape") -> None:
        # Masters carry spare labels that stay hidden until they are asked for.
        if self.text is None and not (master.hides_text if self.hides_text is None else self.hides_text):
            self.text = master.text
        self.font = master.font if self.font is None else self.font
        self.fields, self.names = master.fields | self.fields, master.names | self.names

    def ordered_stretches(self) -> list[tuple[int, int, Font]]:
        return [self.stretches[each] for each in self.stretch_order or self.stretches if each in self.stretches]

    def field_values(self, encoding: str) -> list[str | None]:
        """None for a measurement, whose shown value depends on units and formats that are not read."""
        return [self._value(self.fields[key], encoding) for key in sorted(self.fields)]

    def _value(self, chunk: Chunk, encoding: str) -> str | None:
        unit = chunk.number(7, 1)
        if unit == STRING_UNIT:
            return self.names.get(chunk.number(8), b"").decode(encoding, "replace").rstrip("\0")
        (value,) = struct.unpack_from("<d", chunk.body, 8)
        if unit == DATE_UNIT and 0 < value < 1_000_000:
            return (FIRST_DAY + timedelta(days=value)).isoformat(" ", "minutes").removesuffix(" 00:00")
        return f"{value:.15g}" if unit == NUMBER_UNIT else None


def visio_font(family: str, style: int, position: int, is_struck: bool) -> Font:
    font = Font({1: RAISED, 2: LOWERED}.get(position, 0), symbols=symbol_font(family))
    return font.switched(STRONG, style & 1).switched(EMPHASIS, style & 2).switched(STRUCK, is_struck)


def shapes_in(chunks: Iterable[Chunk], version: int) -> list[Shape]:
    shapes: list[Shape] = []
    # What comes before the first shape belongs to the page.
    shape = Shape()
    for chunk in chunks:
        if chunk.type in SHAPES:
            master = (chunk.number(6, 2), chunk.number(8, 2)) if version == 5 else (chunk.number(18), chunk.number(26))
            shapes.append(shape := Shape(chunk.id, master))
            shape.is_in_group = bool(chunk.number(2, 2) if version == 5 else chunk.number(10))
        elif chunk.type == TEXT:
            shape.text = chunk.body[8:]
        elif chunk.type == CHARACTERS:
            shape.font = chunk.number(4, 2) if shape.font is None else shape.font
            if version > 5:
                is_struck = bool(chunk.number(26, 1) & STRIKES)
                font = visio_font("", chunk.number(11, 1), chunk.number(13, 1) & 3, is_struck)
                shape.stretches[chunk.id] = chunk.number(0), chunk.number(4, 2), font
        elif chunk.type == CHARACTER_ORDER and version > 5:
            start = 8 + chunk.number(0)
            shape.stretch_order = [
                chunk.number(at) for at in range(start, min(start + chunk.number(4), len(chunk.body)), 4)
            ]
        elif chunk.type == TRANSFORM and len(chunk.body) >= MEASURES.size:
            shape.box = pinned(*MEASURES.unpack_from(chunk.body))
        elif chunk.type == MISCELLANY:
            shape.hides_text = bool(chunk.number(0, 1) & HIDES_TEXT)
        elif chunk.type == FIELD:
            shape.fields[chunk.id] = chunk
        elif chunk.type == NAME:
            shape.names[chunk.id] = chunk.body
        elif chunk.type == LINK:
            shape.has_link = True
        elif chunk.type == OBJECT_DATA:
            shape.embedded += chunk.body
    return shapes
