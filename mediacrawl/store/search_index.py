"""The search index: a file derived from the store, which each search first brings up to date."""

import json
import os
import secrets
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import unquote

from filelock import FileLock

from mediacrawl.errors import Error
from mediacrawl.places import places_of
from mediacrawl.store.folder import DATABASE, SEARCH_INDEX, Store
from mediacrawl.store.queries import Query, hold_still, record_at, revisions
from mediacrawl.store.words import TOKENIZER, expression, fold
from mediacrawl_extractors import Keyframe, Record

if TYPE_CHECKING:
    from mediacrawl.store.vector_index import VectorIndex

# The number goes up with any change to what is indexed, or how.
INDEX = "index-5.sqlite"
# What is searched, how much a match there counts, and where a record has it.
FIELDS: dict[str, tuple[float, Callable[[Record], str | None]]] = {
    "text": (1, lambda record: record.text),
    "screen": (1, lambda record: "\n\n".join(frame.text for frame in frames_with_text(record) if frame.text)),
    "hidden": (0.5, lambda record: record.hidden),
    "comments": (0.5, lambda record: record.comments),
    "description": (3, lambda record: record.description),
    "caption": (3, lambda record: record.fetch.caption if record.fetch else None),
    "title": (10, lambda record: record.title),
    "authors": (
        5,
        lambda record: ", ".join([*record.authors, record.mail.sender or ""] if record.mail else record.authors),
    ),
    "recipients": (3, lambda record: ", ".join(mail.to + mail.cc + mail.bcc) if (mail := record.mail) else None),
    "keywords": (5, lambda record: ", ".join(record.keywords)),
    "album": (4, lambda record: record.audio.album if record.audio else None),
    "anchor": (4, lambda record: record.fetch.anchor if record.fetch else None),
    "filename": (2, lambda record: record.filename),
    "source": (2, lambda record: unquote(record.source)),
}
# `passages` is filled when it is first searched. Its row ids hold a record's position, and below that a place's number.
PLACE_BITS = 32
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS indexed (position INTEGER PRIMARY KEY, id, revised_at, gone, kind, status);
    CREATE TABLE IF NOT EXISTS uncut (position INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS seen (fingerprint, edition);
    CREATE TABLE IF NOT EXISTS centres (model PRIMARY KEY, sample, centre);
    CREATE TABLE IF NOT EXISTS signs (position INTEGER, model, rows, UNIQUE (position, model));
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5({", ".join(FIELDS)}, tokenize = '{TOKENIZER}');
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(text, tokenize = '{TOKENIZER}');"""
SCORE = f"-bm25(words, {', '.join(str(weight) for weight, _ in FIELDS.values())})"
# About as many matches as can be ranked in a tenth of a second.
MOST_RANKED = 50_000
RECORDS_PER_COMMIT = 5000
# A file's time may be this many seconds coarse, so a fresher one does not prove that nothing has changed since.
CLOCK_GRAIN = 2


Result = TypeVar("Result")


class Spot(NamedTuple):
    position: int
    # The number of one of the record's places, if those are searched.
    place: int | None = None


class Selection(NamedTuple):
    """What is searched."""

    passages: bool
    only: Query
    # Words and phrases that no match may have, and a record's position that none may have.
    excluded: Sequence[str] = ()
    without: int | None = None


class Index:
    """Its queries are FTS5's."""

    def __init__(self, index: sqlite3.Connection, store: Store, edition: str, selection: Selection) -> None:
        self._index, self._store, self._edition, self._selection = index, store, edition, selection
        self._table, self._shift = ("passages", PLACE_BITS) if selection.passages else ("words", 0)
        condition, parameters = selection.only.condition()
        self._condition, self._parameters = f"{condition} AND position IS NOT ?", [*parameters, selection.without]

    def count(self, query: str) -> int:
        return int(self._select("count(*)", query).fetchone()[0])

    def best(self, query: str, count: int) -> list[tuple[Spot, float]]:
        score = "-bm25(passages)" if self._selection.passages else SCORE
        rows = self._select(f"{self._table}.rowid, {score}", query, "ORDER BY 2 DESC, 1 LIMIT ?", count)
        return [(self._spot(row), score) for row, score in rows]

    def matches(self, query: str, spot: Spot) -> bool:
        found = f"SELECT 1 FROM {self._table}(?) WHERE rowid = ?"
        return bool(self._index.execute(found, (query, self._row(spot))).fetchone())

    def among(self, query: str, spots: Sequence[Spot]) -> set[Spot]:
        """Those that match."""
        rows = list(map(self._row, spots))
        # The plus sign makes SQLite run the query once, rather than once for each.
        found = f"SELECT rowid FROM {self._table}(?) WHERE +rowid IN (SELECT value FROM json_each(?))"
        return {self._spot(row) for (row,) in self._index.execute(found, (query, json.dumps(rows)))}

    def without_commonest(self, terms: Sequence[str]) -> list[str]:
        """In a huge folder they say little, and ranking all their matches would take seconds. The rarest stays."""
        query = f"SELECT count(*) FROM (SELECT 1 FROM {self._table}(?) LIMIT {MOST_RANKED + 1})"
        counts = {term: self._index.execute(query, (expression([term], "OR"),)).fetchone()[0] for term in terms}
        kept, total = set(), 0
        for term in sorted(counts, key=counts.__getitem__):
            if not total or total + counts[term] <= MOST_RANKED or counts[term] <= MOST_RANKED // 10:
                kept.add(term)
                total += counts[term]
        return [term for term in terms if term in kept]

    def nearest(self, model: str, vector: Any, least: float) -> Iterator[tuple[float, Spot, int]]:
        """Each one's cosine, spot and place, best first. A record may come several times."""
        query = f"SELECT position FROM indexed WHERE NOT ({self._condition})"
        without = [position for (position,) in self._index.execute(query, self._parameters)]
        found = [
            (cosine, Spot(position, place if self._selection.passages else None), place)
            for cosine, position, place in _vector_index(self._index, self._store).nearest(
                self._edition, model, vector, without
            )
            if cosine >= least
        ]
        excluded = self._selection.excluded
        barred = self.among(expression(excluded, "OR"), [spot for _, spot, _ in found]) if excluded else set()
        return (each for each in found if each[1] not in barred)

    def _select(self, columns: str, query: str, ending: str = "", *more: object) -> sqlite3.Cursor:
        if excluded := self._selection.excluded:
            query = f"({query}) NOT ({expression(excluded, 'OR')})"
        rows = f"{self._table}(?) CROSS JOIN indexed ON position = {self._table}.rowid >> {self._shift}"
        return self._index.execute(
            f"SELECT {columns} FROM {rows} WHERE {self._condition} {ending}", (query, *self._parameters, *more)
        )

    def _row(self, spot: Spot) -> int:
        return spot.position << self._shift | (spot.place or 0)

    def _spot(self, row: int) -> Spot:
        return Spot(*divmod(row, 1 << PLACE_BITS)) if self._selection.passages else Spot(row)


def frames_with_text(record: Record) -> list[Keyframe]:
    return [frame for frame in record.video.keyframes if frame.text] if record.video else []


def consult(store: Store, selection: Selection, work: Callable[[Index], Result]) -> Result:
    """Does the work on an index that is up to date. The store is held still."""
    place = _place(store.folder)

    def attempt() -> Result:
        with closing(sqlite3.connect(place / INDEX)) as index:
            index.executescript(SCHEMA)
            edition = _update(index, store, fingerprint)
            if selection.passages:
                _add_passages(index, store)
            return work(Index(index, store, edition, selection))

    with FileLock(place / "lock"):
        for outdated in place.glob("index-*.sqlite"):
            if outdated.name != INDEX:
                outdated.unlink()
        fingerprint = _fingerprint(store.folder)
        hold_still(store)
        with suppress(sqlite3.DatabaseError):
            return attempt()
        for damaged in place.glob(f"{INDEX}*"):
            damaged.unlink()
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            raise Error(f"cannot index {store.folder} in {place}: {error}") from error


def _place(folder: Path) -> Path:
    place = folder / SEARCH_INDEX
    with suppress(OSError):
        place.mkdir(exist_ok=True)
    if place.is_dir() and all(os.access(path, os.W_OK) for path in (place, *place.glob("*.sqlite"))):
        return place
    return Path(_stand_in(place.resolve()).name)


@cache
def _stand_in(place: Path) -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as this process, and starts from the read-only index if there is one."""
    temporary = tempfile.TemporaryDirectory(prefix="mediacrawl-search-")
    with suppress(OSError):
        shutil.copyfile(place / INDEX, Path(temporary.name, INDEX))
    return temporary


def _fingerprint(folder: Path) -> str | None:
    """Differs after any write to the store. None if that cannot be promised."""
    states = []
    for name in (f"{DATABASE}-wal", DATABASE):
        with suppress(FileNotFoundError):
            states.append((folder / name).stat())
    # Readers make an empty log too.
    states = [state for state in states if state.st_size]
    if any(time.time() - state.st_mtime < CLOCK_GRAIN for state in states):
        return None
    return str([(state.st_mtime_ns, state.st_size) for state in states])


def _update(index: sqlite3.Connection, store: Store, fingerprint: str | None) -> str:
    """Returns the index's edition, which changes whenever it does."""
    last_fingerprint, edition = index.execute("SELECT * FROM seen").fetchone() or (None, "")
    if fingerprint and fingerprint == last_fingerprint:
        return str(edition)
    index.execute("DELETE FROM seen")
    vectors = _vector_index(index, store) if store.vectors.models() else None
    current = set(revisions(store))
    indexed = set(index.execute("SELECT position, id, revised_at, gone FROM indexed"))
    valid = set() if vectors and vectors.recentre() else indexed & current
    stale = sorted((position,) for position, *_ in indexed - valid)
    for table in ("indexed", "uncut", "signs"):
        index.executemany(f"DELETE FROM {table} WHERE position = ?", stale)
    index.executemany("DELETE FROM words WHERE rowid = ?", stale)
    index.executemany(
        f"DELETE FROM passages WHERE rowid >= ?1 << {PLACE_BITS} AND rowid < ?1 + 1 << {PLACE_BITS}", stale
    )
    insert = f"INSERT INTO words (rowid, {', '.join(FIELDS)}) VALUES (?{', ?' * len(FIELDS)})"
    for count, stamp in enumerate(sorted(current - valid), 1):
        record = record_at(store, position := stamp[0])
        index.execute("INSERT INTO indexed VALUES (?, ?, ?, ?, ?, ?)", (*stamp, record.kind, record.status))
        index.execute("INSERT INTO uncut VALUES (?)", (position,))
        index.execute(insert, (position, *(fold(read(record) or "") for _, read in FIELDS.values())))
        if vectors:
            vectors.add(position, record)
        if count % RECORDS_PER_COMMIT == 0:
            index.commit()
    edition = edition if edition and indexed == valid == current else secrets.token_hex()
    index.execute("INSERT INTO seen VALUES (?, ?)", (fingerprint, edition))
    index.commit()
    return str(edition)


def _add_passages(index: sqlite3.Connection, store: Store) -> None:
    for count, (position,) in enumerate(index.execute("SELECT position FROM uncut").fetchall(), 1):
        places = enumerate(places_of(record_at(store, position)))
        rows = ((position << PLACE_BITS | number, fold(place.text)) for number, place in places if place.text)
        index.executemany("INSERT INTO passages (rowid, text) VALUES (?, ?)", rows)
        index.execute("DELETE FROM uncut WHERE position = ?", (position,))
        if count % RECORDS_PER_COMMIT == 0:
            index.commit()
    index.commit()


def _vector_index(index: sqlite3.Connection, store: Store) -> "VectorIndex":
    """A search by words alone does not import NumPy."""
    from mediacrawl.store.vector_index import VectorIndex

    return VectorIndex(index, store.vectors)
