"""The words of a line that stand together, and so belong to one cell."""

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.runs import WIDE_GAP, Row, Run, Style, level_rows
from mediacrawl_extractors.formats.pdf.tables.rules import Rule
from mediacrawl_extractors.formats.pdf.wording import LEADER, LONE_MARKER, QUANTITY

# Between two figures, a gap of this many line heights parts cells.
FIGURE_GAP = 0.42
CURRENCIES = frozenset("$€£¥")


class Phrase(Struct, gc=False):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    style: Style
    runs: Row
    is_quantity: bool = False
    # Whether dots lead on from it. They are left out.
    has_leader: bool = False
    # Its first and last column, once those are known.
    first: int = 0
    last: int = 0


PhraseLine = list[Phrase]


def phrase_lines(runs: list[Run], down: list[Rule]) -> list[PhraseLine]:
    """From the top down."""
    lines = []
    for row in level_rows(runs):
        middle = (row[0].top + row[0].bottom) / 2
        walls = [x for x, bottom, top in down if bottom <= middle <= top]
        if line := _phrases([part for run in row for part in _parts(run, walls)], walls):
            lines.append(line)
    return lines


def _parts(run: Run, walls: list[float]) -> list[Run]:
    if " " not in run.text or not run.starts:
        return [run]
    cuts: list[int] = []
    if leader := LEADER.search(run.text):
        cuts += leader.span()
    crossing = [x for x in walls if run.left < x < run.right]
    if crossing or any(map(str.isdigit, run.text[-3:])):
        words, gap = run.text.split(" "), run.height * FIGURE_GAP
        for number, (at, left, right) in enumerate(run.spaces()):
            is_between_figures = (
                right - left > gap and QUANTITY.fullmatch(words[number]) and QUANTITY.fullmatch(words[number + 1])
            )
            if is_between_figures or any(left - 1 <= x <= right + 1 for x in crossing):
                cuts.append(at)
    return run.cut(sorted(cuts)) if cuts else [run]


def _phrases(row: Row, walls: list[float]) -> PhraseLine:
    phrases: PhraseLine = []
    dots = [run for run in row if run.text == "."]
    are_leaders = len(dots) > 3 and dots[-1].left - dots[0].left < len(dots) * dots[0].height * 1.6
    for run in row:
        if LEADER.fullmatch(run.text) or (are_leaders and run.text == "."):
            for phrase in phrases[-1:]:
                phrase.has_leader = True
            continue
        if phrases and _continues(last := phrases[-1], run, walls):
            is_mark = run.height < (last.top - last.bottom) * 0.85 and len(run.text) < 6
            last.text += "" if is_mark else " " + run.text
            last.right = max(last.right, run.right)
            if run.height > last.top - last.bottom:
                last.bottom, last.top, last.style = run.bottom, run.top, run.style
            last.runs.append(run)
        else:
            phrases.append(Phrase(run.text, run.left, run.bottom, run.right, run.top, run.style, [run]))
    for phrase in phrases:
        phrase.is_quantity = QUANTITY.fullmatch(phrase.text) is not None
    return phrases


def _continues(phrase: Phrase, run: Run, walls: list[float]) -> bool:
    gap = (run.left - phrase.right) / max(run.height, phrase.top - phrase.bottom)
    if gap > 6 or any(phrase.right - 1 <= x <= run.left + 1 for x in walls):
        return False
    if gap < FIGURE_GAP or phrase.text in CURRENCIES or (run.text == "%" and phrase.text[-1].isdigit() and gap < 1):
        return True
    is_bullet = len(phrase.text) == 1 and LONE_MARKER.fullmatch(phrase.text)
    return gap < 3 if is_bullet and len(run.text) > 3 else gap < WIDE_GAP * 0.7 and not QUANTITY.fullmatch(run.text)
