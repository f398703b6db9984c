"""The words of a paragraph, gathered from runs of text in different fonts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mediacrawl_extractors.blocks import Inline, Run
from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formulas import Formula

RAISED, LOWERED = 1, -1
SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
# The Symbol font has Greek letters in the places of Latin ones.
SYMBOL_FONT = dict(
    zip(
        "abcdefghijklmnopqrstuwxyzCDFGHLPQRSUWXY£³±´¸¹»°¥®¬Öå·¢¶º¼ÎÞò",
        "αβχδεφγηιϕκλμνοπθρστυωξψζΧΔΦΓΗΛΠΘΡΣΥΩΞΨ≤≥±×÷≠≈°∞→←√∑•′∂≡…∈⇒∫",
        strict=True,
    )
)
# Programs store its characters as they are, or among the private code points.
SYMBOL_CODES = {0xF000 + code: chr(code) for code in range(0x20, 0x7F)} | {
    start + ord(stored): shown for stored, shown in SYMBOL_FONT.items() for start in (0, 0xF000)
}
FIXED_WIDTH = re.compile(r"courier|consolas|menlo|monaco|console|typewriter|\bmono(?:space)?\b|\bcode\b", re.IGNORECASE)
# Text that was moved up or down by this many points counts as raised or lowered.
LEAST_SHIFT = 3
LONGEST_LONE_SCRIPT = 3


class Font(NamedTuple):
    # RAISED, LOWERED or 0.
    shift: int = 0
    is_code: bool = False
    is_symbol: bool = False

    def named(self, family: str) -> "Font":
        return Font(self.shift, _is_fixed_width(family), family == "Symbol")

    def shifted(self, amount: float, least: float = 0) -> "Font":
        return self._replace(shift=(amount > 0) - (amount < 0) if abs(amount) >= least else 0)


PLAIN = Font()


class Piece(NamedTuple):
    text: str
    font: Font
    url: str | None


class Line:
    def __init__(self) -> None:
        self.pieces: list[str | Piece | Run] = []

    def add(self, text: str, font: Font = PLAIN, url: str | None = None) -> None:
        if text:
            self.pieces.append(Piece(text, font, url) if url or font != PLAIN else text)

    def add_formula(self, formula: Formula) -> None:
        if formula.text:
            self.pieces.append(Run(formula.text, latex=formula.latex))

    def text_from(self, start: int) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self.pieces[start:])

    def content(self) -> Inline:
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
        texts = [piece.text.translate(SYMBOL_CODES) if piece.font.is_symbol else piece.text for piece in pieces]
        _, font, url = pieces[0]
        text = "".join(texts)
        # People raise a whole paragraph to make it small.
        if font.shift and (len(pieces) < len(self.pieces) or len(text.strip()) <= LONGEST_LONE_SCRIPT):
            text = raised(text) if font.shift == RAISED else lowered(text)
            return [Run(text, url) if url else text]
        marked = zip(texts, (piece.font.is_code for piece in pieces), strict=True)
        return [Run(each, url, is_code=is_code) if url or is_code else each for each, is_code in marked]


def simplest(runs: list[str | Run]) -> Inline:
    texts = [run for run in runs if isinstance(run, str)]
    return "".join(texts) if len(texts) == len(runs) else runs


def runs_of(content: Inline) -> list[str | Run]:
    return [content] if isinstance(content, str) else list(content)


def shifted_text(runs: Iterable[tuple[str, int]]) -> str:
    """Takes each run's text and shift."""
    line = Line()
    for text, shift in runs:
        line.add(text, Font(shift))
    return "".join(map(str, runs_of(line.content())))


def is_all_code(content: Inline) -> bool:
    if isinstance(content, str):
        return False
    marked = [isinstance(run, Run) and run.is_code for run in content if isinstance(run, Run) or run.strip()]
    return bool(marked) and all(marked)


def without_code(content: Inline) -> Inline:
    return simplest(
        [run.text if isinstance(run, Run) and not (run.url or run.latex) else run for run in runs_of(content)]
    )


def _parted(runs: list[str | Run]) -> Iterator[str | Run]:
    """Two and a half is not 21/2."""
    before, was_formula = "", False
    for run in runs:
        text, is_formula = (run, False) if isinstance(run, str) else (run.text, bool(run.latex))
        if (is_formula or was_formula) and before[-1:].isdecimal() and text[:1].isdecimal():
            yield " "
        yield run
        before, was_formula = text, is_formula


def _sort(piece: str | Piece | Run) -> object:
    return (piece.font.shift, piece.url) if isinstance(piece, Piece) else type(piece)


@lru_cache(maxsize=256)
def _is_fixed_width(family: str) -> bool:
    return FIXED_WIDTH.search(family) is not None
