"""The words of a line that stand together, and so belong to one cell."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import chain

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page.patterns import LEADER, LONE_MARKER, NUMERIC
from mediacrawl_extractors.formats.pdf.page.runs import Row, Style, TextRun, box_of, merged_run, rows_by_baseline
from mediacrawl_extractors.formats.pdf.tables.rules import Rule
from mediacrawl_extractors.text.currencies import CURRENCIES

# The gap that parts cells, in line heights: any two, and two numbers.
CELL_GAP, NUMBER_GAP = 0.6, 0.42
NUMBER_AND_WORD = re.compile(r"-?\d[\d.,]* [^\W\d]{3}")


class Phrase(Struct, gc=False):
    text: str
    left: float
    bottom: float
    right: float
    top: float
    style: Style
    runs: Row
    is_numeric: bool = False
    # Its first and last column, once those are known.
    first: int = 0
    last: int = 0


PhraseLine = list[Phrase]


def phrase_of(words: Row) -> Phrase:
    whole = merged_run(" ".join(word.text for word in words), words)
    return Phrase(whole.text, *box_of(whole), whole.style, words, NUMERIC.fullmatch(whole.text) is not None)


def phrase_lines(runs: list[TextRun], vertical: list[Rule]) -> list[PhraseLine]:
    """From the top down, without the dots that lead from one cell to the next."""
    lines = []
    for row in rows_by_baseline(runs):
        middle = (row[0].top + row[0].bottom) / 2
        borders = [x for x, bottom, top in vertical if bottom <= middle <= top]
        if line := _phrases([part for run in row for part in _parts(run, borders)], borders):
            lines.append(line)
    return _parted_at_edges(lines)


def _parted_at_edges(lines: list[PhraseLine]) -> list[PhraseLine]:
    """Columns may be only a space apart. Then each phrase that crosses a column's edge has a word start there."""
    edges = sorted({*(phrase.left for line in lines[:1] for phrase in line[1:]), *_after_numbers(lines)})
    crossing: defaultdict[float, list[tuple[PhraseLine, Phrase]]] = defaultdict(list)
    for line in lines if edges else ():
        for phrase in line:
            if (at := bisect(edges, phrase.left + 1)) < len(edges) and edges[at] < phrase.right:
                crossing[edges[at]].append((line, phrase))
    for x, found in crossing.items():
        parts = [_cut_at(phrase, x) for _, phrase in found] if len(found) > 1 else [[]]
        for (line, phrase), own in zip(found, parts, strict=True) if all(parts) else ():
            line[line.index(phrase) : line.index(phrase) + 1] = own
    return lines


def _after_numbers(lines: list[PhraseLine]) -> list[float]:
    """A spreadsheet sets numbers to the right and text to the left, so that "1200" and "late" nearly touch."""
    phrases = list(chain.from_iterable(lines))
    fused = [it for it in phrases if not it.is_numeric and NUMBER_AND_WORD.match(it.text) and it.runs[0].starts]
    ends = Counter([round(it.right) for it in phrases if it.is_numeric]) if fused else Counter()
    spaces = [space for phrase in fused for space in phrase.runs[0].spaces()[:1]]
    return list({round(right): right for _, left, right in spaces if ends[round(left)] > len(fused)}.values())


def _cut_at(phrase: Phrase, x: float) -> list[Phrase]:
    """Nothing unless a word starts there."""
    words = [it for run in phrase.runs for it in (run.cut(at for at, _, _ in run.spaces()) if run.starts else [run])]
    at = next((at for at, word in enumerate(words) if abs(word.left - x) < 0.2), 0)
    return [phrase_of(words[:at]), phrase_of(words[at:])] if at else []


def _parts(run: TextRun, borders: list[float]) -> list[TextRun]:
    crossing = borders and borders[bisect(borders, run.left) : bisect(borders, run.right)]
    if not run.starts or not (crossing or " " in run.text):
        return [run]
    # A border parts two cells even where their text touches.
    cuts = [at for x in crossing if (at := _starts_at(run, x))]
    if len(run.text) > 4 and (leader := LEADER.search(run.text)):
        cuts += leader.span()
    words, height = run.text.split(" "), run.height * spacing(run)
    for number, (at, left, right) in enumerate(run.spaces()):
        gap = (right - left) / height
        is_wide = gap > NUMBER_GAP and (gap > CELL_GAP or all(map(NUMERIC.fullmatch, words[number : number + 2])))
        if is_wide or (crossing and any(left - 1 <= x <= right + 1 for x in crossing)):
            cuts.append(at)
    return run.cut(sorted(cuts)) if cuts else [run]


def _starts_at(run: TextRun, border: float) -> int:
    """The index of the character just past the border, if there is room for the border before it and no word is cut."""
    at = bisect(run.starts, border - 0.5)
    if not 0 < at < len(run.starts) or run.text[at - 1 : at + 1].isalpha():
        return 0
    before, after = run.starts[at - 1], run.starts[at]
    return at if after - before > run.height * 0.62 and before < border - run.height / 3 else 0


def spacing(run: TextRun) -> float:
    """A monospaced font's space is twice as wide as another's."""
    return 1.7 if run.style.is_monospaced else 1


def _phrases(row: Row, borders: list[float]) -> PhraseLine:
    phrases: PhraseLine = []
    dots = [run for run in row if run.text == "."]
    are_leaders = len(dots) > 3 and dots[-1].left - dots[0].left < len(dots) * dots[0].height * 1.6
    for run in row:
        if run.text[0] in ".·…_" and (LEADER.fullmatch(run.text) or (are_leaders and run.text == ".")):
            continue
        if phrases and _continues(last := phrases[-1], run, borders):
            is_mark = run.height < (last.top - last.bottom) * 0.85 and len(run.text) < 6
            last.text += "" if is_mark else " " + run.text
            last.right = max(last.right, run.right)
            if run.height > last.top - last.bottom:
                last.bottom, last.top, last.style = run.bottom, run.top, run.style
            last.runs.append(run)
        else:
            phrases.append(Phrase(run.text, run.left, run.bottom, run.right, run.top, run.style, [run]))
    for phrase in phrases:
        phrase.is_numeric = NUMERIC.fullmatch(phrase.text) is not None
    return phrases


def _continues(phrase: Phrase, run: TextRun, borders: list[float]) -> bool:
    gap = (run.left - phrase.right) / max(run.top - run.bottom, phrase.top - phrase.bottom) / spacing(run)
    if gap > 1 and len(phrase.text) > 1:
        return False
    # A cell may overflow into the next.
    if gap < -0.3 and len(phrase.text) > 8 and run.bottom == phrase.bottom and len(run.text) > 1:
        return False
    # The last glyph's box may reach over a border.
    at = bisect(borders, run.left + 1)
    if at and borders[at - 1] >= min([phrase.right - 1, *phrase.runs[-1].starts[-1:]]):
        return False
    if gap < (6 if phrase.text in CURRENCIES else 1 if run.text == "%" and phrase.text[-1].isdigit() else NUMBER_GAP):
        return True
    is_bullet = len(phrase.text) == 1 and LONE_MARKER.fullmatch(phrase.text)
    return gap < 3 if is_bullet and len(run.text) > 3 else gap <= CELL_GAP and not NUMERIC.fullmatch(run.text)
