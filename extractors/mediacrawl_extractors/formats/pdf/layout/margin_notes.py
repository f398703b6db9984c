"""Notes in the margin that are drawn between two lines of a sentence, as TeX draws them."""

from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page.patterns import LONG_WORD, ends_sentence
from mediacrawl_extractors.formats.pdf.page.runs import TextRun

# In characters, a line of the text is longer than this and a line of a note is not.
LONGEST_NOTE = 34
MOST_LINES = 20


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
