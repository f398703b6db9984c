"""The WARCs of a batch. Each captured URL is a frontier entry, which holds its best capture."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from mediacrawl.jobs import Capture, ReadLocal
from mediacrawl.settings.staleness import Staleness
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry
from mediacrawl.store.payloads import Payloads
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors import Corrupt, Empty, Problem, Record, Source, failed_record, saved_name

CAPTURED = "warc:"
RECORDS_PER_STEP = 2000


class Captures:
    def __init__(self, store: Store, staleness: Staleness) -> None:
        self.store, self.frontier, self.staleness = store, store.frontier, staleness
        self.payloads = Payloads(store)

    def listed_as(self, file_fingerprint: str) -> str:
        """A WARC is listed again when it changes, and when any of its captures may have become stale."""
        return f"{file_fingerprint} {self.staleness.fingerprint}"

    def admit(self, warc: Entry, path: Path, name: str, version: str) -> Iterator[list[Record] | None]:
        """Queues the file's captures. The file itself gets a record only if it is damaged or has none."""
        from mediacrawl.warc.scanning import scan

        count, problem = 0, None
        try:
            with path.open("rb") as file:
                for count, capture in enumerate(scan(file, warc.url), 1):
                    if capture:
                        self._offer(replace(capture, file_version=version), warc.source)
                    if count % RECORDS_PER_STEP == 0:
                        yield None
        except Corrupt as error:
            problem = Problem(error.code, f"{error}; {count:,} WARC records could be read")
        except Empty as error:
            problem = Problem(error.code, str(error))
        except OSError as error:
            problem = Problem("unreadable", error.strerror or str(error))
        warc.fingerprint = None if problem and problem.code == "unreadable" else self.listed_as(version)
        warc.visited, warc.reason, warc.detail = True, None, None
        self.frontier.save(warc, "done")
        filename = saved_name(path.name, None)
        mime = "application/wacz" if filename.lower().endswith(".wacz") else "application/warc"
        records = (
            [replace(failed_record(name, problem), kind="archive", mime=mime, filename=filename)] if problem else []
        )
        self.store.records.replace(warc, list(map(StoredRecord, records)))
        yield records

    def job_for(self, entry: Entry) -> ReadLocal:
        capture = _held(entry)
        entry.fingerprint = None
        return ReadLocal(Source(capture.url), self._resolved(capture))

    def complete(self, entry: Entry, is_for_good: bool) -> None:
        entry.fingerprint = _fingerprint(_held(entry))
        if not is_for_good and (warc := self.frontier.get(_held(entry).place.file)):
            warc.fingerprint = None  # The next run lists the file again, and so tries this capture again.
            self.frontier.save(warc)

    def redirecting_to(self, entry: Entry) -> list[str]:
        return [url.removeprefix(CAPTURED) for url in self.frontier.redirecting_to(entry.url)]

    def _offer(self, capture: Capture, source: int | None) -> None:
        entry = self.frontier.get(CAPTURED + capture.url) or Entry(CAPTURED + capture.url, LOCAL_HOST, "local")
        entry.source = source
        held = _held(entry) if entry.capture else None
        if capture.rendered:
            if held and held.place.record_id == capture.place.record_id:
                self._hold(entry, replace(held, rendered=capture.rendered))
            return
        if capture.digest and not (capture.is_revisit or capture.is_failure):
            self.payloads.add(capture)
        is_outdated = held and held.place.file == capture.place.file and held.file_version != capture.file_version
        if not held or is_outdated or self._merit(capture) >= self._merit(held):
            self._hold(entry, capture)

    def _hold(self, entry: Entry, capture: Capture) -> None:
        entry.capture = json.encode(capture).decode()
        entry.target = capture.location and CAPTURED + capture.location
        if capture.location:
            entry.fingerprint = None
            self.frontier.save(entry, "redirected")
            self.store.records.replace(entry, [])
        else:
            is_current = entry.fingerprint == _fingerprint(capture) and not self.staleness.is_stale(entry.reading)
            entry.reason = entry.detail = None
            self.frontier.save(entry, "done" if is_current else "queued")

    def _merit(self, capture: Capture) -> tuple[int, float]:
        """The latest wins among equals. A temporary redirect, as to a login, no more replaces content than a 503."""
        capture = self._resolved(capture)
        if capture.location:
            grade = 4 if capture.status in (301, 308) else 0
        elif capture.is_failure:
            grade = 0
        else:
            grade = 1 if capture.is_stand_in else 2 if capture.is_revisit else 3 if capture.is_cut else 4
        return grade, capture.time or 0

    def _resolved(self, capture: Capture) -> Capture:
        """A revisit becomes the capture that it repeats, if that is known."""
        if capture.is_revisit and not capture.is_failure and (original := self.payloads.find(capture.digest)):
            return replace(original, url=capture.url, time=capture.time, is_stand_in=capture.is_stand_in)
        return capture


def _fingerprint(capture: Capture) -> str:
    return f"{capture.place.record_id} {capture.time} {capture.digest} {bool(capture.rendered)}"


def _held(entry: Entry) -> Capture:
    return json.decode(entry.capture or "", type=Capture)
