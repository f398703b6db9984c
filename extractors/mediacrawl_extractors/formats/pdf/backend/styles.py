"""Which words are bold, italic or struck out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import compress
from operator import attrgetter

import numpy as np
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.fonts import face_of
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated
from mediacrawl_extractors.formats.pdf.page.patterns import MATH_FONT
from mediacrawl_extractors.formats.pdf.page.runs import EMPHASIS, STRONG, STRUCK, TextRun

# Where a rule strikes a run, and how thick it may be, in the run's height. The baseline is at 0.2.
STRIKE_HEIGHTS, THICKEST_STRIKE = (0.33, 0.68), 0.16
# A style that this share of a page with so many letters has is no emphasis.
USUAL_SHARE, USUAL_LETTERS = 0.9, 400
# Among more rules, the search for corners would take too long.
MAX_RULES = 2000
BOTTOM = attrgetter("bottom")


class Rows:
    """Finds the runs at a place."""

    def __init__(self, runs: Iterable[TextRun], turns: int) -> None:
        self.turns = turns
        self._runs = sorted([run for run in runs if run.turns == turns], key=BOTTOM)
        self._bottoms = list(map(BOTTOM, self._runs))
        self._tallest = max([run.top - run.bottom for run in self._runs])

    def across(self, left: float, right: float, y: float) -> list[TextRun]:
        near = self._runs[bisect_left(self._bottoms, y - self._tallest) : bisect_right(self._bottoms, y)]
        return [run for run in near if run.left < right and left < run.right and y <= run.top]


def rows_of(runs: list[TextRun]) -> list[Rows]:
    return [Rows(runs, turns) for turns in {run.turns for run in runs}]


def mark_faces(rows: list[Rows], runs: list[TextRun], objects: TextObjects, hidden: set[int]) -> None:
    faces = {font: face_of(font, name) for font, name in objects.font_names.items()}
    bits = {font: STRONG * is_bold | EMPHASIS * is_italic for font, (is_bold, is_italic) in faces.items()}
    for font in [font for font, own in bits.items() if own & EMPHASIS and MATH_FONT.search(objects.font_names[font])]:
        # Mathematics is italic by custom, even its minus signs and decimal points.
        bits[font] -= EMPHASIS
    styles = list(map(bits.__getitem__, objects.fonts))
    if pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE in objects.modes:
        outlined = map(pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE.__eq__, objects.modes)
        styles = [style | STRONG * is_outlined for style, is_outlined in zip(styles, outlined, strict=True)]
    if not any(styles):
        return
    indexes = [index for index in compress(range(len(styles)), styles) if index not in hidden]
    usual = _usual_styles(objects, styles, runs)
    styled = [
        (index, styles[index] & ~usual, box)
        for index, box in zip(indexes, objects.boxes[indexes].tolist(), strict=True)
    ]
    for row in rows:
        for style, (left, bottom, right, top) in _spans(styled, row.turns):
            for run in row.across(left, right, (bottom + top) / 2):
                # A watermark's box lies over smaller text.
                if top - bottom < (run.top - run.bottom) * 1.6:
                    run.add_style(left, right, style)


def _spans(styled: list[tuple[int, int, Box]], turns: int) -> list[tuple[int, Box]]:
    """Joins neighbouring objects of one style, since many programs draw a letter at a time."""
    spans: list[tuple[int, Box]] = []
    last = -1
    for index, style, box in styled:
        left, bottom, right, top = box = rotated(box, turns)
        if spans and index == last + 1 and spans[-1][0] == style:
            start, foot, end, head = spans[-1][1]
            if foot < (bottom + top) / 2 < head and abs(left - end) < head - foot:
                box = start, foot, right, head
                spans.pop()
        spans.append((style, box))
        last = index
    return [span for span in spans if span[0]]


def _usual_styles(objects: TextObjects, styles: list[int], runs: list[TextRun]) -> int:
    if styles.count(0) * 2 > len(styles) or sum([len(run.text) for run in runs]) < USUAL_LETTERS:
        return 0
    widths, bits = objects.boxes[:, 2] - objects.boxes[:, 0], np.array(styles)
    return sum(style for style in (STRONG, EMPHASIS) if widths[bits & style > 0].sum() > widths.sum() * USUAL_SHARE)


def mark_strike_outs(rows: list[Rows], areas: Iterable[Box]) -> None:
    """Takes the areas of StrikeOut annotations."""
    for box in areas:
        for row in rows:
            left, bottom, right, top = rotated(box, row.turns)
            for run in row.across(left, right, (bottom + top) / 2):
                run.add_style(left, right, STRUCK)


def without_strikes(rows: list[Rows], rules: list[Box]) -> list[Box]:
    """Marks the words that a rule runs through, and gives the other rules."""
    for row in rows:
        turned = [rotated(rule, row.turns) for rule in rules] if row.turns else rules
        rules = [rule for rule, own in zip(rules, turned, strict=True) if not _strikes(row, own, turned)]
    return rules


def _strikes(row: Rows, rule: Box, rules: list[Box]) -> bool:
    """A grid or a chart's line crosses words too, but it does not start and end with them."""
    left, bottom, right, top = rule
    runs = right - left > (top - bottom) * 2 and row.across(left, right, (bottom + top) / 2)
    if not runs or not (crossed := list(_crossed(runs, rule))):
        return False
    size = crossed[0].height
    covered = sum(min(run.right, right) - max(run.left, left) for run in crossed)
    start, end = min(run.left for run in crossed), max(run.right for run in crossed)
    if left < start - size or right > end + size or covered < (right - left) / 2:
        return False
    if not any(run.holds_word(left, right) for run in crossed):
        return False
    if len(rules) < MAX_RULES and any(_is_corner(rule, other, size) for other in rules):
        return False
    for run in crossed:
        run.add_style(left, right, STRUCK)
    return True


def _is_corner(rule: Box, other: Box, size: float) -> bool:
    """Whether an upright rule ends where this one does, which makes them the sides of a frame."""
    is_upright = other[3] - other[1] > max(other[2] - other[0], size / 4)
    return is_upright and all(
        min(abs(rule[edge] - other[other_edge]) for edge in edges for other_edge in edges) < 1.5
        for edges in ((0, 2), (1, 3))
    )


def _crossed(runs: list[TextRun], rule: Box) -> Iterator[TextRun]:
    _, bottom, _, top = rule
    for run in runs:
        height = run.top - run.bottom
        is_through = STRIKE_HEIGHTS[0] * height < (bottom + top) / 2 - run.bottom < STRIKE_HEIGHTS[1] * height
        # The box of a stroked line is twice as thick as the line.
        if is_through and top - bottom < max(height * THICKEST_STRIKE, 2.1):
            yield run
