"""Turns what a download gave into stored records, with regard to what an earlier run had stored."""

import re

from msgspec import json

from mediacrawl.engine.crawl.context import Contexts
from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.jobs import Failed, Redirected, Unchanged, Version, now
from mediacrawl.settings import Settings
from mediacrawl.settings.staleness import is_whole
from mediacrawl.stages.registry import inputs_to_leave
from mediacrawl.store.content import has_same_content
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, State
from mediacrawl.store.layers import Visit
from mediacrawl.urls.robots import forbids
from mediacrawl.urls.signed import is_signed
from mediacrawl.urls.volatile import steady_form
from mediacrawl_extractors import Fetch, Problem, Record, failed_record

GONE_STATUSES = (404, 410)
# Where a site sends visitors whom it cannot serve just now.
WAITING_ROOM = re.compile(r"log-?[io]n|sign[-_]?in|auth|sso|maintenance|unavailable|captcha|\b50[0-4]\b", re.I)


class Results:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.frontier, self.settings = store, store.frontier, settings
        self.pipeline = Pipeline(store, settings)
        self.staleness, self.contexts = self.pipeline.staleness, Contexts(store, self.pipeline)

    def known_version(self, entry: Entry) -> Version | None:
        if entry.version and not self.staleness.is_stale(entry.reading):
            return json.decode(entry.version, type=Version)
        return None

    def rendered_length(self, entry: Entry) -> int | None:
        """How much text a browser found on the page last time, if one ran it."""
        old = self.store.records.extracted(entry) if entry.visited and not entry.version else None
        if old and old.fetch and old.fetch.rendered:
            return len(old.text or "")
        return 0 if entry.needs_rendering else None

    def twin(self, sha256: str) -> list[Record]:
        """What a hook has changed cannot stand for another resource, and only a reader leaves a stage its input."""
        is_off = self.settings.hooks or inputs_to_leave(self.settings)
        twins = () if is_off else self.store.records.with_content(sha256)
        return next((found for how, found in twins if not self.staleness.is_stale(how) and is_whole(how)), [])

    def close(self, entry: Entry, record: Record, version: Version | None, state: State = "done") -> None:
        """Ends the entry's job. `keep` follows."""
        # A rendered page can change while its bytes stay the same.
        is_lasting = version and not (record.fetch and record.fetch.rendered)
        entry.version = json.encode(version).decode() if is_lasting else None
        entry.steady_url = steady if (steady := steady_form(entry.url)) != entry.url else None
        self._end(entry, state)

    def keep(self, entry: Entry, records: list[Record]) -> list[Record]:
        own = records[0]
        if entry.reading is None and (first := self._met_before(entry, own)):
            self.frontier.skip(entry, "repeat", first.url)
            return []
        if entry.reading is None and own.status != "error" and (older := self._signed_before(entry)):
            self._mark(older, None, gone=True)
        layers = self.contexts.layers_for(entry, own)
        kept = self.pipeline.keep(entry, records, layers, listed=not forbids(own, "noindex"))
        return kept + self.contexts.share_captions(entry, own)

    def confirm(self, entry: Entry, answer: Unchanged) -> None:
        """The resource is as it was, though its ETag and its opt-outs may be new."""
        entry.version = json.encode(answer.version).decode() if answer.version else None
        known = set((entry.signals or "").split())
        signals = set(answer.signals) if answer.has_all_headers else known.union(answer.signals)
        entry.signals = " ".join(sorted(signals)) or None
        self._end(entry, "done")
        self._mark(entry, 200, gone=False)
        if signals != known:
            self.contexts.spread_opt_outs(entry)

    def fail(self, entry: Entry, failure: Failed) -> list[Record]:
        """A failure never replaces a record that has content."""
        earlier = self.store.records.extracted(entry)
        if earlier is None and entry.visited and self.store.records.were_dropped(entry):
            self._end(entry, "failed")
            return []
        if earlier is None or (earlier.status == "error" and earlier.sha256 is None):
            record = failed_record(entry.url, Problem(failure.code, failure.message))
            record.fetch = Fetch(failure.http_status, now())
            self.close(entry, record, None, "failed")
            return self.keep(entry, [record])
        if failure.http_status in GONE_STATUSES:
            self._end(entry, "failed")
            self.frontier.reconsider_repeats(entry)
            return self._mark(entry, failure.http_status, gone=True)
        self._put_off(entry, failure.message)
        return []

    def is_turned_away(self, entry: Entry, redirect: Redirected) -> bool:
        """Whether what had content now leads, for the time being, to a page such as one for signing in."""
        if redirect.permanent or not (found := WAITING_ROOM.search(redirect.location)) or found[0] in entry.url:
            return False
        earlier = self.store.records.extracted(entry)
        return earlier is not None and earlier.status != "error"

    def wait_out(self, entry: Entry, cause: str, wall: frozenset[int] = frozenset()) -> None:
        """For an answer that may be a wall's. The record is gone only once that has lasted."""
        self._put_off(entry, cause)
        if self.store.outages.note(entry, wall).has_lasted:
            self.store.records.mark_gone(entry, True)

    def vacate(self, entry: Entry) -> None:
        """What the entry had is elsewhere now, or nowhere. Its record stays as gone."""
        entry.version = entry.reading = None
        self.frontier.save(entry)
        self.store.outages.end(entry)
        self.store.records.replace(entry, [])

    def forget_failure(self, entry: Entry) -> None:
        """The entry has answered at last, with something that gets no record."""
        if (earlier := self.store.records.extracted(entry)) and earlier.status == "error":
            self.store.records.replace(entry, [])

    def _put_off(self, entry: Entry, cause: str) -> None:
        """Its record stays, and the next run tries again."""
        entry.hops, entry.target = min(entry.hops, 1), None
        self.frontier.skip(entry, "outage", cause)

    def _signed_before(self, entry: Entry) -> Entry | None:
        return self.frontier.last_signed_as(entry) if is_signed(entry.url) else None

    def _met_before(self, entry: Entry, record: Record) -> Entry | None:
        """Where an earlier run had this content, under the same URL but for a timestamp or a token."""
        first = self.frontier.first_with_steady_url(entry.steady_url) if entry.steady_url else None
        first = self._signed_before(entry) or first
        old = self.store.records.own(first) if first and first.id != entry.id else None
        if old is None or old.gone or self.store.history.is_new(old.extracted.id):
            return None
        return first if has_same_content(old.extracted, record) else None

    def _end(self, entry: Entry, state: State) -> None:
        if entry.visited:
            self.store.outages.end(entry)
        entry.target = entry.request_url = None
        entry.checked_in = self.store.history.run
        # Only the redirect that led to it may have brought it into scope, which another try needs too.
        entry.hops, entry.visited = min(entry.hops, 1) if state == "failed" else 0, True
        self.frontier.save(entry, state)

    def _mark(self, entry: Entry, http_status: int | None, gone: bool) -> list[Record]:
        """Notes a visit that brought no new content. Returns the records for which `gone` changed."""
        if (id := self.store.records.own_id(entry)) is None:
            return []
        self.store.records.put_layer(id, Visit(http_status, now()))
        return self.store.records.mark_gone(entry, gone)
