"""The numbers in the margin of a manuscript, a bill or a transcript, which count its lines."""

from collections import defaultdict
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.layout.lines import LinkedText
from mediacrawl_extractors.formats.pdf.layout.regions import Paragraph
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, box_of, merged_run, rows_by_baseline

# Every line has a number, or every fifth or tenth. By that step, the fewest numbers that show it.
LEAST_NUMBERS = {1: 8, 5: 3, 10: 3}


def without_line_numbers(runs: list[TextRun]) -> tuple[list[TextRun], list[Paragraph]]:
    """They stand beside running text, whereas a table's or a list's stand beside entries that start afresh.

    Only they go evenly down the page whatever stands beside them.
    """
    numbers = [run for run in runs if len(run.text) < 5 and run.text.isdecimal()]
    if len(numbers) < min(LEAST_NUMBERS.values()):
        return runs, []
    words = [run for run in runs if len(run.text) > 20]
    # A stamp may reach into the margin.
    left = sorted([run.left for run in words] or [0])[len(words) // 10]
    right = max((run.right for run in words), default=0)
    margins: defaultdict[bool, list[TextRun]] = defaultdict(list)
    for run in sorted(numbers, key=lambda run: -run.top):
        if words and not left < run.right < right + run.width:
            margins[run.left < left].append(run)
    if not (numbers := [run for column in margins.values() for run in _counting(column, runs)]):
        return runs, []
    whole, counted = merged_run(" ".join(run.text for run in numbers), numbers), set(map(id, numbers))
    margin = Paragraph(LinkedText(whole.text), box_of(whole), whole.turns, whole.style, len(numbers), kind="running")
    return [run for run in runs if id(run) not in counted], [margin]


def _counting(column: list[TextRun], runs: list[TextRun]) -> list[TextRun]:
    for step, least in LEAST_NUMBERS.items():
        pairs = [(a, b) for a, b in pairwise(column) if int(b.text) - int(a.text) == step and a.gap_to(b) < 0]
        if len(pairs) >= max(least - 1, len(column) * 0.7):
            found = {id(run): run for pair in pairs for run in pair}
            top, bottom = pairs[0][0].top, pairs[-1][1].bottom
            rows = rows_by_baseline(it for it in runs if id(it) not in found and it.bottom < top and it.top > bottom)
            has_cells = sum(any(a.gap_to(b) > b.height * 2 for a, b in pairwise(row)) for row in rows) > len(rows) / 2
            runs_on = sum(row[0].text[0].islower() and len(row[0].text) > 20 for row in rows) > len(rows) / 5
            is_every_line = len(rows) < len(found) * step * 1.3
            is_margin = (runs_on and is_every_line) or (step == 1 and _are_preprinted(pairs, rows))
            return list(found.values()) if is_margin and not has_cells else []
    return []


def _are_preprinted(pairs: list[tuple[TextRun, TextRun]], rows: list[Row]) -> bool:
    steps, levels = [a.bottom - b.bottom for a, b in pairs], [row[0].baseline for row in rows]
    has_bare = any(all(abs(run.baseline - y) > run.height / 3 for y in levels) for run, _ in pairs)
    return has_bare and max(steps) < min(steps) * 1.25 and sum(len(row[-1].text) > 8 for row in rows) > len(pairs) / 3
