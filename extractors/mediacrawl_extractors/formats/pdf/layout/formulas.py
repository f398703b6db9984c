"""Formulas, from where their glyphs stand: fractions, roots, matrices, the limits of sums, and scripts."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, groupby, pairwise

from msgspec.structs import replace

from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formats.pdf.layout.lines import LOWERED_BY, SCRIPT_SIZE, Line, line_of, printable
from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.patterns import LONG_WORD, MATH_FONT, RELATION, TEX_EXTENSION
from mediacrawl_extractors.formats.pdf.page.runs import BY_LEFT, DESCENT, Row, TextRun, box_of, extent
from mediacrawl_extractors.formulas import terms
from mediacrawl_extractors.formulas.symbols import ACCENTS, FUNCTIONS
from mediacrawl_extractors.formulas.terms import Term

# In points.
LONGEST_BAR, THICKEST_BAR, REACH = 400, 2, 24
MAX_BARS = MAX_OPERATORS = 300
MAX_DEPTH, MAX_ENTRIES = 4, 500
# In the size of the type: how far above the baseline a fraction's bar lies, and the gap that parts a matrix's entries.
AXIS, ENTRY_GAP = 0.25, 0.7
OPENING, CLOSING = "([{", ")]}"
OPERATORS, LIMITED = frozenset("∑∏⋃⋂"), frozenset(("lim", "max", "min", "sup", "inf"))
SINGLE_TERM = re.compile(r"[\w.′]+")
TOKEN = re.compile("[A-Za-z]{2,}|\\S[\u0300-\u030c\u20d7]?")
SHORT_WORDS = frozenset(("if", "iff", "for", "all", "any", "and", "or", "not", "the"))
UNNAMED = re.compile("[\0-\x1f\ue000-\uf8ff\ufffd]")
EQUATION_NUMBER = re.compile(r"\(([A-Z]?[\d.]+[a-z]?)\)")


class Stacked(TextRun, gc=False):
    """Parts that are set one above the other, as one run on their line."""

    term: Term = Term()


def with_stacks(runs: list[TextRun], rules: list[Box]) -> list[TextRun]:
    """Makes one run of each sum with its limits, each fraction and each root, from the innermost."""
    is_math = has_math(runs)
    signs = [
        run for run in runs if run.text in OPERATORS or (is_math and run.starts and run.text[-4:].lstrip() in LIMITED)
    ]
    bars = [rule for rule in rules if rule[3] - rule[1] < THICKEST_BAR and 3 < rule[2] - rule[0] < LONGEST_BAR]
    if not signs and not is_math and not 0 < len(bars) <= MAX_BARS:
        return runs
    page = _Stacker(runs, is_math)
    for sign in signs[:MAX_OPERATORS]:
        page.add_limits(sign)
    for left, bottom, right, top in sorted(bars, key=lambda bar: bar[2] - bar[0]) if len(bars) <= MAX_BARS else ():
        page.add_bar(left, right, (bottom + top) / 2)
    return _with_matrices(page.current(runs)) if is_math else page.current(runs)


def has_math(runs: Iterable[TextRun]) -> bool:
    return any(map(_is_math_font, {run.style.font for run in runs}))


@lru_cache(maxsize=1024)
def _is_math_font(name: str) -> bool:
    return MATH_FONT.search(name) is not None


def _is_tall(run: TextRun, brackets: str) -> bool:
    return not run.text.strip(brackets + " ") and TEX_EXTENSION.search(run.style.font) is not None


def _with_matrices(given: list[TextRun]) -> list[TextRun]:
    """Makes one run of the rows within tall brackets, or after a tall brace. TeX draws them in order."""
    runs = [
        part
        for run in given
        for part in (run.cut(range(1, len(run.text))) if run.starts and _is_tall(run, OPENING + CLOSING) else [run])
    ]
    for start in reversed([at for at, run in enumerate(runs) if _is_tall(run, OPENING)][:MAX_OPERATORS]):
        bracket = runs[start]
        rows, closing = _rows_within(bracket, runs[start + 1 : start + MAX_ENTRIES])
        if len(rows) > 1 and (closing or bracket.text == "{"):
            parts = [bracket, *chain(*rows), *closing]
            cells = [[_term(cell) for cell in _entries(row)] for row in rows]
            term = terms.fenced(bracket.text, terms.matrix(cells), closing[0].text if closing else "")
            drop = bracket.height / 4
            line = replace(bracket, bottom=bracket.bottom - drop, top=bracket.top - drop)
            runs[start : start + len(parts)] = [_stacked(term.text, term, bracket.left, extent(parts).right, line)]
    return runs


def _rows_within(bracket: TextRun, following: list[TextRun]) -> tuple[list[Row], Row]:
    """The rows reach as far below the bracket's middle as above it. Also gives the closing bracket, if there is one."""
    rows: list[Row] = []
    depth = 0
    for run in following:
        depth += _is_tall(run, OPENING) - _is_tall(run, CLOSING)
        if depth < 0:
            return rows, [run]
        is_below = run.top < 2 * bracket.bottom - following[0].top - bracket.height / 2
        is_number = EQUATION_NUMBER.fullmatch(run.text) and rows and rows[-1][-1].gap_to(run) > run.height
        if is_below or is_number or run.left < bracket.left:
            break
        first = rows[-1][0] if rows else None
        if not first or (run.height > first.height * SCRIPT_SIZE and run.top < first.bottom + first.height / 4):
            rows.append([])
        rows[-1].append(run)
    return rows, []


def _entries(row: Row) -> list[Row]:
    entries = [row[:1]]
    for run in row[1:]:
        if run.left - extent(entries[-1]).right > run.height * ENTRY_GAP:
            entries.append([])
        entries[-1].append(run)
    return entries


def is_scrambled(lines: list[Line]) -> bool:
    """Whether a formula is left in pieces: a line goes on beside the one before it, at another height."""
    for before, line in pairwise(lines):
        last, first, size = before.row[-1], line.row[0], max(before.run.height, line.run.height)
        is_beside = before.run.left + size < first.left and abs(first.left - last.right) < size
        if is_beside and -size < first.bottom - before.run.bottom < size * 3 and has_math(before.row + line.row):
            return True
    return False


class _Stacker:
    def __init__(self, runs: list[TextRun], is_math: bool) -> None:
        self._is_math = is_math
        self._ordered = sorted(runs, key=lambda run: run.bottom)
        self._bottoms = [run.bottom for run in self._ordered]
        # By its id, each run that is replaced, and what takes its place.
        self._replaced: dict[int, tuple[TextRun, list[TextRun]]] = {}

    def current(self, runs: list[TextRun]) -> list[TextRun]:
        if not self._replaced:
            return runs
        return [
            part
            for run in runs
            for part in (self.current(self._replaced[id(run)][1]) if id(run) in self._replaced else (run,))
        ]

    def _near(self, left: float, right: float, y: float) -> list[TextRun]:
        level = self._ordered[bisect(self._bottoms, y - REACH * 1.5) : bisect(self._bottoms, y + REACH)]
        return self.current([run for run in level if run.left < right + REACH and run.right > left - REACH])

    def _replace(self, parts: list[TextRun], *whole: TextRun) -> None:
        self._replaced |= {id(run): (run, [] if at else list(whole)) for at, run in enumerate(parts)}

    def add_limits(self, whole: TextRun) -> None:
        """What stands under and over a sum, a product or a final "lim" follows it, as in "∑_(k=0)^n"."""
        *before, sign = [whole] if whole.text in OPERATORS else whole.cut([len(whole.text) - 3])
        size, middle = sign.height, sign.left + sign.right
        near = [run for run in self._near(sign.left, sign.right, sign.bottom) if run.height < size * 0.9]
        near = [run for run in near if abs(run.bottom - sign.bottom) < size * 2 and sign.gap_to(run) < size / 2]
        under = [run for run in near if run.top + run.bottom < 2 * sign.bottom]
        over = [run for run in near if run.top + run.bottom > 2 * sign.top]
        under, over = (it if it and abs(sum(box_of(extent(it))[::2]) - middle) < size else [] for it in (under, over))
        if (under or over) and id(whole) not in self._replaced:
            text = sign.text + lowered(_text(under)) + raised(_text(over))
            term = terms.limits(terms.symbols(sign.text), _term(under), _term(over))
            self._replace([whole, *under, *over], *before, _stacked(text, term, sign.left, sign.right, sign))

    def add_bar(self, left: float, right: float, y: float) -> None:
        near = self._near(left, right, y)
        signs = [run for run in near if run.text[-1] == "√" and abs(run.right - left) < 2]
        if signs := [run for run in signs if -0.5 < (y - run.bottom) / run.height < 2.5]:
            self._add_root(min(signs, key=lambda run: abs(y - run.baseline)), near, right, y)
            return
        if not (line := _line_beside(near, left, right, y)) and not self._is_math:
            return
        inside = [run for run in near if left - 1 <= run.left and run.right <= right + 1 and not run.url]
        size = max((run.height for run in inside), default=0)
        above = [run for run in inside if -0.05 < (run.bottom - y) / run.height < 0.9 + (run.height < size * 0.9)]
        below = [run for run in inside if -0.15 < (y - run.top) / run.height < 0.9 + (run.height < size * 0.9)]
        if self._is_math and not above and not line:
            self._add_overline(near, left, right, y)
        elif above and below and _fills(above, below, left, right) and (line or has_math(near)):
            bottom = y - size * (DESCENT + AXIS)
            line = line or replace(max(above, key=lambda run: run.height), bottom=bottom, top=bottom + size)
            text, term = f"{_operand(above)}/{_operand(below)}", terms.fraction(_term(above), _term(below))
            # The margins keep it from joining a digit or a letter beside it.
            margin = min(line.height / 5, (right - left) / 3)
            self._replace(above + below, _stacked(text, term, left + margin, right - margin, line))

    def _add_overline(self, near: list[TextRun], left: float, right: float, y: float) -> None:
        """A mean, a complement or a segment. The bar starts where a character does."""
        under = [
            run
            for run in near
            if 0.45 < (y - run.baseline) / run.height < 0.95 and run.left < right - 1 < run.right + 2
        ]
        if len(under) == 1 and has_math(near) and any(abs(x - left) < 0.6 for x in under[0].starts):
            start, end = (run := under[0]).letters_between(left, right)
            if run.text[start:end].strip() and not LONG_WORD.search(run.text, start, end):
                parts, at = run.cut([start, end]), bool(run.text[:start].strip())
                term = terms.limits(_term([parts[at]]), Term(), Term("¯"))
                parts[at] = _stacked(term.text, term, parts[at].left, parts[at].right, run)
                self._replace([run], *parts)

    def _add_root(self, sign: TextRun, near: list[TextRun], right: float, y: float) -> None:
        under = [run for run in near if sign.right - 1 < run.left < right - 1 and 0 < y - run.bottom < sign.height * 2]
        if under and all(run.starts or run.right < right + 1 for run in under) and (sign.starts or sign.text == "√"):
            # The sign may end a run, and the line may go on past the bar.
            *before, alone = sign.cut([len(sign.text) - 1]) if sign.starts else [sign]
            pieces = [part for it in under for part in (it.cut([bisect(it.starts, right - 1)]) if it.starts else [it])]
            inside = [run for run in pieces if run.left < right - 1] or pieces
            line = max(inside, key=lambda run: run.height)
            root = _stacked(f"√{_operand(inside)}", terms.root(_term(inside), Term()), alone.left, right, line)
            after = [run for run in pieces if not any(run is part for part in inside)]
            self._replace([sign, *under], *before, root, *after)


def _stacked(text: str, term: Term, left: float, right: float, line: TextRun) -> Stacked:
    return Stacked(text, left, line.bottom, right, line.top, line.turns, line.style, tag=line.tag, term=term)


def _fills(above: list[TextRun], below: list[TextRun], left: float, right: float) -> bool:
    """Both parts are centred on the bar, which is as long as the longer."""
    spans = [(min(run.left for run in part), max(run.right for run in part)) for part in (above, below)]
    is_centred = all(abs(start + end - left - right) < 4 for start, end in spans)
    return is_centred and max(end - start for start, end in spans) > right - left - 7


def _line_beside(near: list[TextRun], left: float, right: float, y: float) -> TextRun | None:
    """The run that has the bar beside it at the height of a minus sign. An underline or a table's rule has none."""
    for run in near:
        is_level = run.bottom < y < run.top and 0.15 < (y - run.bottom) / run.height - DESCENT < 0.4
        if is_level and -1 < max(run.left - right, left - run.right) < run.height:
            return run
    return None


def _text(runs: list[TextRun]) -> str:
    return line_of(sorted(runs, key=BY_LEFT)).content.text if runs else ""


def _operand(runs: list[TextRun]) -> str:
    text = _text(runs)
    is_single = SINGLE_TERM.fullmatch(text) and (len(text) < 3 or not text[0].isdigit() or text[-1].isdigit())
    return text if is_single else f"({text})"


def may_be_formula(text: str) -> bool:
    return len(text) < 400 and RELATION.search(text) is not None and len(LONG_WORD.findall(text)) < 5


def latex_of(rows: list[Row]) -> str | None:
    """None if the file does not name one of its glyphs."""
    if any(UNNAMED.search(run.text) for row in rows for run in row):
        return None
    tag = ""
    *rest, last = rows[-1]
    if rest and (number := EQUATION_NUMBER.fullmatch(last.text)) and rest[-1].gap_to(last) > last.height:
        rows, tag = [*rows[:-1], rest], rf" \tag{{{number[1]}}}"
    return terms.finished(terms.matrix([[_term(row)] for row in rows])).latex + tag


def _term(runs: list[TextRun], depth: int = 0) -> Term:
    """Smaller runs off the baseline are the scripts of what stands before them."""
    if not runs:
        return Term()
    main = max(runs, key=lambda run: (round(run.height), len(run.text)))

    def rise(run: TextRun) -> float:
        return (run.baseline - main.baseline) / main.height

    def is_script(run: TextRun) -> bool:
        return depth < MAX_DEPTH and run.height < main.height * SCRIPT_SIZE and abs(rise(run)) > LOWERED_BY

    found: list[Term] = []
    # The limit under "lim" starts before it.
    ordered = sorted(runs, key=lambda run: run.left + is_script(run) * min(run.height, run.width) / 2)
    for are_scripts, group in groupby(ordered, key=is_script):
        parts = list(group)
        if are_scripts:
            below, above = ([run for run in parts if (rise(run) > 0) == is_up] for is_up in (False, True))
            base = found.pop() if found else Term()
            found.append(terms.scripts(base, _term(below, depth + 1), _term(above, depth + 1)))
        else:
            found += [term for run in parts for term in _tokens(run)]
    return terms.row(found)


def _tokens(run: TextRun) -> list[Term]:
    return [run.term] if isinstance(run, Stacked) else list(map(_token, TOKEN.findall(printable(run.text))))


@lru_cache(maxsize=2048)
def _token(text: str) -> Term:
    if len(letters := unicodedata.normalize("NFD", text)) == 2 and letters[1] in ACCENTS:
        return terms.limits(terms.symbols(letters[0]), Term(), Term(letters[1]))
    is_word = text in SHORT_WORDS or (len(text) > 3 and text not in FUNCTIONS)
    return terms.words(f" {text} ") if is_word else terms.symbols(text)
