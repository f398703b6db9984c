"""Reads a query: words, "phrases", OR and -word."""

import re
import unicodedata
from typing import NamedTuple

from mediacrawl.errors import UsageError
from mediacrawl.store.words import HAN, HANGUL, fold

# A phrase in any quotation marks, or a word. A mark that is never closed is mere punctuation.
# A minus excludes only at the start of a word, and not before a digit: -5 is a number.
TERM = re.compile(
    '((?<!\\S)-(?=[^\\W\\d_]|["“„«»「]))?(?:["“”„«»「]([^"“”„«»「」]*)["“”«»」]|([^\\s"“”„«»「」,;，、；。]+))'
)
CHARACTER_PAIR = re.compile(f"(?=([{HAN}{HANGUL}]{{2}}))")
LONGEST_QUERY = 2000


class ParsedQuery(NamedTuple):
    # A match has one term of each group.
    groups: list[list[str]]
    # The fallback if nothing has every group: any term, or a pair of its characters in a script without spaces.
    parts: list[str]
    excluded: list[str]
    # The text to search for by meaning. Empty if the query is literal: a phrase, OR, or only numbers.
    gist: str = ""

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(term for group in self.groups for term in group))


def parse(query: str) -> ParsedQuery:
    if len(query) > LONGEST_QUERY:
        raise UsageError(f"a query may have at most {LONGEST_QUERY:,} characters")
    query = unicodedata.normalize("NFC", query.encode(errors="replace").decode())
    found = [(minus, phrase, word) for minus, phrase, word in TERM.findall(query) if fold(phrase or word).strip()]
    wanted = [(phrase, word) for minus, phrase, word in found if not minus]
    groups: list[list[str]] = []
    pairs, is_joined = [], False
    for number, (phrase, word) in enumerate(wanted):
        if word == "OR" and 0 < number < len(wanted) - 1:
            is_joined = True
            continue
        groups.append([*(groups.pop() if is_joined else ()), phrase or word])
        pairs += CHARACTER_PAIR.findall(word)
        is_joined = False
    terms = [term for group in groups for term in group]
    is_literal = len(terms) > len(groups) or any(phrase for phrase, _ in wanted) or all(map(has_digit, terms))
    return ParsedQuery(
        list(map(list, dict.fromkeys(map(tuple, groups)))),
        list(dict.fromkeys(terms + pairs)),
        [phrase or word for minus, phrase, word in found if minus],
        "" if is_literal else TERM.sub(lambda term: "" if term[1] else term[0], query).strip(),
    )


def has_digit(term: str) -> bool:
    return any(map(str.isdecimal, term))
