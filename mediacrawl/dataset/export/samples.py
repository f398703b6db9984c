"""A sample is a file with its text and its facts. They are made on all cores, and come out in the records' order."""

import shutil
import threading
import uuid
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from tempfile import mkdtemp
from typing import NamedTuple

from mediacrawl.dataset.export.columns import COLUMNS, Value
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.settings import Settings
from mediacrawl.store.assets import asset_file
from mediacrawl_extractors import ExtractionError, Record

# What is left out, and why.
NO_ORIGINAL = "records without their original, which only a run with --keep-files puts in the folder"
UNDECODABLE = "records whose file cannot be decoded"
DESCRIBED = ("id", "source", "kind", "title", "authors", "referrer", "license", "opt_out", "language", "given")
RECORDS_AHEAD_PER_CORE = 4


class Sample(NamedTuple):
    record: Record
    file: Path
    text: str
    facts: dict[str, Value]
    # For a part of the record, such as a clip: its place among them, from 1.
    number: int | None = None

    @property
    def tag(self) -> str:
        """A suffix for its name, which tells it from the record's other samples."""
        return f"-{self.number:05}" if self.number else ""

    def described(self) -> dict[str, Value]:
        """Readers take a column's type from its first rows, so none may be null, or an empty list."""
        return {name: COLUMNS[name].read(self.record) or "" for name in DESCRIBED} | self.facts


# Yields a record's samples, and the reason for each thing that it leaves out.
Maker = Callable[[Record, "SampleFactory"], Iterable[Sample | str]]


class SampleFactory:
    """Makes the samples of the records in `folder`, with `scratch` for the files that it writes."""

    def __init__(self, folder: Path, scratch: Path, options: ViewOptions, left_out: Counter[str]) -> None:
        self._folder, self.options, self._left_out = folder, options, left_out
        self._scratch = Path(mkdtemp(dir=scratch))
        self._is_stopped = threading.Event()

    def asset(self, path: str | None) -> Path | None:
        return asset_file(self._folder, path)

    def original(self, record: Record) -> Path | None:
        return self.asset(next((asset.path for asset in record.assets if asset.role == "original"), None))

    def new_file(self, ending: str) -> Path:
        return self._scratch / (uuid.uuid4().hex + ending)

    def heartbeat(self) -> None:
        """Long work calls this, so that Ctrl-C ends it."""
        if self._is_stopped.is_set():
            raise CancelledError

    def samples(self, records: Iterable[Record], make: Maker) -> Generator[Sample, None, None]:
        """A file that was written for a sample lasts until the next is asked for."""
        cores = Settings().worker_count
        jobs: deque[tuple[Future[None], SimpleQueue[Sample | str | None]]] = deque()
        # Pillow and FFmpeg let other threads run while they work.
        with ThreadPoolExecutor(cores) as pool:
            try:
                for record in records:
                    results: SimpleQueue[Sample | str | None] = SimpleQueue()
                    jobs.append((pool.submit(self._work, make, record, results), results))
                    if len(jobs) > RECORDS_AHEAD_PER_CORE * cores:
                        yield from self._collect(*jobs.popleft())
                while jobs:
                    yield from self._collect(*jobs.popleft())
            finally:
                self._is_stopped.set()
        # The rest of `scratch` is published.
        shutil.rmtree(self._scratch)

    def _work(self, make: Maker, record: Record, results: "SimpleQueue[Sample | str | None]") -> None:
        try:
            self.heartbeat()
            for result in make(record, self):
                results.put(result)
                self.heartbeat()
        except ExtractionError:
            results.put(UNDECODABLE)
        finally:
            results.put(None)

    def _collect(self, job: Future[None], results: "SimpleQueue[Sample | str | None]") -> Iterator[Sample]:
        while (result := results.get()) is not None:
            if isinstance(result, str):
                self._left_out[result] += 1
                continue
            yield result
            if result.file.parent == self._scratch:
                result.file.unlink()
        job.result()
