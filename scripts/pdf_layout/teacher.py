"""Stands in for the models while documents are laid out, and keeps each question with its right answer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from mediacrawl_extractors.formats.forest import Array
from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.layout import PageLayout, Paragraph, label, segment
from mediacrawl_extractors.formats.pdf.layout.features import body_style
from mediacrawl_extractors.formats.pdf.layout.furniture import mark_repeats
from mediacrawl_extractors.formats.pdf.page.geometry import rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.formats.pdf.tables.grid import Grid
from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rows import TableRow
from scripts.pdf_layout.cases import Case
from scripts.pdf_layout.scoring import kind_of
from scripts.pdf_layout.truth import Area, Truth

OF_TABLES = ("cell", "table", "row", "header", "span")


class Lesson(NamedTuple):
    """The questions of one decision in one document."""

    document: str
    source: str
    names: list[str]
    # A column for each subject.
    values: Array
    answers: Array


class Teacher:
    def __init__(self, case: Case, learned: dict[str, models.Model]) -> None:
        """What is `learned` is left to its model, so that later decisions meet its mistakes."""
        self._case, self._learned = case, learned
        self._truths = {page.number: Truth(areas) for page, areas in zip(case.pages, case.areas, strict=True)}
        self._names: dict[str, list[str]] = {}
        self._asked: defaultdict[str, list[tuple[Array, Array]]] = defaultdict(list)

    def lessons(self, labels_too: bool) -> dict[str, Lesson]:
        with patch.object(models, "chances", self._chances):
            layouts = []
            for page in self._case.pages:
                self._truth = self._truths[page.number]
                layouts.append(segment(page))
            if labels_too:
                self._label(layouts)
        return {
            decision: Lesson(
                self._case.name,
                self._case.source,
                self._names[decision],
                np.concatenate([values for values, _ in asked], axis=1),
                np.concatenate([answers for _, answers in asked]).astype(float),
            )
            for decision, asked in self._asked.items()
        }

    def _label(self, layouts: list[PageLayout]) -> None:
        """As a whole, and then each page as if it were a file. There, what repeats shows what is a running head."""

        def copy(page: PageLayout) -> PageLayout:
            return replace(page, regions=[replace(it) for it in page.regions if not getattr(it, "as_paragraphs", None)])

        case, whole = self._case, [*map(copy, layouts)]
        if case.source in ("repeats", "bookmarks"):
            mark_repeats(whole, body_style(whole).size)
            for page in whole:
                areas = [
                    Area(rotated(it.box, -it.turns % 4), "running") for it in page.paragraphs if it.kind == "running"
                ]
                self._truths[page.number] = Truth(areas)
            layouts = [
                layout
                for layout, page in zip(layouts, whole, strict=True)
                if any(it.kind == "running" for it in page.paragraphs)
            ]
        label(whole, [])
        for page in layouts[::2] if len(whole) > 1 else ():
            label([copy(page)], [])

    def _chances(self, decision: str, subjects: Sequence[Any], features: models.Described) -> list[float]:
        if not subjects:
            return []
        if model := self._learned.get(decision):
            # A model errs less on what it has learned from than it will in use, so its doubts count as mistakes.
            return [chance**0.5 if decision == "cell" else chance for chance in model.chances(features)]
        answers = [self._answer(decision, subject) for subject in subjects]
        known = [at for at, answer in enumerate(answers) if answer is not None]
        if known and ("table" if decision in OF_TABLES else decision) in self._case.knows:
            described = features if isinstance(features, dict) else list(features)
            names = self._names[decision] = list(described if isinstance(described, dict) else described[0])
            values = models.matrix(names, described)[:, known]
            self._asked[decision].append((values, np.array([answers[at] for at in known])))
        return [float(decision == "header" if answer is None else answer) for answer in answers]

    def _answer(self, decision: str, subject: Any) -> bool | None:
        match decision:
            case "cell":
                return self._is_cell(subject)
            case "table":
                return self._is_table(subject)
            case "row":
                return self._starts_row(*subject)
            case "header":
                return self._is_header(subject)
            case "span":
                return self._spans(*subject)
        return self._is_kind(decision, *subject[:2])

    def _is_kind(self, kind: str, page: PageLayout, paragraph: Paragraph) -> bool | None:
        known = kind_of(paragraph, self._truths[page.number], self._case)
        # Tags and bookmarks seldom call a title a heading, though a reader does.
        is_title = page.number == 1 and paragraph.style.size == max(it.style.size for it in page.paragraphs)
        is_doubtful = is_title and kind == "heading" != known and self._case.source in ("tags", "bookmarks")
        return None if known == "unsure" or is_doubtful else known == kind

    def _is_cell(self, run: TextRun) -> bool | None:
        area = self._truth.of(run)
        return None if area and area.kind == "unsure" else bool(area and area.kind == "table")

    def _is_table(self, grid: Grid) -> bool | None:
        votes = Counter(self._is_cell(cell.runs[0]) for cell in grid.cells)
        answer, count = votes.most_common(1)[0]
        return answer if count > len(grid.cells) * 0.7 else None

    def _starts_row(self, lines: list[PhraseLine], at: int) -> bool | None:
        *earlier, own = (
            [self._truth.cell_of(phrase.runs[0]) for phrase in line] for line in lines[max(at - 3, 0) : at + 1]
        )
        rows = [[(cell.table, cell.row) for cell in line if cell] for line in (own, chain(*earlier))]
        return max(rows[0]) > max(rows[1]) if all(own) and all(earlier[-1]) else None

    def _is_header(self, rows: list[TableRow]) -> bool | None:
        """Of the last row, where those above it are. Real files seldom say so, but their merged cells show it."""
        cell = self._truth.cell_of(rows[-1].lines[0][-1].runs[0])
        if not cell or (len(rows) > 1 and self._is_header(rows[:-1]) is False):
            return None
        if cell.is_header or self._case.source in ("browser", "tex"):
            return cell.is_header
        above = [it for it in self._case.cells if it.table == cell.table and it.row < cell.row]
        first = min((it.row for it in above), default=0)
        if any(it.row == first and it.row + it.rows > cell.row for it in above):
            return True
        return None if not above or any(it.columns > 1 and it.row == cell.row - 1 for it in above) else False

    def _spans(self, phrase: Phrase, columns: list[tuple[float, float]]) -> bool | None:
        if not (cell := self._truth.cell_of(phrase.runs[0])):
            return None
        found = [self._truth.column_at(cell, *extent) for extent in columns]
        return found == list(range(cell.column, cell.column + cell.columns))
