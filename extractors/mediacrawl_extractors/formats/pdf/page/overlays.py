"""Puts words that are no part of a page's text, such as a field's value or a tick, among that text."""

import re
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated
from mediacrawl_extractors.formats.pdf.page.runs import DESCENT, UNTAGGED, Style, TextRun, contains_middle

# What a form prints where it is to be filled in, and what is typed into a box.
BLANK = re.compile(r"[_…☐□❑❒❏◻○◯]+|\.{3,}")
TYPED_TICK = re.compile("[xX✓✔✗✘×☒☑]")
CHECK_BOXES = ("☐", "☒")
# In the size of the type: a letter's usual width, the step between lines, and how far above a field its label may be.
LETTER_WIDTH, LEADING, LABEL_REACH = 0.5, 1.2, 3
USUAL_SIZE = 10


class Overlay(NamedTuple):
    text: str
    box: Box
    # Written before the text if no printed words stand near.
    label: str = ""
    tag: int = UNTAGGED


def add_overlays(runs: list[TextRun], overlays: list[Overlay], turns: int) -> None:
    """`turns` is the direction of text that a viewer shows upright."""
    size = median([run.height for run in runs] or [USUAL_SIZE])
    for overlay in overlays:
        _add(runs, overlay, rotated(overlay.box, turns), turns, size)


def _add(runs: list[TextRun], overlay: Overlay, box: Box, turns: int, size: float) -> None:
    left, bottom, right, top = box
    lines = [line for line in map(str.strip, overlay.text.splitlines()) if line]
    # A tall field is filled from its top.
    floor = bottom if top - bottom < size * 2.5 else top - size * 1.5
    level = [run for run in runs if run.turns == turns and run.bottom < top and run.top > floor]
    level = [
        run for run in level if floor < (run.top + run.bottom) / 2 < top or run.bottom < (floor + top) / 2 < run.top
    ]
    if not lines or any(run.text == lines[0] and contains_middle(box, run) for run in level):
        return
    if beside := min(level, key=lambda run: max(run.left - right, left - run.right), default=None):
        size, floor = beside.height, beside.bottom
    else:
        floor = (floor + top - size) / 2
    at = _make_room(runs, level, box, lines[0] in CHECK_BOXES) if level else _below_label(runs, box, turns, size)
    if at is None:
        at, lines[0] = len(runs), f"{overlay.label}: {lines[0]}" if overlay.label else lines[0]
    # Forms leave no space between a box and its label.
    start = left + min(size * DESCENT, (right - left) / 4)
    end = right - min(size * DESCENT, (right - left) / 4)
    style = Style(round(size, 1), beside.style.font if beside else "")
    for number, line in enumerate(lines):
        foot, reach = floor - number * size * LEADING, min(start + len(line) * size * LETTER_WIDTH, end)
        runs.insert(at + number, TextRun(line, start, foot, reach, foot + size, turns, style, tag=overlay.tag))


def _make_room(runs: list[TextRun], level: list[TextRun], box: Box, is_check_box: bool) -> int:
    """Takes the printed blank out of the line, and gives the index of the gap."""
    left, _, right, _ = box
    places = {id(run): index for index, run in enumerate(runs)}
    before = [run for run in level if run.left < right]
    if not before:
        return places[id(min(level, key=lambda run: run.left))]
    run = max(before, key=lambda run: run.left)
    at = places[id(run)]
    if run.right <= left or not run.starts:
        return at + 1
    start, end = run.letters_between(left, right)
    for blank in BLANK.finditer(run.text):
        if blank.start() < end and start < blank.end():
            start, end = blank.span()
            break
    else:
        if not (is_check_box and TYPED_TICK.fullmatch(run.text[start:end].strip())):
            # A field may lie over its label. No word is cut.
            start = end = (run.text + " ").index(" ", max(end - 1, 0)) if end else 0
    head = run.cut([start])[:1] if run.text[:start].strip() else []
    tail = run.cut([end])[-1:] if run.text[end:].strip() else []
    runs[at : at + 1] = [*head, *(replace(part, opens_with_symbol=False) for part in tail)]
    return at + len(head)


def _below_label(runs: list[TextRun], box: Box, turns: int, size: float) -> int | None:
    """The index after the line above the box, or before the line below it. None if neither is near."""
    left, bottom, right, top = box
    near = [
        (gap, index)
        for index, run in enumerate(runs)
        if run.turns == turns and run.left < right + size and left - size < run.right
        if (gap := max(run.bottom - top, (bottom - run.top) * 2)) < size * LABEL_REACH
    ]
    if not near:
        return None
    at = min(near)[1]
    step = 1 if runs[at].top > top - size else -1
    while 0 <= at + step < len(runs) and runs[at + step].is_level_with(runs[at]):
        at += step
    return at + (step > 0)
