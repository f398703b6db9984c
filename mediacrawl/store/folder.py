"""Opens an output folder, to write it or only to read it."""

import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath

from mediacrawl.errors import Error, UsageError
from mediacrawl.store.assets import Assets
from mediacrawl.store.families import Families
from mediacrawl.store.frontier import Frontier
from mediacrawl.store.history import History
from mediacrawl.store.inbox import INBOX
from mediacrawl.store.listed import Listed
from mediacrawl.store.outages import Outages
from mediacrawl.store.records import Records
from mediacrawl.store.seed_rows import SeedRows
from mediacrawl.store.site_signals import SignalsBySite
from mediacrawl.store.sources import Sources
from mediacrawl.store.unrendered import Unrendered
from mediacrawl.store.vectors import Vectors
from mediacrawl.store.versions import Versions
from mediacrawl_extractors import ASSETS, MB, PENDING, SCRATCH

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
DATABASE, SNAPSHOT, LOCK = "store.sqlite", "records.jsonl", ".lock"
SEARCH_INDEX, WARCS = ".search", "warc"
OWN_NAMES = (
    DATABASE,
    DATABASE + "-wal",
    DATABASE + "-shm",
    SNAPSHOT,
    LOCK,
    ASSETS,
    SCRATCH,
    PENDING,
    INBOX,
    SEARCH_INDEX,
    WARCS,
)
# `is_in_use` holds the lock for an instant.
LOCK_PATIENCE = 0.5


class Store:
    """Changes gather in one transaction until `commit`. Whatever is committed survives kill -9."""

    def __init__(self, folder: Path, database: sqlite3.Connection, is_temporary: bool = False) -> None:
        self.folder, self.is_temporary = folder, is_temporary
        self.scratch = folder / SCRATCH
        self.frontier = Frontier(database)
        self.history, self.assets = History(database), Assets(database)
        self.sources, self.outages = Sources(database), Outages(database)
        self.versions = Versions(database, self.assets)
        self.records = Records(database, self.history, self.assets, self.versions)
        self.seed_rows = SeedRows(database)
        self.families = Families(database)
        self.site_signals = SignalsBySite(database)
        self.vectors = Vectors(database)
        self.listed = Listed(database)
        self.unrendered = Unrendered(database)
        # For the other modules of this package alone.
        self.database = database

    def fact(self, name: str) -> str | None:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_fact(self, name: str, value: str) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def work_on(self, sources: Iterable[str]) -> None:
        """Makes the sources with these addresses the active ones, and takes up their queue."""
        self.sources.activate(sources, only=True)
        self.frontier.resume()

    def outdate_copies(self) -> None:
        """Something was erased or redacted, and must not stay in vectors, in the search index or in SQLite's log."""
        self.set_fact("outdated_copies", "yes")

    def clear(self) -> None:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in self.database.execute(query).fetchall():
            self.database.execute(f'DELETE FROM "{table}"')
        self.frontier.rows.forget()
        self.site_signals.get.cache_clear()

    def commit(self) -> None:
        self.database.commit()

    def write_snapshot(self) -> None:
        """Replaces records.jsonl, at one stroke, with what has been committed."""
        self.database.rollback()
        unfinished = self.scratch / SNAPSHOT
        with unfinished.open("wb", buffering=MB) as snapshot:
            snapshot.writelines(self.records.lines())
            snapshot.flush()
            os.fsync(snapshot.fileno())
        unfinished.replace(self.folder / SNAPSHOT)

    @contextmanager
    def ending_in_snapshot(self) -> Iterator[None]:
        """After a failure the snapshot may well fail too, which must not hide the cause."""
        try:
            yield
        except BaseException:
            with suppress(OSError, sqlite3.Error):
                self.write_snapshot()
            raise
        self.write_snapshot()
        # Until now the snapshot pointed to them.
        self._remove_unused_assets()
        if self.fact("outdated_copies") == "yes":
            self._remove_copies()

    def _remove_copies(self) -> None:
        if (place := self.folder / SEARCH_INDEX).is_dir():
            with _lock(place / "lock"):
                for index in place.glob("index-*"):
                    index.unlink()
        self.vectors.remove_unused(self.records.get)
        self.set_fact("outdated_copies", "no")
        self.commit()
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _remove_unused_assets(self) -> None:
        # Once the log is on the disk, not even a power cut brings back a record that needs one.
        self.database.execute("PRAGMA wal_checkpoint")
        self.assets.remove_unused(self.folder)


@contextmanager
def open_to_write(folder: Path) -> Iterator[Store]:
    """Makes the folder if need be, and holds it against other runs."""
    with _plain_errors(folder), ExitStack() as stack:
        if (folder / DATABASE).exists():
            with _connect_to_read(folder) as database:
                _version(folder, database)  # Before anything is touched.
        elif (folder / SNAPSHOT).exists():
            raise UsageError(f"{folder} has a {SNAPSHOT} but no {DATABASE}, so it cannot be resumed; choose another")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(_lock(folder / LOCK, LOCK_PATIENCE))
        except TimeoutError:
            raise Error(
                f"{folder} is in use by another mediacrawl run; wait for it, or choose another folder"
            ) from None
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        (folder / SCRATCH).mkdir(exist_ok=True)
        stack.callback(shutil.rmtree, folder / SCRATCH, ignore_errors=True)
        database = stack.enter_context(closing(sqlite3.connect(folder / DATABASE, cached_statements=500)))
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000;"
        )
        if (version := _version(folder, database)) < FORMAT_VERSION:
            if version == 0:
                database.executescript(f"BEGIN; {_schema()}")
            else:
                from mediacrawl.store.old_formats import migrate

                log.warning("Bringing %s to format %d, which earlier versions cannot open", folder, FORMAT_VERSION)
                migrate(Store(folder, database), version, _schema())
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            database.commit()
        yield Store(folder, database)


@contextmanager
def open_temporary() -> Iterator[Store]:
    """For a run without an output folder. Nobody else reads it and no run resumes it, so it needs no lock or log."""
    with tempfile.TemporaryDirectory(prefix="mediacrawl-") as name, _plain_errors(folder := Path(name)):
        (folder / SCRATCH).mkdir()
        # A database without a name stays in SQLite's cache, and goes to a temporary file only beyond that.
        with closing(sqlite3.connect("")) as database:
            database.executescript(
                f"PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -32000; BEGIN; {_schema()} COMMIT"
            )
            yield Store(folder, database, is_temporary=True)


@contextmanager
def open_to_read(folder: Path) -> Iterator[Store]:
    """Works while a run writes the folder."""
    if not (folder / DATABASE).is_file():
        raise UsageError(f"{folder} is not a mediacrawl output folder: it has no {DATABASE}")
    with _plain_errors(folder), _connect_to_read(folder) as database:
        if (version := _version(folder, database)) == 0:
            raise Error(f"{folder} holds nothing yet")
        if version < FORMAT_VERSION:
            from mediacrawl.store.old_formats import disguise

            disguise(database, version, _schema())
        database.execute("PRAGMA query_only = ON")
        yield Store(folder, database)


def is_in_use(folder: Path) -> bool:
    try:
        with _lock(folder / LOCK, 0.05):
            return False
    except TimeoutError:
        return True
    except OSError:
        return False  # No run can be writing a folder that cannot be written.


def _lock(path: Path, patience: float = -1) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path, timeout=patience)


def _connect_to_read(folder: Path) -> closing[sqlite3.Connection]:
    # Reading a WAL database makes files beside it, which only "immutable" spares a read-only folder.
    frozen = not os.access(folder, os.W_OK) and not (folder / f"{DATABASE}-wal").exists()
    address = sqlite_address((folder / DATABASE).absolute()) + ("?immutable=1" if frozen else "")
    return closing(sqlite3.connect(address, uri=True, check_same_thread=False))


def sqlite_address(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a UNC path goes into the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


def _schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text("utf-8")


def _version(folder: Path, database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise Error(f"{folder} was written by a newer mediacrawl (format {version}); upgrade to open it")
    return version


@contextmanager
def _plain_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # That is standard output's, not the folder's.
    except sqlite3.DatabaseError as error:
        raise Error(f"cannot use {folder / DATABASE}: {error}") from error
    except OSError as error:
        raise Error(f"cannot use {folder}: {error.strerror or error}") from error
