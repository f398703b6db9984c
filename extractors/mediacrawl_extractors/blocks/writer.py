"""Makes a record's `text` and `blocks` from the parts that a reader adds."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from mediacrawl_extractors.blocks import Cell, Element, Inline, Table
from mediacrawl_extractors.blocks.cells import STACKED_NUMBER, with_numbers_parted
from mediacrawl_extractors.blocks.marks import marked_text
from mediacrawl_extractors.model.blocks import PARAGRAPH, Block, BlockKind, Mark
from mediacrawl_extractors.text.normalize import clean_line, clean_text

GAP = "\n\n"
# A longer run of empty cells is shortened, so that a stray far column cannot multiply the text.
MAX_EMPTY_CELLS = 256
MAX_SPANNED_COLUMNS = 1000
# Deeper headings and lists are given at this level.
MAX_LEVEL = 12


class Writer:
    """`number_link` lists a URL with its text, and returns its index among the links."""

    def __init__(self, number_link: Callable[[str, str], int | None]) -> None:
        self._number_link = number_link
        self._pieces: list[str] = []
        self.length = 0
        self.blocks: list[Block] = []
        # Given to each block that is added.
        self.page: int | None = None
        self.time: float | None = None
        self._boundary = 0

    def enter(self, page: int | None, time: float | None) -> None:
        """A segment starts or ends here."""
        self.page, self.time, self._boundary = page, time, self.length

    def text(self) -> str:
        return "".join(self._pieces)

    def add_plain(self, text: str) -> None:
        """Keeps the text as it is. Empty lines part its paragraphs."""
        if text := clean_text(text).rstrip().lstrip("\n"):
            start = self._append(text)
            for found in PARAGRAPH.finditer(text):
                self._list(Block("paragraph", start + found.start(), start + found.end()))

    def add_element(self, element: Element) -> Block | None:
        text, marks = self._inline(element.content, keeps_indent=element.kind == "code")
        marker = clean_line(element.marker) if element.marker else None
        if not text and not (element.kind == "figure" and (element.picture or element.alt)):
            return None
        if element.kind == "heading":
            text = _on_one_line(text)
            # A heading is bold or italic as a whole only because it is a heading.
            marks = [it for it in marks if it.kind not in ("strong", "emphasis") or it.end - it.start < len(text)]
        label = f"{marker} " if marker else ""
        follows_item = self.length > self._boundary and element.kind == self.blocks[-1].kind == "item"
        start = self._append(label + text, "\n" if follows_item else GAP) + len(label) if text else self.length
        block = _block(element, element.kind, start, start + len(text), marks)
        block.marker = marker
        if element.language or element.latex or element.alt:
            block.alt = clean_line(element.alt)
            block.language, block.latex = clean_line(element.language), clean_line(element.latex)
        if element.kind in ("heading", "item"):
            block.level = block.level or 1
        return self._list(block)

    def add_table(self, table: Table) -> None:
        """Rows without any text are left out."""
        lines: list[str] = []
        marks: list[Mark] = []
        merges: list[list[int]] = []
        # For each column that a cell from above covers: that cell's merge, and the last row that it covers.
        covered: dict[int, tuple[list[int], int]] = {}
        length = header_rows = 0
        for number, row in enumerate(table.rows):
            above = {}
            if covered:
                covered = {column: held for column, held in covered.items() if held[1] >= number}
                above = {id(merge): merge for merge, _ in covered.values()}
            if isinstance(row, str):
                line = clean_text(row).replace("\n", " ").rstrip()
            else:
                line = self._row(row, number, len(lines), length, covered, marks, merges)
            if line:
                for merge in above.values():
                    merge[2] = len(lines) - merge[0] + 1
                lines.append(line)
                length += len(line) + 1
                header_rows += number < table.header_rows
        self.add_element(Element("caption", table.caption, level=table.level, region=table.region))
        if lines:
            start = self._append("\n".join(lines))
            block = self._list(_block(table, "table", start, self.length, marks))
            block.header_rows, block.merges = header_rows, [merge for merge in merges if merge[2:] != [1, 1]]

    def _row(
        self,
        row: Sequence[str | Cell],
        number: int,
        line_number: int,
        offset: int,
        covered: dict[int, tuple[list[int], int]],
        marks: list[Mark],
        merges: list[list[int]],
    ) -> str:
        """`offset` is that of its line in the table. Adds to `covered`, `marks` and `merges`."""
        texts: list[str] = []
        for column, cell in _placed(row, covered):
            text, own_marks = self._inline(cell.content)
            if "\n" in text:
                text = _parted(text, own_marks)
            merge = [line_number, column, 1, min(max(cell.columns, 1), MAX_SPANNED_COLUMNS)]
            if cell.rows > 1:
                covered.update(dict.fromkeys(range(column, column + merge[3]), (merge, number + cell.rows - 1)))
            if text:
                empty = min(column - len(texts), MAX_EMPTY_CELLS)
                texts += [""] * empty
                offset += max(empty, 0)
                if own_marks:
                    marks += _moved(own_marks, offset)
                merge[1] = len(texts)
                texts.append(_on_one_line(text))
                offset += len(text) + 1
                if cell.rows > 1 or cell.columns > 1:
                    merges.append(merge)
        return "\t".join(texts)

    def _inline(self, content: Inline, keeps_indent: bool = False) -> tuple[str, list[Mark]]:
        """Clean text, and its marks counted from its start."""
        if isinstance(content, str):
            text = clean_text(content).rstrip()
            return text.lstrip("\n" if keeps_indent else None), []
        return marked_text(content, self._number_link, keeps_indent)

    def _append(self, text: str, gap: str = GAP) -> int:
        """Returns where it starts."""
        if self._pieces:
            self._pieces.append(gap)
            self.length += len(gap)
        self._pieces.append(text)
        self.length += len(text)
        return self.length - len(text)

    def _list(self, block: Block) -> Block:
        block.page, block.time = self.page, self.time
        self.blocks.append(block)
        return block


def _block(part: Element | Table, kind: BlockKind, start: int, end: int, marks: list[Mark]) -> Block:
    level = part.level and min(max(part.level, 1), MAX_LEVEL)
    box = list(map(round, part.box)) if part.box else []
    marks = _moved(marks, start) if marks else marks
    return Block(kind, start, end, level or None, box=box, continues=part.continues, region=part.region, marks=marks)


def _on_one_line(text: str) -> str:
    """Tabs and line ends would pass for the end of a cell or a row."""
    return text.replace("\t", " ").replace("\n", " ")


def _parted(text: str, marks: list[Mark]) -> str:
    """Moves the marks past the semicolons that it adds."""
    places = [number.end() for number in STACKED_NUMBER.finditer(text)] if marks else []
    for mark in marks:
        mark.start, mark.end = mark.start + bisect_right(places, mark.start), mark.end + bisect_left(places, mark.end)
    return with_numbers_parted(text)


def _moved(marks: list[Mark], offset: int) -> list[Mark]:
    for mark in marks:
        mark.start, mark.end = mark.start + offset, mark.end + offset
    return marks


def _placed(row: Sequence[str | Cell], covered: dict[int, tuple[list[int], int]]) -> Iterator[tuple[int, Cell]]:
    column = 0
    for given in row:
        cell = Cell(given) if isinstance(given, str) else given
        if cell.column is not None:
            column = max(column, cell.column)
        while cell.column is None and column in covered:
            column += 1
        yield column, cell
        column += min(max(cell.columns, 1), MAX_SPANNED_COLUMNS)
