"""The words of a paragraph, gathered from runs of text in different fonts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mediacrawl_extractors.blocks import Inline, Run
from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.text.symbol_fonts import as_shown, symbol_font

RAISED, LOWERED = 1, -1
SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
# The bits of a font's `styles`. Word sets and clears a single and a double strike apart from each other.
STRONG, EMPHASIS, STRUCK, DOUBLY_STRUCK, HIDDEN = 1, 2, 4, 8, 16
# White words are hidden unless they are backed: something may lie behind them, or they have an edge.
WHITE, BACKED = 32, 64
FIXED_WIDTH = re.compile(r"courier|consolas|menlo|monaco|console|typewriter|\bmono(?:space)?\b|\bcode\b", re.IGNORECASE)
# Text that was moved up or down by this many points counts as raised or lowered.
LEAST_SHIFT = 3
LONGEST_LONE_SCRIPT = 3


class Font(NamedTuple):
    # RAISED, LOWERED or 0.
    shift: int = 0
    is_code: bool = False
    # The name of the symbol font that it is, if it is one.
    symbols: str = ""
    styles: int = 0

    @property
    def is_hidden(self) -> bool:
        return bool(self.styles & HIDDEN)

    def named(self, family: str) -> "Font":
        return Font(self.shift, _is_fixed_width(family), symbol_font(family), self.styles)

    def shifted(self, amount: float, least: float = 0) -> "Font":
        return Font((amount > 0) - (amount < 0) if abs(amount) >= least else 0, *self[1:])

    def switched(self, style: int, is_on: object) -> "Font":
        styles = self.styles | style if is_on else self.styles & ~style
        return self if styles == self.styles else Font(self.shift, self.is_code, self.symbols, styles)

    def backed(self, is_backed: object = True) -> "Font":
        return self.switched(BACKED, True) if is_backed else self

    def shown(self, text: str) -> str:
        return as_shown(text, self.symbols) if self.symbols else text


PLAIN = Font()


class Piece(NamedTuple):
    text: str
    font: Font
    url: str | None

    def run(self) -> str | Run:
        text, (_, is_code, _, styles), url = self
        if not (url or is_code or (styles and text.strip())):
            return text
        is_struck = bool(styles & (STRUCK | DOUBLY_STRUCK))
        return Run(text, url, None, is_code, bool(styles & STRONG), bool(styles & EMPHASIS), is_struck)


class Line:
    def __init__(self) -> None:
        self.pieces: list[str | Piece | Run] = []
        # By the number of pieces before them.
        self._hidden: dict[int, list[str]] = {}

    def add(self, text: str, font: Font = PLAIN, url: str | None = None) -> None:
        if not text:
            return
        if not text.isascii() and not font.symbols:
            # Apple's programs break a line with the line separator. A soft hyphen is not shown.
            text = text.replace("\u2028", "\n").replace("\xad", "")
        if font.styles >= WHITE:
            font = self._seen(text, font)
        if font == PLAIN and not url:
            self.pieces.append(text)
        elif font.is_hidden:
            self._hidden.setdefault(len(self.pieces), []).append(font.shown(text))
        else:
            self.pieces.append(Piece(font.shown(text), font, url))

    def _seen(self, text: str, font: Font) -> Font:
        if font.styles & (WHITE | BACKED | HIDDEN) != WHITE or text.isspace():
            return Font(*font[:3], font.styles % WHITE)
        # Unlike other hidden words, they leave a gap.
        if self.text_from(-1)[-1:].strip():
            self.pieces.append(" ")
        return font.switched(HIDDEN, True)

    def add_formula(self, formula: Formula, font: Font = PLAIN) -> None:
        if font.is_hidden:
            self.add(formula.text, Font(styles=HIDDEN))
        elif formula.text:
            self.pieces.append(Run(formula.text, latex=formula.latex))

    def hand_over_hidden(self, draft: Draft) -> None:
        """Each stretch of hidden words becomes a line of the record's `hidden`."""
        for texts in self._hidden.values():
            draft.hide("".join(texts))
        self._hidden.clear()

    def text_from(self, start: int) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self.pieces[start:])

    def content(self) -> Inline:
        if len(self.pieces) < 2 and isinstance(only := self.pieces[0] if self.pieces else "", str):
            return only
        runs: list[str | Run] = []
        for sort, group in groupby(self.pieces, _sort):
            if sort is str:
                runs.append("".join(map(str, group)))
            elif sort is Run:
                runs += (piece for piece in group if isinstance(piece, Run))
            else:
                runs += self._styled([piece for piece in group if isinstance(piece, Piece)])
        return simplest(list(_parted(runs)) if len(runs) > 1 else runs)

    def _styled(self, pieces: list[Piece]) -> list[str | Run]:
        """They have one shift and one link. An exponent may change its font halfway."""
        _, font, url = pieces[0]
        text = "".join(piece.text for piece in pieces) if font.shift else ""
        # People raise a whole paragraph to make it small.
        if font.shift and (len(pieces) < len(self.pieces) or len(text.strip()) <= LONGEST_LONE_SCRIPT):
            text = raised(text) if font.shift == RAISED else lowered(text)
            return [Piece(text, Font(styles=font.styles), url).run()]
        return [piece.run() for piece in pieces]


def simplest(runs: list[str | Run]) -> Inline:
    texts = [run for run in runs if isinstance(run, str)]
    return "".join(texts) if len(texts) == len(runs) else runs


def runs_of(content: Inline) -> list[str | Run]:
    return [content] if isinstance(content, str) else list(content)


def in_fonts(runs: Iterable[tuple[str, Font]]) -> Inline:
    line = Line()
    for text, font in runs:
        line.add(text, font)
    return line.content()


def linked(content: Inline, url: str | None) -> Inline:
    if not url:
        return content
    return [Run(run, url) if isinstance(run, str) else run._replace(url=run.url or url) for run in runs_of(content)]


def without_start(content: Inline, length: int) -> Inline:
    runs: list[str | Run] = []
    for run in runs_of(content):
        text = run if isinstance(run, str) else run.text
        if len(text) > length:
            runs.append(text[length:] if isinstance(run, str) else run._replace(text=text[length:]))
        length = max(length - len(text), 0)
    return simplest(runs)


def is_all_code(content: Inline) -> bool:
    if isinstance(content, str):
        return False
    marked = [isinstance(run, Run) and run.is_code for run in content if isinstance(run, Run) or run.strip()]
    return bool(marked) and all(marked)


def without_code(content: Inline) -> Inline:
    runs = (run if isinstance(run, str) else run._replace(is_code=False) for run in runs_of(content))
    return simplest([run.text if isinstance(run, Run) and not any(run[1:]) else run for run in runs])


def _parted(runs: list[str | Run]) -> Iterator[str | Run]:
    """Two and a half is not 21/2, and two equations are not one."""
    before, was_formula = "", False
    for run in runs:
        text, is_formula = (run, False) if isinstance(run, str) else (run.text, bool(run.latex))
        are_digits = before[-1:].isdecimal() and text[:1].isdecimal()
        if is_formula + was_formula + are_digits > 1:
            yield " "
        yield run
        before, was_formula = text, is_formula


def _sort(piece: str | Piece | Run) -> object:
    return (
        (piece.font.shift, piece.url, piece.font.styles & (STRUCK | DOUBLY_STRUCK))
        if isinstance(piece, Piece)
        else type(piece)
    )


@lru_cache(maxsize=256)
def _is_fixed_width(family: str) -> bool:
    return FIXED_WIDTH.search(family) is not None
