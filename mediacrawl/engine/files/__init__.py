"""The plan of an `extract`: local files, of which only the new and the changed are read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from mediacrawl.engine import last_command
from mediacrawl.engine.files.captures import CAPTURED, Captures
from mediacrawl.engine.files.walk import Found, walk
from mediacrawl.engine.pipeline import select
from mediacrawl.engine.plan import Claim
from mediacrawl.hooks import Hooks
from mediacrawl.jobs import Extracted, Failed, Outcome, ReadLocal
from mediacrawl.settings import Settings
from mediacrawl.settings.staleness import fingerprint
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry
from mediacrawl.store.inbox import AddSeeds, RetryFailures
from mediacrawl.urls.files import file_url, name_of, path_of
from mediacrawl.warc.packing import is_warc
from mediacrawl_extractors.model import Problem, Record, failed_record
from mediacrawl_extractors.source import Source

FILES_PER_STEP = 2000
MEMORY = "bytes:"
# These depend on the machine or a password rather than on the file, so the next run tries again.
TRANSIENT_CODES = ("unreadable", "missing_program", "timeout", "memory", "crash", "encrypted")


class Batch:
    seeds: Sequence[str] = ()

    def __init__(self, inputs: Sequence[Path | Source], store: Store, settings: Settings) -> None:
        self.store, self.frontier = store, store.frontier
        self.roots = [given for given in inputs if isinstance(given, Path)]
        self.in_memory = {MEMORY + given.name: given for given in inputs if isinstance(given, Source)}
        # Other options give other records, so they are part of a file's version.
        self.options, self.settings = fingerprint(settings), settings
        self.captures = Captures(store, self.options)

    def prepare(self) -> Iterator[None]:
        for url in self.in_memory:
            self.frontier.queue(self._entry(url))
        for root in self.roots:
            for count, found in enumerate(walk(root, self.store.folder), 1):
                yield from self._admit(found)
                if count % FILES_PER_STEP == 0:
                    yield
            self._mark_removed(root)
        if self.settings.retry_failed:
            self.frontier.queue_failures(local=True)
        self.frontier.put_revisits_first()
        last_command.remember(self.store, [], self.settings)
        yield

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
            if entry.likely_kind == "archive":
                entry.version = None  # A damaged WARC that is to be tried again. The next run lists it anew.
                self.frontier.save(entry, "done")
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
        assert isinstance(claim.job, ReadLocal) and isinstance(outcome, Extracted | Failed)
        if isinstance(outcome, Failed):
            outcome = Extracted([failed_record(claim.job.source.name, Problem(outcome.code, outcome.message))])
        is_transient = any(record.error and record.error.code in TRANSIENT_CODES for record in outcome.records)
        if claim.job.capture:
            self.captures.complete(claim.entry, outcome.records[0], is_transient)
        elif is_transient:
            claim.entry.version = None
        self.frontier.save(claim.entry, "done")
        kept = select(outcome.records, self.settings.kinds, Hooks())
        self.store.records.replace(claim.entry, kept)
        return kept

    def conclude(self) -> None:
        """A batch has done its job even if no file in it could be read: the records say so."""

    def _entry(self, url: str) -> Entry:
        return self.frontier.get(url) or Entry(url, LOCAL_HOST, "local")

    def _job_for(self, entry: Entry) -> ReadLocal | None:
        if entry.url.startswith(CAPTURED):
            return self.captures.job_for(entry)
        source = self.in_memory.get(entry.url) if entry.url.startswith(MEMORY) else _source_at(entry.url)
        return ReadLocal(source) if source else None

    def _admit(self, found: Found) -> Iterator[None]:
        entry = self._entry(file_url(found.path))
        if found.objection:
            self.frontier.skip(entry, "not_a_file", found.objection)
        elif (version := self._version(found.path)) is None or version != entry.version:
            if version and is_warc(found.path):
                yield from self.captures.admit(entry, found.path, name_of(entry.url), version)
            else:
                entry.version, entry.likely_kind = version, None
                self.frontier.queue(entry)

    def _version(self, path: Path) -> str | None:
        try:
            facts = path.stat()
        except OSError:
            return None
        # The change time betrays a rewrite that kept the size and put the modification time back.
        return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {self.options}"

    def _mark_removed(self, root: Path) -> None:
        """A deleted file's record is kept, as a removed page's is."""
        prefix = file_url(root).removesuffix(os.sep) + os.sep
        for entry in [entry for entry in self.frontier.under(prefix) if not os.path.lexists(path_of(entry.url))]:
            entry.version = None
            self.frontier.save(entry, "done")
            self.store.records.mark_gone(entry, True)


def _source_at(url: str) -> Source:
    name = name_of(url)
    return Source(name, path=path_of(url), filename=name.rpartition(os.sep)[2])
