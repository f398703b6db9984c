"""How a sheet becomes blocks: its name, one table of its rows, then what lies around them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mediacrawl_extractors.blocks import Cell, Element, Part, Run, Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.arrangement import arranged
from mediacrawl_extractors.formats.office.tables import is_header
from mediacrawl_extractors.model import Document

# A longer run of columns that are empty in every row is shortened, so that a stray far cell cannot multiply the text.
MAX_GAP = 256
# How many empty cells the rows with such a run may add to one sheet.
MAX_PADDING = 20_000_000
# A title and a few lines may stand over the names of the columns.
HEADER_DEPTH = 6
# These would pass for the end of a cell or a row.
SEPARATORS = re.compile("[\t\n\r\x0b\x0c\x85]+")
# Fonts, colours, sizes, alignment and page numbers in a printed header. "&&" is an ampersand.
HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|(.))')
# What is left around the page numbers that new sheets have.
PAGE_LABEL = re.compile(r"(?:\W|page|seite|p[aá]gina|strona|страница|of|von|sur|de|di|van|из)*+", re.IGNORECASE)
# The texts of a row's cells, by column. Rows and columns count from 0.
Cells = dict[int, str]


class Merge(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


@dataclass
class Sheet:
    merges: list[Merge] = field(default_factory=list)
    # The codes of its printed headers and footers.
    margins: list[str] = field(default_factory=list)
    drawings: list[Part] = field(default_factory=list)
    # Each after the name of its cell.
    comments: list[tuple[str, str]] = field(default_factory=list)
    _numbers: list[int] = field(default_factory=list)
    # A row is kept as a line with tabs, which is small, unless it has a long gap.
    _rows: list[str | Cells] = field(default_factory=list)
    _links: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def add_row(self, number: int, cells: Cells) -> None:
        if not cells:
            return
        width = max(cells) + 1
        if width > len(cells) + MAX_GAP:
            row: str | Cells = {column: text for column, text in cells.items() if text}
        else:
            row = "\t".join([cells.get(column, "") for column in range(width)]).rstrip()
        if row:
            self._numbers.append(number)
            self._rows.append(row)

    def add_link(self, row: int, column: int, target: str) -> None:
        if target:
            self._links[row].setdefault(column, target)

    def write(self, draft: Draft, number: int, name: str) -> None:
        with draft.segment("sheet", number=number, name=name):
            draft.add(Element("heading", name, level=1), self.table(draft))
            draft.add(*(Element("running", line) for line in margin_lines(self.margins)))
            draft.add(*arranged(self.drawings, draft))
            draft.add(*(Element("note", f"{cell}: {text}") for cell, text in self.comments))
        # Those of empty cells.
        for targets in self._links.values():
            for target in targets.values():
                draft.link(target)

    def table(self, draft: Draft) -> Table:
        merges: defaultdict[int, dict[int, Merge]] = defaultdict(dict)
        for merge in self.merges:
            merges[merge.top][merge.left] = merge

        def rows() -> Iterator[list[Cell] | str]:
            for number, line in zip(self._numbers, self._lines(draft), strict=True):
                is_plain = (number not in merges and number not in self._links) or "\t" * (MAX_GAP + 1) in line
                yield line if is_plain else self._cells(line, number, merges.get(number, {}))

        return Table(rows() if merges or self._links else self._lines(draft), header_rows=self._header_rows(merges))

    def _cells(self, line: str, number: int, merges: dict[int, Merge]) -> list[Cell]:
        cells, links = [], self._links.get(number, {})
        texts = line.split("\t")
        for column, text in enumerate(texts):
            if text:
                rows = columns = 1
                # Excel shows nothing of what a merged cell covers, but keeps it.
                if (merge := merges.get(column)) and not any(texts[column + 1 : merge.right + 1]):
                    rows = bisect_right(self._numbers, merge.bottom) - bisect_left(self._numbers, number)
                    columns = merge.right - column + 1
                url = links.pop(column, None)
                cells.append(Cell([Run(text, url)] if url else text, rows, columns, column))
        return cells

    def _lines(self, draft: Draft) -> Iterator[str]:
        sparse = [row for row in self._rows if isinstance(row, dict)]
        width = max((row.count("\t") + 1 for row in self._rows if isinstance(row, str)), default=0) if sparse else 0
        places, last, removed = {}, width - 1, 0
        for column in sorted({column for row in sparse for column in row}):
            removed += max(column - last - 1 - MAX_GAP, 0)
            places[column], last = column - removed, max(column, last)
        room = MAX_PADDING
        for row in self._rows:
            if isinstance(row, dict):
                moved = {places[column]: text for column, text in row.items()}
                if (room := room - max(moved)) < 0:
                    draft.missing("too_large", "a sheet has too many empty cells between others to keep its columns")
                    row = "\t".join(moved.values())
                else:
                    row = "\t".join([moved.get(column, "") for column in range(max(moved) + 1)])
            yield row

    def _header_rows(self, merges: dict[int, dict[int, Merge]]) -> int:
        """Up to the first row that is about as full as those under it, if that reads as names."""
        rows = [row.split("\t") if isinstance(row, str) else list(row.values()) for row in self._rows[:30]]
        filled = [[text for text in row if text] for row in rows]
        width = max(map(len, filled), default=0)
        for index, texts in enumerate(filled[: min(HEADER_DEPTH, len(filled) - 1)]):
            if 2 * len(texts) > width:
                spans = merges.get(self._numbers[index], {}).values()
                has_tiers = any(each.right > each.left for each in spans) and is_header(filled[index + 1])
                return index + 1 + (has_tiers and index + 2 < len(filled)) if is_header(texts) else 0
        return 0


@dataclass
class Grid:
    """Cells that may come in any order."""

    rows: defaultdict[int, Cells] = field(default_factory=lambda: defaultdict(dict))

    def empty_into(self, sheet: Sheet) -> None:
        for number in sorted(self.rows):
            sheet.add_row(number, self.rows.pop(number))


def list_sheets(draft: Draft, names_and_states: Iterable[tuple[str | None, str]]) -> None:
    sheets = [{"name": name, "state": state} for name, state in names_and_states]
    draft.record.document = Document(pages=len(sheets))
    draft.record.raw["sheets"] = sheets


def one_line(text: str) -> str:
    return text if text.isprintable() else SEPARATORS.sub(" ", text)


def margin_lines(coded: Iterable[str]) -> list[str]:
    """The words of the printed headers and footers, each once."""
    kept = {"&": "&", "L": " ", "C": " ", "R": " "}
    texts = (" ".join(HEADER_CODE.sub(lambda code: kept.get(code[1], ""), each).split()) for each in coded)
    return [text for text in dict.fromkeys(texts) if not PAGE_LABEL.fullmatch(text)]


def cell_name(row: int, column: int) -> str:
    """Row 0 and column 26 are AA1."""
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"
