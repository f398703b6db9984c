"""The paragraphs of a text, from its characters and the records that format them, as [MS-PPT] defines them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.art import Node
from mediacrawl_extractors.formats.office.inline import EMPHASIS, PLAIN, STRONG, Font, Line
from mediacrawl_extractors.formats.office.paragraphs import bullet, paragraph
from mediacrawl_extractors.formats.office.ppt.records import Type
from mediacrawl_extractors.formats.office.slides import Counter
from mediacrawl_extractors.text.symbol_fonts import with_private_signs

TITLE_KINDS, BODY, FREE_TEXT, CENTRED_BODY = (0, 6), 1, 4, 5
# Slide number, dates, header and footer. Each gives the place of an asterisk that stands for it.
FIELDS = frozenset((4056, 4087, 4088, 4089, 4090, 4117))
# Formatting is a mask, and then the values that the mask names. These are their bits and sizes, in stored order.
BULLET_FLAGS, TAB_STOPS, STYLE, TYPEFACE, POSITION = 0xF, 0x100000, 0xFFFF, 0x10000, 0x80000
BULLET_SIGN, BULLET_TYPEFACE, BOLD, ITALIC = 0x80, 0x10, 1, 2
SYMBOL_TYPEFACE, HAS_NUMBER, SCHEME = 0x800000, 0x2000000, 0x1000000
PARAGRAPH = {
    BULLET_FLAGS: 2, BULLET_SIGN: 2, BULLET_TYPEFACE: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2, 0x4000: 2,
    0x100: 2, 0x400: 2, 0x8000: 2, TAB_STOPS: 2, 0x10000: 2, 0xE0000: 2, 0x200000: 2,
}  # fmt: skip
CHARACTERS = {STYLE: 2, TYPEFACE: 2, 0x200000: 2, 0x400000: 2, SYMBOL_TYPEFACE: 2, 0x20000: 2, 0x40000: 4, POSITION: 2}
# What PowerPoint 2000 added, of paragraphs, characters and languages.
ADDITIONS = ({0x800000: 2, HAS_NUMBER: 2, SCHEME: 4}, {0x100000: 4}, {1: 2, 2: 2, 4: 2, 0x40: 2, 0x20: 4})
SCHEMES = (
    "alphaLcPeriod", "alphaUcPeriod", "arabicParenR", "arabicPeriod", "romanLcParenBoth", "romanLcParenR",
    "romanLcPeriod", "romanUcPeriod", "alphaLcParenBoth", "alphaLcParenR", "alphaUcParenBoth", "alphaUcParenR",
    "arabicParenBoth", "arabicPlain", "romanUcParenBoth", "romanUcParenR",
)  # fmt: skip
PARAGRAPH_END = re.compile(b"\r\0")
# Values by their bits. The mask is under 0.
Format = dict[int, int]
# The formats of paragraphs and of characters, by the kind of text and the level.
MasterStyles = dict[tuple[int, int], tuple[Format, Format]]


class Context(NamedTuple):
    """What the deck and a slide's master say about its texts."""

    links: dict[int, str]
    fonts: dict[int, Font]
    master: MasterStyles


class Cursor:
    def __init__(self, data: memoryview) -> None:
        self._data, self.at = data, 0

    def number(self, size: int) -> int:
        self.at += size
        if self.at > len(self._data):
            raise EOFError
        return int.from_bytes(self._data[self.at - size : self.at], "little")

    def format(self, sizes: dict[int, int]) -> Format:
        found = {0: (mask := self.number(4))}
        for bits, size in sizes.items() if mask else ():
            if mask & bits:
                found[bits] = self.number(size)
                self.at += 4 * found[bits] if sizes is PARAGRAPH and bits == TAB_STOPS else 0
        return found


@dataclass
class Text:
    kind: int
    # In UTF-16, whose units all positions count.
    characters: bytearray = field(default_factory=bytearray)
    styles: memoryview = field(default_factory=lambda: memoryview(b""))
    # The start, the end and the id of each link.
    links: list[tuple[int, int, int]] = field(default_factory=list)

    def parts(self, context: Context, additions: Node | None = None) -> Iterator[Part]:
        length = len(self.characters) // 2
        paragraphs, runs = self._formats(length)
        ends = {found.end() // 2 for found in PARAGRAPH_END.finditer(self.characters) if not found.start() % 2}
        cuts = {0, length, *ends, *(start for start, _ in runs), *(at for link in self.links for at in link[:2])}
        numberings, counter, line = _numberings(additions), Counter(), Line()
        links = sorted([(0, 0, 0), *self.links])
        for start, end in pairwise(sorted(cut for cut in cuts if cut <= length)):
            run = runs[bisect_right(runs, start, key=lambda each: each[0]) - 1][1]
            _, stop, link = links[bisect_right(links, start, key=lambda each: each[0]) - 1]
            url = context.links.get(link) if start < stop else None
            text = self.characters[2 * start : 2 * end].decode("utf-16-le", "replace").replace("\0", "").rstrip("\r")
            _, level, own = paragraphs[bisect_right(paragraphs, start, key=lambda each: each[0]) - 1]
            look, inherited = self._inherited(level, context.master)
            position, switches = run.get(POSITION, 0), _overlaid(inherited, run, STYLE)[STYLE]
            font = context.fonts.get(run.get(TYPEFACE, -1), PLAIN).shifted(position - 2 * (position & 0x8000))
            font = font.switched(STRONG, switches & BOLD).switched(EMPHASIS, switches & ITALIC)
            line.add(
                with_private_signs(text, context.fonts.get(run.get(SYMBOL_TYPEFACE, -1), PLAIN).symbols), font, url
            )
            if end in ends or end == length:
                if line.text_from(0).strip():
                    sign = _bullet(_overlaid(look, own, BULLET_FLAGS), context)
                    numbering = numberings.get(run.get(STYLE, 0) >> 10 & 0xF) if sign else None
                    label = (
                        counter.numbered(level + 1, *numbering) if numbering else counter.unnumbered(level + 1, sign)
                    )
                    yield paragraph(line.content(), label=label)
                line = Line()

    def _inherited(self, level: int, master: MasterStyles) -> tuple[Format, Format]:
        """The later kinds of text are variants of the body."""
        look, font = master.get((self.kind, level), ({}, {}))
        if self.kind <= CENTRED_BODY + 1:
            return look, font
        base_look, base_font = master.get((BODY, level), ({}, {}))
        return _overlaid(base_look, look, BULLET_FLAGS), _overlaid(base_font, font, STYLE)

    def _formats(self, length: int) -> tuple[list[tuple[int, int, Format]], list[tuple[int, Format]]]:
        """Where each run of paragraphs starts, with its level, and where each run of characters does."""
        paragraphs: list[tuple[int, int, Format]] = [(0, 0, {})]
        runs: list[tuple[int, Format]] = [(0, {})]
        cursor, start = Cursor(self.styles), 0
        with suppress(EOFError):
            while start <= length:
                count = cursor.number(4)
                paragraphs.append((start, min(cursor.number(2), 8), cursor.format(PARAGRAPH)))
                start += count
            start = 0
            while start <= length:
                count = cursor.number(4)
                runs.append((start, cursor.format(CHARACTERS)))
                start += count
        return paragraphs, runs


def texts_in(records: Iterable[Node]) -> list[Text]:
    """A text is a header, and the records up to the next."""
    found: list[Text] = []
    link = 0
    for record in records:
        if record.type == Type.TEXT_HEADER:
            found.append(Text(record.number()))
        elif found:
            text = found[-1]
            if record.type == Type.TEXT_CHARS:
                text.characters += record.body
            elif record.type == Type.TEXT_BYTES:
                text.characters += str(record.body, "latin-1").encode("utf-16-le")
            elif record.type == Type.TEXT_STYLES:
                text.styles = record.body
            elif record.type == Type.ACTION:
                link = next((atom.number(4) for atom in record.children()), 0)
            elif record.type == Type.ACTION_RANGE:
                text.links.append((record.number(), record.number(4), link))
            elif record.type in FIELDS and text.characters[(at := 2 * record.number()) : at + 2] == b"*\0":
                text.characters[at] = 0
    return found


def master_styles(master: Node) -> MasterStyles:
    found: MasterStyles = {}
    for styles in master.all(Type.MASTER_TEXT_STYLES):
        cursor, kind = Cursor(styles.body), styles.instance
        with suppress(EOFError):
            for index in range(min(cursor.number(2), 5)):
                level = cursor.number(2) if kind >= CENTRED_BODY else index
                look, font = found.get((kind, level - 1), ({}, {}))
                look = _overlaid(look, cursor.format(PARAGRAPH), BULLET_FLAGS)
                found[kind, level] = look, _overlaid(font, cursor.format(CHARACTERS), STYLE)
    return found


def _overlaid(base: Format, own: Format, flags: int) -> Format:
    """Of the value that holds `flags`, only the bits that the mask names count."""
    mask = own.get(0, 0)
    return base | own | {0: base.get(0, 0) | mask, flags: base.get(flags, 0) & ~mask | own.get(flags, 0) & mask}


def _bullet(look: Format, context: Context) -> str:
    font = context.fonts.get(look.get(BULLET_TYPEFACE, -1), PLAIN)
    return bullet(font.shown(chr(look.get(BULLET_SIGN, 0)))) if look[BULLET_FLAGS] & 1 else ""


def _numberings(additions: Node | None) -> dict[int, tuple[str, int]]:
    """The scheme and first number of each numbered list, by the index that its runs have."""
    found = {}
    with suppress(EOFError):
        cursor = Cursor(additions.body if additions else memoryview(b""))
        for index in range(16):
            look, *_ = [cursor.format(sizes) for sizes in ADDITIONS]
            if look.get(HAS_NUMBER):
                start, scheme = divmod(look.get(SCHEME, 0x10003), 0x10000)
                found[index] = SCHEMES[scheme if scheme < len(SCHEMES) else 3], start
    return found
