"""Builds paragraphs and tables from a stream of text and marks, which is how .doc and .rtf hold them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.formats.office.word import SYMBOL_FONT, Block, Field, link_target

MAX_NESTING = 64
SYMBOL_CODE = re.compile(r'\s*SYMBOL\s+(\d{1,3})\s+\\f\s+"?Symbol')


@dataclass
class Table:
    rows: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)

    def end_cell(self) -> None:
        self.cells.append(" ".join(self.paragraphs).replace("\n ", "\n").replace(" \n", "\n").strip("\n"))
        self.paragraphs = []

    def end_row(self) -> None:
        if self.paragraphs:
            self.end_cell()
        if row := "\t".join(self.cells).rstrip():
            self.rows.append(row)
        self.cells = []


class Flow:
    """One story, such as the body or a footnote. A `depth` is the number of tables around a paragraph."""

    def __init__(self, link: Callable[[str, str], object]) -> None:
        self._link = link
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._floating: list[str] = []
        self._tables: list[Table] = []
        self._fields: list[Field] = []

    @property
    def in_field_code(self) -> bool:
        return any(each.result is None for each in self._fields)

    @property
    def has_text(self) -> bool:
        """Whether the unfinished paragraph has any."""
        return bool(self._pieces)

    def add(self, text: str) -> None:
        if self._fields:
            innermost = self._fields[-1]
            (innermost.code if innermost.result is None else innermost.result).append(text)
            if self.in_field_code:
                return
        self._pieces.append(text)

    def add_floating(self, text: str) -> None:
        """For a text box, which follows the paragraph that it is anchored in."""
        self._floating.append(text)

    def begin_field(self) -> None:
        if len(self._fields) == MAX_NESTING:
            raise TooLarge(f"its fields are nested more than {MAX_NESTING} deep")
        self._fields.append(Field())

    def begin_result(self) -> None:
        if self._fields:
            self._fields[-1].result = []

    def set_value(self, value: str) -> None:
        if self._fields:
            self._fields[-1].value = value

    def end_field(self) -> None:
        if not self._fields:
            return
        ended = self._fields.pop()
        code, result = "".join(ended.code), "".join(ended.result or ())
        if target := link_target(code):
            self._link(target, result)
        elif not result and ended.value:
            self.add(ended.value)
        elif not result and (symbol := SYMBOL_CODE.match(code)):
            self.add(SYMBOL_FONT.get(chr(int(symbol[1])), ""))

    def end_paragraph(self, depth: int = 0, is_heading: bool = False, label: str = "") -> None:
        self._set_depth(depth)
        text = "".join(self._pieces).rstrip()
        blocks = [Block(f"{label} {text}" if label and text else text, is_heading), *map(Block, self._floating)]
        self._pieces, self._floating = [], []
        for block in blocks:
            if block.text and self._tables:
                self._tables[-1].paragraphs.append(block.text.replace("\n", " ").replace("\t", " "))
            elif block.text:
                self._blocks.append(block)

    def end_cell(self, depth: int, label: str = "") -> None:
        self.end_paragraph(max(depth, 1), label=label)
        self._tables[-1].end_cell()

    def end_row(self, depth: int) -> None:
        self.end_paragraph(max(depth, 1))
        self._tables[-1].end_row()

    def blocks(self) -> list[Block]:
        self.end_paragraph()
        return self._blocks

    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks()).strip("\n ")

    def _set_depth(self, depth: int) -> None:
        while len(self._tables) < min(depth, MAX_NESTING):
            self._tables.append(Table())
        while len(self._tables) > max(depth, 0):
            table = self._tables.pop()
            table.end_row()
            text = "\n".join(table.rows)
            if text and self._tables:
                self._tables[-1].paragraphs.append(f"\n{text}\n")
            elif text:
                self._blocks.append(Block(text))
