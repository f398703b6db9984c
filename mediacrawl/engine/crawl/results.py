"""Turns what a download gave into stored records, with regard to what an earlier run had stored."""

from msgspec import json

from mediacrawl.engine.crawl.context import add_context, share_captions
from mediacrawl.engine.pipeline import select
from mediacrawl.hooks import Hooks
from mediacrawl.jobs import Failed, Version, now
from mediacrawl.settings import Settings
from mediacrawl.settings.staleness import fingerprint
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, State
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors.model import Fetch, Problem, Record, failed_record

GONE_STATUSES = (404, 410)
# Reading the same bytes again would give these again.
LASTING_STATUSES = ("ok", "unsupported")


class Results:
    def __init__(self, store: Store, settings: Settings, hooks: Hooks) -> None:
        self.store, self.settings, self.hooks = store, settings, hooks
        self.options = fingerprint(settings)

    def known_version(self, entry: Entry) -> Version | None:
        return json.decode(entry.version, type=Version) if entry.version and entry.options == self.options else None

    def twin(self, sha256: str) -> list[Record]:
        """What a hook has changed cannot stand for another resource."""
        return [] if self.settings.hooks else self.store.records.with_content(sha256, self.options)

    def close(self, entry: Entry, records: list[Record], version: Version | None, state: State = "done") -> None:
        """Ends the entry's job. `keep` follows."""
        add_context(entry, records[0], self.store)
        # A rendered page can change while its bytes stay the same.
        is_rendered = records[0].fetch and records[0].fetch.rendered
        is_lasting = version and not is_rendered and all(record.status in LASTING_STATUSES for record in records)
        entry.version, entry.options = json.encode(version).decode() if is_lasting else None, self.options
        self._end(entry, state)

    def keep(self, entry: Entry, records: list[Record]) -> list[Record]:
        own = records[0]
        kept = [] if forbids(own, "noindex") else select(records, self.settings.kinds, self.hooks)
        self.store.records.replace(entry, kept)
        if not kept:
            self.store.records.set_aside(entry, own)
        share_captions(entry, own, self.store)
        return kept

    def confirm(self, entry: Entry, version: Version) -> None:
        """The resource is as it was, though its ETag may be new."""
        entry.version = json.encode(version).decode()
        self._end(entry, "done")
        self._mark(entry, 200, gone=False)

    def fail(self, entry: Entry, failure: Failed) -> list[Record]:
        """A failure never replaces a record that has content."""
        earlier = self.store.records.own(entry)
        if earlier is None or earlier.status == "error":
            record = failed_record(entry.url, Problem(failure.code, failure.message))
            record.fetch = Fetch(failure.http_status, now())
            self.close(entry, [record], None, "failed")
            return self.keep(entry, [record])
        if failure.http_status in GONE_STATUSES:
            self._end(entry, "failed")
            return self._mark(entry, failure.http_status, gone=True)
        entry.hops, entry.target = min(entry.hops, 1), None
        self.store.frontier.skip(entry, "outage", failure.message)
        return []

    def vacate(self, entry: Entry, permanently: bool) -> None:
        """The entry redirects now. For the time being that may be to a sign-in page, so its content is not dropped."""
        if earlier := self.store.records.own(entry):
            if permanently or earlier.status == "error":
                entry.version = None
                self.store.records.replace(entry, [])
            else:
                self._mark(entry, 302, gone=True)

    def forget_failure(self, entry: Entry) -> None:
        """The entry has answered at last, with something that gets no record."""
        if (earlier := self.store.records.own(entry)) and earlier.status == "error":
            self.store.records.replace(entry, [])

    def _end(self, entry: Entry, state: State) -> None:
        entry.target = entry.request_url = None
        # Only the redirect that led to it may have brought it into scope, which another try needs too.
        entry.hops = min(entry.hops, 1) if state == "failed" else 0
        self.store.frontier.save(entry, state)

    def _mark(self, entry: Entry, http_status: int | None, gone: bool) -> list[Record]:
        """Notes a visit that brought no new content. Returns the records for which `gone` changed."""
        own = self.store.records.own(entry)
        if not (own and own.fetch):
            return []
        own.fetch.status, own.fetch.fetched_at = http_status, now()
        self.store.records.amend(entry, own, is_change=False)
        return self.store.records.mark_gone(entry, gone) if own.fetch.gone != gone else []
