"""How well the layout of a document agrees with what is known of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from statistics import mean

from mediacrawl_extractors.blocks import plain
from mediacrawl_extractors.formats.pdf.layout import PageLayout, Paragraph, TableRegion, label, segment
from mediacrawl_extractors.formats.pdf.page.patterns import SECTION_NUMBER
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from scripts.pdf_layout.cases import Case, letters
from scripts.pdf_layout.truth import Cell, Truth

Pairs = Counter[tuple[str, str, bool]]


def neighbours(cells: Iterable[Cell]) -> Pairs:
    """Each cell with the next filled one to its right and below it: the measure of the ICDAR 2013 competition."""
    lines: defaultdict[tuple[int, bool, int], list[tuple[int, int, str]]] = defaultdict(list)
    for number, cell in enumerate(cells):
        if text := letters(cell.text):
            for row in range(cell.row, cell.row + cell.rows):
                lines[cell.table, True, row].append((cell.column, number, text))
            for column in range(cell.column, cell.column + cell.columns):
                lines[cell.table, False, column].append((cell.row, number, text))
    pairs = {(a[1:], b[1:], is_across) for (_, is_across, _), line in lines.items() for a, b in pairwise(sorted(line))}
    return Counter((a, b, is_across) for (_, a), (_, b), is_across in pairs if a != b)


def f1(wanted: Pairs, found: Pairs) -> float:
    return 2 * (wanted & found).total() / (wanted.total() + found.total())


@cache
def _title(text: str) -> str:
    number = SECTION_NUMBER.match(text)
    return letters(text[number.end() :] if number else text)


def kind_of(paragraph: Paragraph, truth: Truth, case: Case) -> str:
    if case.headings and len(paragraph.text) < 200 and _title(paragraph.text) in map(_title, case.headings):
        return "heading"
    (_, _, right, top), left, size = paragraph.box, paragraph.indent, paragraph.style.size
    for x in (left, left + size * 2, (left + right) / 2):
        if (area := truth.of(TextRun("", x, top - size, x + 4, top, paragraph.turns))) and area.kind:
            return area.kind
    return "paragraph" if case.source in ("annotators", "bookmarks", "repeats") else "unsure"


class Scores:
    def __init__(self) -> None:
        self.tables: dict[str, float] = {}
        # By kind of block: how many are right, wanted and found.
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, case: Case) -> None:
        layouts = [segment(page) for page in case.pages]
        tables = self._cells(layouts, case)
        paragraphs = [
            (paragraph, kind_of(paragraph, truth, case))
            for layout, truth in zip(layouts, map(Truth, case.areas), strict=True)
            for paragraph in layout.paragraphs
        ]
        label(layouts, [])
        if "table" in case.knows and any(pairs := (neighbours(case.cells), neighbours(tables))):
            self.tables[f"{case.name} {len(self.tables)}"] = f1(*pairs)
        for kind in case.knows - {"table"} - ({"running"} if case.source in ("bookmarks", "repeats") else set()):
            sure = [(paragraph.kind == kind, known == kind) for paragraph, known in paragraphs if known != "unsure"]
            wanted = len(case.headings) if case.headings and kind == "heading" else sum(is_so for _, is_so in sure)
            self._counts[kind].update(right=sum(map(all, sure)), wanted=wanted, found=sum(said for said, _ in sure))

    def _cells(self, layouts: list[PageLayout], case: Case) -> list[Cell]:
        """Leaves out tables where the labels are in doubt, as they are under tags that do not line up."""
        cells: list[Cell] = []
        for layout, areas in zip(layouts, case.areas, strict=True):
            for table in [region for region in layout.regions if isinstance(region, TableRegion)]:
                left, bottom, right, top = table.box
                kinds = [area.kind for area in areas if left <= area.box[0] < right and bottom <= area.box[1] < top]
                if not table.as_paragraphs and (case.source != "tags" or kinds.count("unsure") * 2 <= len(kinds)):
                    cells += [
                        Cell(plain(cell.content), number, cell.column or 0, cell.rows, cell.columns, False, id(table))
                        for number, row in enumerate(table.rows)
                        for cell in row
                    ]
        return cells

    def __str__(self) -> str:
        parts = [f"table {mean(self.tables.values()):.3f} ({len(self.tables)} files)"] if self.tables else []
        for kind, counts in sorted(self._counts.items()):
            score = 2 * counts["right"] / (counts["wanted"] + counts["found"] or 1)
            parts.append(
                f"{kind} {score:.3f} ({counts['right']} right of {counts['found']}, {counts['wanted']} wanted)"
            )
        return "\n    ".join(parts)
