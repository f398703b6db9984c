"""Compares what two addresses say, in any language."""

import re
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from mediacrawl.store.words import UNSPACED
from mediacrawl_extractors import Record

SAMPLE = 20_000
WORD = re.compile(r"\w(?:\S*\w)?")
# A time, a request's id or an address. A wall may show another to each visitor.
NOISE = re.compile(r"[\d/]|.{21}")
# The shares of words that two copies of one page may differ in, and that an edited page keeps.
MOST_DIFFERENT, LEAST_KEPT = 0.1, 0.5


class WordSet(NamedTuple):
    """The words of a record, as sets of their hashes."""

    words: frozenset[int]
    # Without the noise, and without the words of its own address.
    core: frozenset[int]

    @classmethod
    def of(cls, record: Record) -> "WordSet":
        text = f"{record.title or ''} {(record.text or '')[:SAMPLE]}".casefold()
        address = unquote(record.source).casefold()
        if len(path := "/" + address.split("/", 3)[-1]) > 1:
            text = text.replace(path, " ")  # A wall may name what was asked for.
        if not (words := set(WORD.findall(UNSPACED.sub(r" \g<0> ", text)))):
            return cls.standing_for(record.mime if record.kind == "html" else record.sha256)
        echoes = {*re.split(r"\W", address), *re.split("[/?&=]", address)}
        return cls(_hashes(words), _hashes({word for word in words - echoes if not NOISE.search(word)}))

    @classmethod
    def standing_for(cls, name: str | None) -> "WordSet":
        """A stand-in for a resource without words, such as a picture."""
        return cls(hashes := _hashes({name or ""}), hashes)

    def is_kept_in(self, other: "WordSet") -> bool:
        return len(self.words & other.words) >= LEAST_KEPT * len(self.words)


def are_alike(one: frozenset[int], other: frozenset[int]) -> bool:
    room = MOST_DIFFERENT * (len(one) + len(other))
    return abs(len(one) - len(other)) <= room and len(one ^ other) <= room


def _hashes(words: set[str]) -> frozenset[int]:
    return frozenset(crc32(word.encode(errors="replace")) for word in words)
