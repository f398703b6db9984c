"""How a sheet becomes blocks: its name, its tables, then what lies around them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice

from mediacrawl_extractors.blocks import Cell, Element, Inline, Part, Run, Table, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.arrangement import arranged
from mediacrawl_extractors.formats.office.excel.conditions import Effect, Rule, formatted_row, in_force
from mediacrawl_extractors.formats.office.excel.heads import TopRow, tables_in
from mediacrawl_extractors.formats.office.excel.number_formats import Hidden
from mediacrawl_extractors.formats.office.excel.rows import (
    MAX_GAP,
    Cells,
    Merge,
    empty_columns,
    lines_of,
    packed,
    unpacked,
)
from mediacrawl_extractors.formats.office.excel.styles import Rich, one_line
from mediacrawl_extractors.formats.office.inline import linked, runs_of, simplest
from mediacrawl_extractors.formats.office.pictures import is_icon
from mediacrawl_extractors.formats.office.tables import check_signs
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.text.symbol_fonts import UNKNOWN_SIGN

# Fonts, colours, sizes, alignment and page numbers in a printed header. "&&" is an ampersand.
HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|(.))')
# What is left around the page numbers that new sheets have.
PAGE_LABEL = re.compile(r"(?:\W|page|seite|p[aá]gina|strona|страница|of|von|sur|de|di|van|из)*+", re.IGNORECASE)
MAX_RULES, MAX_MERGED_CELLS = 2000, 10_000_000
# The row and column that a shape lies on. One in a group states none.
Position = tuple[int, int] | None


@dataclass
class Sheet:
    merges: list[Merge] = field(default_factory=list)
    # The codes of its printed headers and footers.
    margins: list[str] = field(default_factory=list)
    drawings: list[Part] = field(default_factory=list)
    # Each after the name of its cell.
    comments: list[tuple[str, str]] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    # By the number of its shape, the id of the relationship to each form control.
    control_parts: dict[str, str] = field(default_factory=dict)
    _rules: list[Rule] = field(default_factory=list)
    _controls: list[tuple[int, int, str]] = field(default_factory=list)
    _choices: list[tuple[Position, Position]] = field(default_factory=list)
    _icons: list[tuple[int, int, Element]] = field(default_factory=list)
    _hidden_values: list[str] = field(default_factory=list)
    _numbers: list[int] = field(default_factory=list)
    _rows: list[str | Cells] = field(default_factory=list)
    _links: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    _rich: defaultdict[int, dict[int, Inline]] = field(default_factory=lambda: defaultdict(dict))

    def set_rules(self, rules: Iterable[Rule], draft: Draft) -> None:
        """Its conditional formats, which hold for the rows that are added later."""
        rules = list(islice((rule for rule in rules if rule.is_last or rule.effect != Effect()), MAX_RULES + 1))
        self._rules = in_force(rules)
        if self._rules and len(rules) > MAX_RULES:
            self._rules = []
            draft.missing("too_large", f"a sheet has over {MAX_RULES:,} conditional formats, which are not applied")

    def add_row(self, number: int, cells: Cells) -> None:
        if self._rules:
            cells = formatted_row(self._rules, number, cells)
        if set(map(type, cells.values())) - {str}:
            cells = {column: self._plain(number, column, text) for column, text in cells.items()}
        self.add_packed(number, packed(cells))

    def add_packed(self, number: int, row: str | Cells) -> None:
        """For a row of plain texts, to which no conditional format applies."""
        if row:
            self._numbers.append(number)
            self._rows.append(row)

    def add_drawings(self, cell: Position, parts: Sequence[Part]) -> None:
        self.drawings += parts
        if cell:
            self._icons += ((*cell, part) for part in parts if isinstance(part, Element) and is_icon(part))

    def add_control(self, cell: Position, text: str) -> None:
        if cell:
            self._controls.append((*cell, text))
        else:
            self.drawings.append(Element("paragraph", text))

    def add_choice(self, cell: Position, entry: Position) -> None:
        """For a drop-down list, which shows the cell `entry`. That is None if it is not known to be on this sheet."""
        self._choices.append((cell, entry))

    def text_at(self, row: int, column: int) -> str:
        return self._cells_in(row).get(column, "")

    def add_link(self, row: int, column: int, target: str) -> None:
        if target:
            self._links[row].setdefault(column, target)

    def write(self, draft: Draft, number: int, name: str) -> None:
        for cell, entry in self._choices:
            self.add_control(cell, self.text_at(*entry) if entry else UNKNOWN_SIGN)
            if not entry:
                draft.missing("unsupported", "a drop-down list shows an entry from another sheet or a named range")
        self._hide_covered()
        self._place_overlays()
        self._note_hidden(draft, number)
        check_signs([row if isinstance(row, str) else "\t".join(row.values()) for row in self._rows], draft)
        with draft.segment("sheet", number=number, name=name):
            draft.add(Element("heading", name, level=1), *self.tables(draft))
            draft.add(*(Element("running", line) for line in margin_lines(self.margins)))
            draft.add(*arranged(self.drawings, draft))
            draft.add(*(Element("note", f"{cell}: {text}") for cell, text in self.comments))
        # Those of empty cells.
        for targets in self._links.values():
            for target in targets.values():
                draft.link(target)

    def tables(self, draft: Draft) -> Iterator[Table]:
        merges: defaultdict[int, dict[int, Merge]] = defaultdict(dict)
        for merge in self.merges:
            merges[merge.top][merge.left] = merge
        marked = {*merges, *self._links, *self._rich}

        def row_at(at: int) -> TopRow:
            number, texts = self._numbers[at], unpacked(self._rows[at])
            spanning = [each.left for each in merges.get(number, {}).values() if each.right > each.left]
            contents = (self._rich.get(number, {}).get(column, "") for column in texts)
            return TopRow(number, texts, spanning, number in self._rich and all(map(_is_bold, contents)))

        def rows(numbers: list[int], body: list[str | Cells]) -> Iterator[list[Cell] | str]:
            indent = empty_columns(body)
            for number, line in zip(numbers, lines_of(body, indent, draft), strict=True):
                if number not in marked or "\t" * (MAX_GAP + 1) in line:
                    yield line
                else:
                    yield self._cells(line, number, indent, merges.get(number, {}))

        for titles, body, header_rows in tables_in(self._numbers, row_at):
            caption: list[str | Run] = []
            for row in map(row_at, titles):
                for index, (column, text) in enumerate(row.texts.items()):
                    caption += " " if index else "\n", *runs_of(self._content(row.number, column, text))
            own = slice(body.start, body.stop)
            yield Table(rows(self._numbers[own], self._rows[own]), header_rows=header_rows, caption=simplest(caption))

    def _hide_covered(self) -> None:
        """Excel shows only the first cell of a merged area, but keeps the others. Scripts repeat the value in them."""
        budget = MAX_MERGED_CELLS
        for top, bottom, left, right in self.merges:
            places = range(bisect_left(self._numbers, top), bisect_right(self._numbers, bottom))
            for at in places if budget > 0 and (shown := self.text_at(top, left)) else ():
                number, cells = self._numbers[at], unpacked(self._rows[at])
                budget -= len(cells) + 1
                covered = [column for column in cells if left <= column <= right and (number, column) != (top, left)]
                for column in covered:
                    if (text := cells.pop(column)) != shown:
                        self._hidden_values.append(f"{cell_name(number, column)}: {text}")
                if covered:
                    self._rows[at] = packed(cells)
        if self.merges:
            self._numbers, self._rows = list(compress(self._numbers, self._rows)), list(filter(None, self._rows))

    def _plain(self, row: int, column: int, text: str) -> str:
        """Sets aside what the row's line cannot hold."""
        if isinstance(text, Hidden):
            self._hidden_values.append(f"{cell_name(row, column)}: {text}")
            return ""
        if isinstance(text, Rich) and not isinstance(text.content, str):
            self._rich[row][column] = text.content
        return text

    def _place_overlays(self) -> None:
        """A control joins the cell that it lies on. So does an icon, if it is all that a cell of a filled row shows."""
        for row, column, text in self._controls:
            self._place(row, column, one_line(text))
        for row, column, icon in self._icons:
            if (cells := self._cells_in(row)) and column not in cells:
                self._place(row, column, one_line(plain(icon.content)) or UNKNOWN_SIGN)
                icon.content = ""

    def _cells_in(self, row: int) -> Cells:
        at = bisect_left(self._numbers, row)
        return unpacked(self._rows[at]) if self._numbers[at : at + 1] == [row] else {}

    def _place(self, row: int, column: int, text: str) -> None:
        if not text.strip():
            return
        at, cells = bisect_left(self._numbers, row), self._cells_in(row)
        if content := self._rich.get(row, {}).get(column):
            self._rich[row][column] = [*runs_of(content), " ", text]
        end = at + bool(cells)
        cells[column] = f"{cells.get(column, '')} {text}".strip()
        self._numbers[at:end], self._rows[at:end] = [row], [packed(cells)]

    def _note_hidden(self, draft: Draft, number: int) -> None:
        for value in self._hidden_values:
            draft.hide(value)
        listing = draft.record.raw["sheets"][number - 1]
        if rows := _spans(self.hidden_rows):
            listing["hidden_rows"] = [f"{span.start + 1}:{span.stop}" for span in rows]
        if columns := _spans(self.hidden_columns):
            listing["hidden_columns"] = [f"{column_name(span.start)}:{column_name(span.stop - 1)}" for span in columns]

    def _content(self, row: int, column: int, text: str) -> Inline:
        return linked(self._rich.get(row, {}).get(column, text), self._links.get(row, {}).pop(column, None))

    def _cells(self, line: str, number: int, indent: int, merges: dict[int, Merge]) -> list[Cell]:
        cells, texts = [], line.split("\t")
        for column, text in enumerate(texts):
            if text:
                rows = columns = 1
                # A control may lie on what a merged cell covers.
                if (merge := merges.get(column + indent)) and not any(texts[column + 1 : merge.right - indent + 1]):
                    rows = bisect_right(self._numbers, merge.bottom) - bisect_left(self._numbers, number)
                    columns = merge.right - merge.left + 1
                cells.append(Cell(self._content(number, column + indent, text), rows, columns, column))
        return cells


@dataclass
class Grid:
    """Cells that may come in any order."""

    rows: defaultdict[int, Cells] = field(default_factory=lambda: defaultdict(dict))

    def empty_into(self, sheet: Sheet) -> None:
        for number in sorted(self.rows):
            sheet.add_row(number, self.rows.pop(number))


def list_sheets(draft: Draft, names_and_states: Iterable[tuple[str | None, str]]) -> None:
    """Each sheet is listed before it is written."""
    sheets = draft.record.raw.setdefault("sheets", [])
    sheets += ({"name": name, "state": state} for name, state in names_and_states)
    draft.record.document = Document(pages=len(sheets))


def margin_lines(coded: Iterable[str]) -> list[str]:
    """The words of the printed headers and footers, each once."""
    kept = {"&": "&", "L": " ", "C": " ", "R": " "}
    texts = (" ".join(HEADER_CODE.sub(lambda code: kept.get(code[1], ""), each).split()) for each in coded)
    return [text for text in dict.fromkeys(texts) if not PAGE_LABEL.fullmatch(text)]


def cell_under(left: float, top: float, bottom: float) -> tuple[int, int]:
    """The row and column that a control or an icon belongs to. People drop them a little outside their cell."""
    return max(int((top + bottom) / 2), 0), max(int(left + 0.2), 0)


def cell_name(row: int, column: int) -> str:
    """Row 0 and column 26 are AA1."""
    return f"{column_name(column)}{row + 1}"


def column_name(column: int) -> str:
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return letters


def _is_bold(content: Inline) -> bool:
    return any(isinstance(run, Run) and run.is_strong for run in runs_of(content))


def _spans(ranges: list[range]) -> list[range]:
    """Neighbours become one."""
    joined: list[range] = []
    for each in filter(None, ranges):
        start = joined.pop().start if joined and joined[-1].stop == each.start else each.start
        joined.append(range(start, each.stop))
    return joined
