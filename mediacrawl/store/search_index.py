"""The full-text index: a file derived from the store, which each search first brings up to date."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from filelock import FileLock

from mediacrawl.errors import Error
from mediacrawl.store.folder import DATABASE, SEARCH_INDEX, Store
from mediacrawl.store.queries import Query, hold_still, record_at, revisions
from mediacrawl.store.words import TOKENIZER, fold
from mediacrawl_extractors import Keyframe, Record

# The number goes up with any change to what is indexed, or how.
INDEX = "index-4.sqlite"
# What is searched, how much a match there counts, and where a record has it.
FIELDS: dict[str, tuple[float, Callable[[Record], str | None]]] = {
    "text": (1, lambda record: record.text),
    "screen": (1, lambda record: "\n\n".join(frame.text for frame in frames_with_text(record) if frame.text)),
    "hidden": (0.5, lambda record: record.hidden),
    "comments": (0.5, lambda record: record.comments),
    "description": (3, lambda record: record.description),
    "caption": (3, lambda record: record.fetch.caption if record.fetch else None),
    "title": (10, lambda record: record.title),
    "authors": (5, lambda record: ", ".join(record.authors)),
    "recipients": (3, lambda record: ", ".join(mail.to + mail.cc + mail.bcc) if (mail := record.mail) else None),
    "keywords": (5, lambda record: ", ".join(record.keywords)),
    "album": (4, lambda record: record.audio.album if record.audio else None),
    "anchor": (4, lambda record: record.fetch.anchor if record.fetch else None),
    "filename": (2, lambda record: record.filename),
    "source": (2, lambda record: unquote(record.source)),
}
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS indexed (position INTEGER PRIMARY KEY, id, revised_at, gone, kind, status);
    CREATE TABLE IF NOT EXISTS seen (fingerprint);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5({", ".join(FIELDS)}, tokenize = '{TOKENIZER}');"""
SCORE = f"-bm25(words, {', '.join(str(weight) for weight, _ in FIELDS.values())})"
RECORDS_PER_COMMIT = 5000
# A file's time may be this many seconds coarse, so a fresher one does not prove that nothing has changed since.
CLOCK_GRAIN = 2


class Matches(NamedTuple):
    # Positions and scores, best first.
    page: list[tuple[int, float]]
    total: int
    # The index of the query that matched.
    query: int


def frames_with_text(record: Record) -> list[Keyframe]:
    return [frame for frame in record.video.keyframes if frame.text] if record.video else []


def find(store: Store, queries: Sequence[str], only: Query, limit: int, offset: int) -> Matches:
    """For the first FTS5 query that matches anything. The store is held still."""
    place = _place(store.folder)

    def attempt() -> Matches:
        with closing(sqlite3.connect(place / INDEX)) as index:
            index.executescript(SCHEMA)
            _update(index, store, fingerprint)
            for number, query in enumerate(queries):
                if total := _count(index, query, only):
                    return Matches(_ranked(index, query, only, limit, offset), total, number)
            return Matches([], 0, 0)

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


def _update(index: sqlite3.Connection, store: Store, fingerprint: str | None) -> None:
    if index.execute("SELECT 1 FROM seen WHERE fingerprint = ?", (fingerprint,)).fetchone():
        return
    index.execute("DELETE FROM seen")
    current = set(revisions(store))
    indexed = set(index.execute("SELECT position, id, revised_at, gone FROM indexed"))
    stale = sorted((position,) for position, *_ in indexed - current)
    index.executemany("DELETE FROM indexed WHERE position = ?", stale)
    index.executemany("DELETE FROM words WHERE rowid = ?", stale)
    insert = f"INSERT INTO words (rowid, {', '.join(FIELDS)}) VALUES (?{', ?' * len(FIELDS)})"
    for count, stamp in enumerate(sorted(current - indexed), 1):
        record = record_at(store, stamp[0])
        index.execute("INSERT INTO indexed VALUES (?, ?, ?, ?, ?, ?)", (*stamp, record.kind, record.status))
        index.execute(insert, (stamp[0], *(fold(read(record) or "") for _, read in FIELDS.values())))
        if count % RECORDS_PER_COMMIT == 0:
            index.commit()
    index.execute("INSERT INTO seen VALUES (?)", (fingerprint,))
    index.commit()


def _matching(query: str, only: Query) -> tuple[str, list[object]]:
    condition, parameters = only.condition()
    return f"FROM words(?) CROSS JOIN indexed ON position = words.rowid WHERE {condition}", [query, *parameters]


def _count(index: sqlite3.Connection, query: str, only: Query) -> int:
    rows, parameters = _matching(query, only)
    return int(index.execute(f"SELECT count(*) {rows}", parameters).fetchone()[0])


def _ranked(index: sqlite3.Connection, query: str, only: Query, limit: int, offset: int) -> list[tuple[int, float]]:
    rows, parameters = _matching(query, only)
    best_first = f"SELECT position, {SCORE} {rows} ORDER BY 2 DESC, 1 LIMIT ? OFFSET ?"
    return index.execute(best_first, (*parameters, limit, offset)).fetchall()
