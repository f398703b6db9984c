"""The plan of an `extract`: local files, of which only the new and the changed are read."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from msgspec import json

from mediacrawl.engine import last_command
from mediacrawl.engine.files.captures import CAPTURED, Captures
from mediacrawl.engine.files.sidecars import Sidecars
from mediacrawl.engine.files.walk import Found, walk
from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.regressions import is_worth_retrying
from mediacrawl.jobs import Extracted, Failed, Outcome, ReadLocal, Unchanged, Version
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry
from mediacrawl.store.inbox import AddSeeds, RetryFailures
from mediacrawl.store.layers import Context
from mediacrawl.urls.files import file_url, name_of, path_of
from mediacrawl.warc.packing import is_warc
from mediacrawl_extractors import Problem, Record, Source, failed_record

FILES_PER_STEP = 2000
MEMORY = "bytes:"


class Batch:
    seeds: Sequence[str] = ()

    def __init__(self, inputs: Sequence[Path | Source], store: Store, settings: Settings) -> None:
        self.store, self.frontier = store, store.frontier
        self.roots = [given for given in inputs if isinstance(given, Path)]
        self.in_memory = {MEMORY + given.name: given for given in inputs if isinstance(given, Source)}
        self.settings, self.pipeline = settings, Pipeline(store, settings)
        self.staleness = self.pipeline.staleness
        self.captures, self.sidecars = Captures(store, self.staleness), Sidecars(store, self.pipeline, settings)

    def prepare(self) -> Iterator[list[Record] | None]:
        for url in self.in_memory:
            self.frontier.queue(self._entry(url))
        for root in self.roots:
            self.frontier.forget_skipped(file_url(root), _prefix(root))
            for count, found in enumerate(walk(root, self.store.folder, self.settings), 1):
                yield from self._admit(found)
                if count % FILES_PER_STEP == 0:
                    yield None
            self._mark_removed(root)
        self.sidecars.pair()
        if self.settings.retry_failed:
            self.frontier.queue_failures(local=True)
        self.frontier.put_revisits_first()
        known = last_command.recall(self.store, is_crawl=False).paths
        paths = list(dict.fromkeys([*known, *map(file_url, self.roots)]))
        last_command.remember(self.store, [], self.settings, paths=paths)
        yield None

    def obey(self, order: AddSeeds | RetryFailures) -> None:
        """A batch never touches the network, so seeds mean nothing to it."""
        if isinstance(order, RetryFailures):
            self.frontier.queue_failures(local=True)
            self.frontier.put_revisits_first()

    def counted(self) -> int | None:
        entry = self.frontier.first_queued(LOCAL_HOST)
        return None if entry and self.store.records.exist_for(entry) else self.store.records.roots

    def twin(self, sha256: str) -> list[Record]:
        return []

    def claim(self) -> Claim | None:
        while entry := self.frontier.first_queued(LOCAL_HOST):
            if entry.is_warc:
                entry.fingerprint = None  # A damaged WARC that is to be tried again. The next run lists it anew.
                self.frontier.save(entry, "done")
            elif self.sidecars.must_wait(entry):
                self.frontier.save(entry, "later")
            elif job := self._job_for(entry):
                self.frontier.save(entry, "active")
                return Claim(job, entry)
            else:
                self.frontier.skip(entry, "not_a_file", "its bytes were given to a run that stopped")
        return None

    def pause(self) -> float | None:
        return 0 if self.frontier.first_queued(LOCAL_HOST) else None

    def release(self, claim: Claim) -> None:
        """Files have no host to be gentle with."""

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        return self._settle(claim, outcome) + self.sidecars.share(claim.entry)

    def _settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        assert isinstance(claim.job, ReadLocal) and isinstance(outcome, Extracted | Failed | Unchanged)
        entry = claim.entry
        entry.visited = True
        self.frontier.save(entry, "done")
        if isinstance(outcome, Unchanged):
            return self.store.records.mark_gone(entry, False)
        if isinstance(outcome, Failed):
            outcome = Extracted([failed_record(claim.job.source.name, Problem(outcome.code, outcome.message))])
        records = outcome.records
        if claim.job.capture:
            self.captures.complete(entry, is_for_good=not any(map(is_worth_retrying, records)))
            return self.pipeline.keep(entry, records, [Context(redirects=self.captures.redirecting_to(entry))])
        entry.version = json.encode(Version(sha256=records[0].sha256)).decode()
        return self.sidecars.keep(entry, records)

    def conclude(self) -> None:
        """A batch has done its job even if no file in it could be read: the records say so."""

    def _entry(self, url: str) -> Entry:
        return self.frontier.get(url) or Entry(url, LOCAL_HOST, "local")

    def _job_for(self, entry: Entry) -> ReadLocal | None:
        if entry.url.startswith(CAPTURED):
            return self.captures.job_for(entry)
        source = self.in_memory.get(entry.url) if entry.url.startswith(MEMORY) else _source_at(entry.url)
        is_current = entry.version and not self.staleness.is_stale(entry.reading) and entry.url.startswith("file:")
        known = json.decode(entry.version or "", type=Version).sha256 if is_current else None
        return ReadLocal(source, known_sha256=known) if source else None

    def _admit(self, found: Found) -> Iterator[list[Record] | None]:
        entry = self._entry(file_url(found.path))
        if found.objection:
            self.frontier.skip(entry, found.objection.reason, found.objection.detail)
            return
        self.sidecars.note(found.path)
        fingerprint = _fingerprint(found.path)
        if fingerprint is None or not self._is_current(entry, fingerprint):
            entry.is_warc = fingerprint is not None and is_warc(found.path)
            if entry.is_warc:
                yield from self.captures.admit(entry, found.path, name_of(entry.url), fingerprint or "")
            else:
                entry.fingerprint = fingerprint
                self.frontier.queue(entry)

    def _is_current(self, entry: Entry, fingerprint: str) -> bool:
        if entry.state in ("skipped", "later"):
            return False
        if entry.is_warc:
            return entry.fingerprint == self.captures.listed_as(fingerprint)
        return entry.fingerprint == fingerprint and not self.staleness.is_stale(entry.reading)

    def _mark_removed(self, root: Path) -> None:
        """A deleted file's record is kept, as a removed page's is."""
        entries = filter(None, chain([self.frontier.get(file_url(root))], self.frontier.under(_prefix(root))))
        for entry in [entry for entry in entries if _is_removed(entry)]:
            entry.fingerprint = entry.reason = entry.detail = None
            self.frontier.save(entry, "done")
            if (own := self.store.records.own(entry)) and own.extracted.size is None:
                self.store.records.replace(entry, [])  # It only said that the path could not be read.
            else:
                self.store.records.mark_gone(entry, True)


def _prefix(root: Path) -> str:
    return file_url(root).removesuffix(os.sep) + os.sep


def _fingerprint(path: Path) -> str | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    # The change time betrays a rewrite that kept the size and put the modification time back.
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def _is_removed(entry: Entry) -> bool:
    """Only on evidence: a folder that cannot be entered says nothing of its files."""
    path = Path(os.fsdecode(path_of(entry.url)))
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    # A folder is queued only if it could not be listed.
    return entry.visited and entry.state != "queued" and os.path.isdir(path)  # noqa: PTH112 - it never raises.


def _source_at(url: str) -> Source:
    name = name_of(url)
    return Source(name, path=path_of(url), filename=name.rpartition(os.sep)[2])
