"""What stands beside the text but is drawn out of turn: a note in mid-sentence, or a list's numbers all at once."""

import re
from collections import defaultdict
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page.patterns import CLAUSE_NUMBER, LONE_MARKER, LONG_WORD, ends_sentence
from mediacrawl_extractors.formats.pdf.page.runs import BY_LEFT, TextRun

# In characters, a line of the text is longer than this and a line of a note is not.
LONGEST_NOTE = 34
MOST_LINES = 20
MARKER = re.compile(f"{LONE_MARKER.pattern}|{CLAUSE_NUMBER.pattern}")
# In line heights: the most room between a marker and its line.
INDENT = 4


def with_markers_in_place(runs: list[TextRun]) -> list[TextRun]:
    """Puts each number or bullet before the line that starts beside it."""
    short = [at for at, run in enumerate(runs) if len(run.text) < 9 and MARKER.fullmatch(run.text)]
    stray = [runs[at] for at in short if at + 1 == len(runs) or not runs[at].is_level_with(runs[at + 1])]
    if len(stray) < 2:
        return runs
    lines: defaultdict[int, list[TextRun]] = defaultdict(list)
    for run in runs:
        lines[round(run.baseline)].append(run)
    markers = {}
    for marker in stray:
        near = [run for run in lines[round(marker.baseline)][:50] if marker.gap_to(run) < marker.height * INDENT]
        beside = [run for run in near if run is not marker]
        if beside and (first := min(beside, key=BY_LEFT)).left > marker.right and LONG_WORD.search(first.text):
            markers[id(first)] = marker
    moved = set(map(id, markers.values()))
    return [it for run in runs if id(run) not in moved for it in (markers.get(id(run)), run) if it]


def with_margin_notes_last(runs: list[TextRun]) -> list[TextRun]:
    """Drawn after the text, they are boxes of their own, which the reading order then puts beside it."""
    starts = [
        at
        for at, (line, run) in enumerate(pairwise(runs), 1)
        if (run.left > line.right + 4 or run.right < line.left - 4) and len(line.text) > LONGEST_NOTE >= len(run.text)
    ]
    notes: dict[int, TextRun] = {}
    for start in starts:
        line, following = runs[start - 1], runs[start : start + MOST_LINES]
        length = next((at for at, run in enumerate(following) if run.gap_to(line) < 4), 0)
        if not length or not _interrupts(note := following[:length], line, following[length]):
            continue
        text = [run for run in runs[max(start - 6, 0) : start + length + 6] if len(run.text) > LONGEST_NOTE]
        if all(run.gap_to(note[0]) > 4 for run in text):
            # The note's first line may be drawn before the line that it stands beside.
            before = [run for run in runs[max(start - 2, 0) : start - 1] if run.gap_to(line) > 4 > run.gap_to(note[0])]
            notes |= {id(run): run for run in (*before, *note)}
    return [*(run for run in runs if id(run) not in notes), *notes.values()] if notes else runs


def _interrupts(note: list[TextRun], line: TextRun, below: TextRun) -> bool:
    """A term beside its definition has the same size of type, and the line before it is not full."""
    runs_on = 0.8 < (line.bottom - below.bottom) / line.height < 1.7 and not ends_sentence(line.text)
    is_aside = abs(line.right - below.right) < 0.5 or note[0].height < line.height * 0.92
    is_note = all(0 < len(run.text) <= LONGEST_NOTE and run.gap_to(below) > 4 for run in note)
    is_beside = abs(note[0].bottom - line.bottom) < line.height * 2 and len(below.text) > LONGEST_NOTE
    runs_on = runs_on and not line.style.is_monospaced
    return runs_on and is_aside and is_note and is_beside and any(LONG_WORD.search(run.text) for run in note)
