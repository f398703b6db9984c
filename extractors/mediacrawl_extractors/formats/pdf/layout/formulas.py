"""The parts of a formula that are set one above the other, and would otherwise fall into separate lines."""

import re
from bisect import bisect

from msgspec.structs import replace

from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formats.pdf.layout.lines import line_of
from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.runs import BY_LEFT, DESCENT, TextRun, merged_run

# In points.
LONGEST_BAR, THICKEST_BAR, REACH = 400, 2, 24
MAX_BARS = MAX_OPERATORS = 300
OPERATORS = frozenset("∑∏⋃⋂")
SINGLE_TERM = re.compile(r"[\w.′]+")


def with_limits(runs: list[TextRun]) -> list[TextRun]:
    """What stands under and over a sum or a product follows it, as in "∑_(k=0)^n"."""
    if OPERATORS.isdisjoint([run.text for run in runs]):
        return runs
    # The signs are copied because their text changes.
    runs = [replace(run) if run.text in OPERATORS else run for run in runs]
    taken: set[int] = set()
    for sign in [run for run in runs if run.text in OPERATORS][:MAX_OPERATORS]:
        reach, middle = sign.height * 2, (sign.left + sign.right) / 2
        near = [
            run
            for run in runs
            if run.height < sign.height * 0.9
            and abs(run.bottom - sign.bottom) < reach
            and sign.gap_to(run) < sign.height / 2
        ]
        under = [run for run in near if run.top < sign.bottom + run.height / 4]
        over = [run for run in near if run.bottom > sign.top - run.height / 4]
        for limit, shifted in ((under, lowered), (over, raised)):
            if limit and abs((whole := merged_run("", limit)).left + whole.right - 2 * middle) < sign.height:
                sign.text, sign.starts = sign.text + shifted(line_of(sorted(limit, key=BY_LEFT)).content.text), ()
                taken.update(map(id, limit))
    return [run for run in runs if id(run) not in taken]


def with_fractions(runs: list[TextRun], rules: list[Box]) -> list[TextRun]:
    """Replaces each stacked fraction by one run on its line, such as "(a + b)/2"."""
    bars = [rule for rule in rules if rule[3] - rule[1] < THICKEST_BAR and 3 < rule[2] - rule[0] < LONGEST_BAR]
    if not 0 < len(bars) <= MAX_BARS:
        return runs
    ordered = sorted(runs, key=lambda run: run.bottom)
    bottoms = [run.bottom for run in ordered]
    # By the id of each part: the fraction for the first, and nothing for the rest.
    replaced: dict[int, TextRun | None] = {}
    for left, bottom, right, top in sorted(bars, key=lambda bar: bar[2] - bar[0]):
        y = (bottom + top) / 2
        near = ordered[bisect(bottoms, y - REACH) : bisect(bottoms, y + REACH)]
        near = [
            kept
            for run in near
            if run.left < right + REACH and run.right > left - REACH and (kept := replaced.get(id(run), run))
        ]
        inside = [run for run in near if left - 1 <= run.left and run.right <= right + 1]
        above = [run for run in inside if -0.05 < (run.bottom - y) / run.height < 0.9]
        below = [run for run in inside if -0.15 < (y - run.top) / run.height < 0.9]
        if not (above and below and _fills(above, below, left, right)):
            continue
        line = _line_beside(near, left, right, y)
        if line and not any(id(run) in replaced or run.url for run in above + below):
            # The margins keep it from joining a digit or a letter beside it.
            margin = min(line.height / 5, (right - left) / 3)
            fraction = TextRun(f"{_term(above)}/{_term(below)}", left + margin, line.bottom, right - margin, line.top)
            fraction.turns, fraction.style, fraction.tag = line.turns, line.style, above[0].tag
            replaced.update(dict.fromkeys(map(id, above + below)))
            replaced[id(above[0])] = fraction
    return [kept for run in runs if (kept := replaced.get(id(run), run))] if replaced else runs


def _fills(above: list[TextRun], below: list[TextRun], left: float, right: float) -> bool:
    """Both parts are centred on the bar, which is as long as the longer."""
    spans = [(min(run.left for run in part), max(run.right for run in part)) for part in (above, below)]
    is_centred = all(abs(start + end - left - right) < 4 for start, end in spans)
    return is_centred and max(end - start for start, end in spans) > right - left - 5


def _line_beside(near: list[TextRun], left: float, right: float, y: float) -> TextRun | None:
    """The run that has the bar beside it at the height of a minus sign. An underline or a table's rule has none."""
    for run in near:
        gap = max(run.left - right, left - run.right)
        if -1 < gap < run.height and 0.15 < (y - run.bottom) / run.height - DESCENT < 0.4:
            return run
    return None


def _term(runs: list[TextRun]) -> str:
    text = line_of(sorted(runs, key=BY_LEFT)).content.text
    return (
        text
        if SINGLE_TERM.fullmatch(text) and (len(text) < 3 or not text[0].isdigit() or text[-1].isdigit())
        else f"({text})"
    )
