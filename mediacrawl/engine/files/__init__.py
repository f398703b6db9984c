"""The plan of an `extract`: local files, of which only the new and the changed are read."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from msgspec import json

from mediacrawl.engine.commands import options_of
from mediacrawl.engine.files.captures import CAPTURED, Captures
from mediacrawl.engine.files.disks import Disks
from mediacrawl.engine.files.mailboxes import MESSAGE, Mailboxes, messages_under
from mediacrawl.engine.files.objects import admit_objects
from mediacrawl.engine.files.sidecars import Sidecars
from mediacrawl.engine.files.walk import Found, walk
from mediacrawl.engine.lost_assets import queue_for_lost_assets
from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.regressions import is_worth_retrying
from mediacrawl.engine.vetting import vet_history
from mediacrawl.errors import Unfinished
from mediacrawl.jobs import Extracted, Failed, Outcome, ReadLocal, Unchanged, Version
from mediacrawl.runner.s3 import is_s3
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry
from mediacrawl.store.inbox import AddSeeds, RetryFailures
from mediacrawl.store.layers import Context
from mediacrawl.urls.files import file_url, name_of, path_of
from mediacrawl.warc.packing import is_warc
from mediacrawl_extractors import Problem, Record, Source, failed_record

FILES_PER_STEP = 2000
MOST_SHOWN = 10
MEMORY = "bytes:"


class Batch:
    seeds: Sequence[str] = ()

    def __init__(
        self,
        inputs: Sequence[Path | str | Source],
        store: Store,
        settings: Settings,
        is_named: bool = True,
        walks: bool = True,
    ) -> None:
        """A text is an s3:// URL. What the user has named keeps these settings.

        Unless it `walks`, it only does what is queued.
        """
        self.store, self.frontier = store, store.frontier
        roots = [given for given in inputs if isinstance(given, Path)]
        places = [given for given in inputs if isinstance(given, str)]
        self.roots, self.places = (roots, places) if walks else ([], [])
        prefixes = {file_url(root): _prefix(root) for root in roots} | {url: url + "/" for url in places}
        self.in_memory = {MEMORY + given.name: given for given in inputs if isinstance(given, Source)}
        is_retry = settings.retry_failed and (not is_named or store.history.is_recent())
        self.follows_up = is_retry or not (is_named or settings.refresh)
        if is_named:
            store.sources.name(prefixes, options_of(settings))
            for url, prefix in prefixes.items():
                for under in (prefix, MESSAGE + prefix, messages_under(url)):
                    self.frontier.assign(url, under, store.sources.id_of(url))
        store.work_on(prefixes)
        self._idle_sources = {id for id, yields in store.sources.idle_ones().items() if not yields}
        # The folders whose disk is away, with how many files each had.
        self._away: Counter[Path] = Counter()
        self.settings, self.pipeline = settings, Pipeline(store, settings)
        self.staleness = self.pipeline.staleness
        self.captures, self.sidecars = Captures(store, self.staleness), Sidecars(store, self.pipeline, settings)
        self.mailboxes = Mailboxes(store, self.pipeline)

    def prepare(self) -> Iterator[list[Record] | None]:
        for url in self.in_memory:
            self.frontier.queue(self._entry(url))
        for root in self.roots:
            yield from self._walk(root)
        for url in self.places:
            yield from admit_objects(url, self.store, self.settings, self.staleness, self._idle_sources)
        self.sidecars.pair()
        if self.settings.retry_failed:
            self.frontier.queue_failures(local=True)
        queue_for_lost_assets(self.store, self.settings, local=True)
        if self.roots or self.places:
            self.frontier.note_checked(self.store.history.run)
            self.store.sources.note_walked()
        self.frontier.put_revisits_first()
        yield None

    def _walk(self, root: Path) -> Iterator[list[Record] | None]:
        disks, source = Disks(self.store, root), self.store.sources.id_of(file_url(root))
        # Only between the runs on one output folder can a file or its disk go missing.
        is_tracked = not self.store.is_temporary
        self.frontier.forget_skipped(file_url(root), _prefix(root))
        for count, found in enumerate(walk(root, self.store.folder, self.settings) if os.path.lexists(root) else (), 1):
            if is_tracked and not found.objection:
                disks.note(found.path)
            yield from self._admit(found, source)
            if count % FILES_PER_STEP == 0:
                yield None
        if is_tracked:
            self._mark_removed(root, disks)

    def obey(self, order: AddSeeds | RetryFailures) -> None:
        """A batch never touches the network, so seeds mean nothing to it."""
        if isinstance(order, RetryFailures):
            self.frontier.queue_failures(local=True)
            self.frontier.put_revisits_first()

    def counted(self) -> int | None:
        entry = self.frontier.first_queued(LOCAL_HOST)
        adds_none = entry and (entry.url.startswith(MESSAGE) or self.store.records.exist_for(entry))
        return None if adds_none else self.store.records.roots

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
            elif entry.url.startswith(MESSAGE):
                self.frontier.save(entry, "done")  # Its mailbox is to be listed again, which says where it is now.
            else:
                self.frontier.skip(entry, "not_a_file", "its bytes were given to a run that stopped")
        return None

    def pause(self) -> float | None:
        return 0 if self.frontier.first_queued(LOCAL_HOST) else None

    def release(self, claim: Claim) -> None:
        """Files have no host to be gentle with."""

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        assert isinstance(claim.job, ReadLocal)
        if claim.job.slots_after is not None:
            return self.mailboxes.settle_listing(claim.entry, outcome)
        records = self._settle(claim, outcome) + self.sidecars.share(claim.entry)
        if claim.job.source.is_shallow:
            self.mailboxes.follow_up(claim.entry, outcome)
        return records

    def settle_held(self) -> list[Record]:
        return []

    def _settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        assert isinstance(claim.job, ReadLocal) and isinstance(outcome, Extracted | Failed | Unchanged)
        # A message's mailbox may have been listed again while its job ran.
        entry = self._entry(claim.entry.url) if claim.job.source.slot else claim.entry
        entry.visited, entry.checked_in = True, self.store.history.run
        self.store.outages.end(entry)
        self.frontier.save(entry, "done")
        if isinstance(outcome, Unchanged):
            return self.store.records.mark_gone(entry, False)
        if isinstance(outcome, Failed):
            outcome = Extracted([failed_record(claim.job.source.name, Problem(outcome.code, outcome.message))])
        records = outcome.records
        if claim.job.capture:
            self.captures.complete(entry, is_for_good=not any(map(is_worth_retrying, records)))
            return self.pipeline.keep(entry, records, [Context(redirects=self.captures.redirecting_to(entry))])
        if claim.job.source.slot:
            return self.mailboxes.keep_message(entry, claim.job.source.slot, records)
        entry.version = json.encode(Version(sha256=records[0].sha256)).decode()
        return self.sidecars.keep(entry, records)

    def wind_up(self) -> Iterator[list[Record]]:
        return iter(())

    def conclude(self) -> None:
        """A batch has done its job even if no file in it could be read: the records say so."""
        vet_history(self.pipeline)
        if causes := [f"{folder}: {count:,} missing" for folder, count in self._away.items()]:
            summary = "a disk seems not to be mounted, so the records of its files stay; the same command tries again"
            raise Unfinished("\n  ".join([summary, *causes[:MOST_SHOWN]]))

    def _entry(self, url: str) -> Entry:
        return self.frontier.get(url) or Entry(url, LOCAL_HOST, "local")

    def _job_for(self, entry: Entry) -> ReadLocal | None:
        if entry.url.startswith(CAPTURED):
            return self.captures.job_for(entry)
        if entry.url.startswith(MEMORY):
            return ReadLocal(self.in_memory[entry.url]) if entry.url in self.in_memory else None
        if entry.url.startswith(MESSAGE):
            return self.mailboxes.job_for_message(entry)
        is_current = entry.version and not self.staleness.is_stale(entry.reading)
        known = json.decode(entry.version or "", type=Version).sha256 if is_current else None
        if is_s3(entry.url):
            source = Source(entry.url, filename=entry.url.rpartition("/")[2])
            return ReadLocal(source, known_sha256=known, is_in_bucket=True)
        return self.mailboxes.job_for_file(entry, known)

    def _admit(self, found: Found, source: int | None) -> Iterator[list[Record] | None]:
        entry = self.frontier.get(url := file_url(found.path)) or Entry(url, LOCAL_HOST, "local", source=source)
        if entry.source in self._idle_sources:
            return  # It lies under a path that was named later, with options of its own.
        if found.objection:
            self.frontier.skip(entry, found.objection.reason, found.objection.detail)
            return
        self.sidecars.note(found.path)
        fingerprint = _fingerprint(found.path)
        if fingerprint and self._is_current(entry, fingerprint):
            self.mailboxes.queue_outdated(entry)
        else:
            entry.cursor = None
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

    def _mark_removed(self, root: Path, disks: Disks) -> None:
        """A deleted file's record is kept, as a removed page's is."""
        entries = filter(None, chain([self.frontier.get(file_url(root))], self.frontier.under(_prefix(root))))
        for entry in [entry for entry in entries if _is_removed(entry)]:
            own = self.store.records.own(entry)
            folder = disks.away_at(_path_at(entry.url)) if own and not own.gone else None
            if folder and not self.store.outages.note(entry).has_lasted:
                self.frontier.skip(entry, "outage", f"{name_of(file_url(folder))} seems not to be mounted")
                self._away[folder] += 1
                continue
            entry.fingerprint = entry.reason = entry.detail = entry.cursor = None
            self.frontier.save(entry, "done")
            self.mailboxes.mark_unlisted(entry)
            if own and own.extracted.size is None:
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
    path = _path_at(entry.url)
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    # A folder is queued only if it could not be listed.
    return entry.visited and entry.state != "queued" and os.path.isdir(path)  # noqa: PTH112 - it never raises.


def _path_at(url: str) -> Path:
    return Path(os.fsdecode(path_of(url)))
