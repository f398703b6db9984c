"""Finds where in a text a query matches, by the same rules as the index."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing

from mediacrawl.store.words import TOKENIZER, expression, fold, origins

# SQLite marks a text in time that grows with its length times its matches, so it is given only one passage.
PASSAGE, OVERLAP = 1000, 300
WORD_END = re.compile(r"\w{0,60}")
MARKED = re.compile("\x02([^\x03]*)\x03")

Span = tuple[int, int]


def best_matches(text: str, phrases: Sequence[str]) -> list[Span]:
    """The matches in the passage that has all the phrases, or else suits them best."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE passages USING fts5(words, tokenize = '{TOKENIZER}')")
        rows = ((start, fold(text[start:end])) for start, end in _passages(text))
        database.executemany("INSERT INTO passages (rowid, words) VALUES (?, ?)", rows)
        for operator in ("AND", "OR"):
            query = expression(phrases, operator)
            best = database.execute("SELECT rowid FROM passages(?) ORDER BY bm25(passages), rowid LIMIT 1", (query,))
            for (start,) in best.fetchall():
                marking = "SELECT highlight(passages, 0, char(2), char(3)) FROM passages(?) WHERE rowid = ?"
                return _traced(database.execute(marking, (query, start)).fetchone()[0], text, start)
    return []


def _passages(text: str) -> Iterable[Span]:
    for start in range(0, max(1, len(text) - OVERLAP), PASSAGE - OVERLAP):
        yield start and _word_end(text, start), _word_end(text, start + PASSAGE)


def _word_end(text: str, offset: int) -> int:
    rest = WORD_END.match(text, offset)
    return rest.end() if rest else offset


def _traced(marked: str, text: str, start: int) -> list[Span]:
    """Where in the text the marks of the folded passage lie."""
    origin = origins(text[start : start + 2 * PASSAGE])
    spans = []
    for earlier, found in enumerate(MARKED.finditer(marked)):
        first = found.start() - 2 * earlier
        spans.append((start + origin[first], start + origin[first + len(found[1]) - 1] + 1))
    return spans
