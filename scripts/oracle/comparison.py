"""Finds the words and symbols that a text misses, adds, fuses, splits or has out of order."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Literal, NamedTuple

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# Words, the tildes of a strike, and any other character. Scripts without spaces count by the character.
TOKEN = re.compile(rf"[^\W_{UNSPACED}]+|~~|\S")
INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
# Punctuation is the reader's choice, but for these.
SIGNS = "%‰&@§"
CONTEXT = 5
# A stretch has moved if this share of its words is found on the other side.
MOVED_SHARE = 0.8


class Piece(NamedTuple):
    """Some of what the oracle shows. Pieces are joined as they are, so they bring their own spaces."""

    text: str
    # The likely cause of a difference here, such as the name of its element.
    place: str = ""
    # A record may leave out what is "optional", and must leave out what is "hidden".
    state: Literal["shown", "optional", "hidden"] = "shown"


class Difference(NamedTuple):
    kind: Literal["missed", "added", "fused", "split", "out of order"]
    place: str
    words: list[str]
    # The words, in brackets, between their neighbours.
    example: str

    @property
    def cause(self) -> str:
        symbols = " symbol" if not any(word.isalnum() for word in self.words) else ""
        return f"{self.kind}{' strike' if set(self.words) == {'~~'} else symbols}: {self.place}"


def tokens_of(text: str) -> list[str]:
    return [found[0] for found in _tokens(_folded(text))]


def differences(pieces: Iterable[Piece], told: str) -> list[Difference]:
    wanted, sources, spare = _wanted(list(pieces))
    found = tokens_of(told)
    # Each is a place in `wanted` with the words missed there, and one in `found` with the words added there.
    gaps: list[tuple[int, list[str], int, list[str]]] = []
    result = []
    for start, end, other_start, other_end in _gaps(wanted, found):
        missed, added = wanted[start:end], found[other_start:other_end]
        if missed and "".join(missed) == "".join(added):
            kind: Literal["fused", "split"] = "fused" if len(added) < len(missed) else "split"
            result.append(Difference(kind, sources[end - 1].place, missed, _example(wanted, start, end)))
        else:
            gaps.append((start, missed, other_start, added))
    all_missed = Counter(word for gap in gaps for word in gap[1])
    all_added = Counter(word for gap in gaps for word in gap[3])
    for start, missed, other_start, added in gaps:
        place = sources[min(start, len(sources) - 1)].place if sources else ""
        if missed:
            example = _example(wanted, start, start + len(missed))
            result.append(Difference("out of order" if _take(missed, all_added) else "missed", place, missed, example))
        if added and not _take(added, all_missed):
            origins = [spare[word] for word in added if word in spare]
            if len(origins) >= MOVED_SHARE * len(added):
                if not (hidden := [piece for piece in origins if piece.state == "hidden"]):
                    continue
                place = f"hidden {hidden[0].place}"
            result.append(Difference("added", place, added, _example(found, other_start, other_start + len(added))))
    return result


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold()


def _tokens(text: str) -> Iterator[re.Match[str]]:
    for found in TOKEN.finditer(text):
        first = found[0][0]
        if first.isalnum() or first in SIGNS or unicodedata.category(first) in ("Sm", "Sc", "So", "Co"):
            yield found


def _wanted(pieces: list[Piece]) -> tuple[list[str], list[Piece], dict[str, Piece]]:
    """The words that are shown, the piece of each, and a piece for each word that is optional or hidden."""
    shown = [piece for piece in pieces if piece.state == "shown"]
    texts = [_folded(piece.text) for piece in shown]
    ends, tokens = list(accumulate(map(len, texts))), list(_tokens("".join(texts)))
    others = [piece for state in ("hidden", "optional") for piece in pieces if piece.state == state]
    spare = {word: piece for piece in others for word in tokens_of(piece.text)}
    return [found[0] for found in tokens], [shown[bisect_right(ends, found.start())] for found in tokens], spare


def _gaps(one: list[str], other: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Where they differ. difflib alone takes minutes over a book, so it gets only what lies between anchors."""
    at = other_at = 0
    for end, other_end in [*_anchors(one, other), (len(one), len(other))]:
        if (words := one[at:end]) != (others := other[other_at:other_end]):
            for change, *edges in SequenceMatcher(None, words, others, len(others) > 2000).get_opcodes():
                if change != "equal":
                    yield at + edges[0], at + edges[1], other_at + edges[2], other_at + edges[3]
        at, other_at = end + 1, other_end + 1


def _anchors(one: list[str], other: list[str]) -> list[tuple[int, int]]:
    """The longest chain, in the order of both, of the runs of three words that each has once."""
    places, others = _unique_runs(one), _unique_runs(other)
    pairs = [(at, others[run]) for run, at in places.items() if run in others]
    ends: list[int] = []
    ranks = []
    for _, at in pairs:
        ranks.append(rank := bisect_left(ends, at))
        ends[rank : rank + 1] = [at]
    chain: list[tuple[int, int]] = []
    for pair, rank in zip(pairs[::-1], ranks[::-1], strict=True):
        if rank == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _unique_runs(words: list[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(words, words[1:], words[2:], strict=False))
    counts = Counter(runs)
    return {run: at + 1 for at, run in enumerate(runs) if counts[run] == 1}


def _take(words: list[str], others: Counter[str]) -> bool:
    """Whether the words are among the others, which then lose them."""
    common = Counter(words) & others
    if is_found := common.total() >= MOVED_SHARE * len(words):
        others.subtract(common)
    return is_found


def _example(words: list[str], start: int, end: int) -> str:
    own = " ".join(words[start : min(end, start + 3 * CONTEXT)]) + (" …" if end - start > 3 * CONTEXT else "")
    return " ".join([*words[max(start - CONTEXT, 0) : start], f"[{own}]", *words[end : end + CONTEXT]])
