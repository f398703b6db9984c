"""The mailboxes of a batch. As with a WARC's captures, each message is a frontier entry that holds its place.

So a message is read, stored and read again on its own, though its record is a child of the mailbox's.
"""

import os
import uuid

from msgspec import Struct, json
from msgspec.structs import replace

from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.jobs import Extracted, Failed, Listed, Outcome, ReadLocal
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry
from mediacrawl.urls.files import name_of, path_of
from mediacrawl_extractors import MAILBOXES, Problem, Record, Slot, Source, clean_line

MESSAGE = "message:"


class Listing(Struct):
    """One pass over a mailbox."""

    id: str
    # The place of the last slot that was listed. None when the pass is over.
    after: list[int] | None


class Held(Struct, array_like=True):
    slot: Slot
    # The id of the listing that found it.
    listing: str


class Mailboxes:
    def __init__(self, store: Store, pipeline: Pipeline) -> None:
        self.records, self.frontier, self.pipeline = store.records, store.frontier, pipeline

    def follow_up(self, file: Entry, outcome: Outcome) -> None:
        """A file has been read. If it is a mailbox, its listing begins."""
        is_other = isinstance(outcome, Extracted) and outcome.records[0].mime not in MAILBOXES
        if file.state != "done" or (is_other and not any(self.frontier.under(messages_under(file.url)))):
            return
        own = self.records.own(file)
        if own and own.extracted.mime in MAILBOXES and own.extracted.status == "ok":
            self._go_on(file, Listing(uuid.uuid4().hex[:8], []))
        elif not (own and own.extracted.mime in (*MAILBOXES, None) and own.extracted.size != 0):
            self.mark_unlisted(file)  # A mailbox that cannot be read says nothing of its messages.

    def job_for_file(self, file: Entry, known_sha256: str | None) -> ReadLocal:
        """Any listing of it that has begun goes on."""
        if (listing := _listing(file)) and listing.after is not None:
            return ReadLocal(_source_at(file.url), slots_after=listing.after)
        file.cursor = None
        return ReadLocal(_source_at(file.url), known_sha256=known_sha256)

    def settle_listing(self, mailbox: Entry, outcome: Outcome) -> list[Record]:
        listing = _listing(mailbox)
        assert listing and isinstance(outcome, Listed | Failed)
        slots = outcome.slots if isinstance(outcome, Listed) else []
        for slot in slots:
            self._offer(mailbox, Held(slot, listing.id))
        self._go_on(mailbox, replace(listing, after=slots[-1].place if slots else None))
        if isinstance(outcome, Failed):
            return self._give_up(mailbox, outcome)
        if not slots:
            self.mark_unlisted(mailbox, listing.id)
        return []

    def job_for_message(self, entry: Entry) -> ReadLocal | None:
        """None if its place may have changed."""
        held, mailbox = _held(entry), self.frontier.get(_mailbox_url(entry))
        listing = _listing(mailbox) if mailbox else None
        entry.fingerprint = None
        if not (held and listing and held.listing == listing.id):
            return None
        file, name = _source_at(_mailbox_url(entry)), entry.url.partition("!/")[2]
        return ReadLocal(Source(f"{file.name}!/{name}", path=file.path, filename=name, slot=held.slot))

    def keep_message(self, entry: Entry, slot: Slot, records: list[Record]) -> list[Record]:
        mailbox = self.frontier.get(_mailbox_url(entry))
        records[0].parent = self.records.own_id(mailbox) if mailbox else None
        entry.fingerprint = _fingerprint(slot)
        return self.pipeline.keep(entry, records)

    def queue_outdated(self, file: Entry) -> None:
        """For a file that is as it was."""
        if file.cursor:
            self.frontier.queue_outdated(messages_under(file.url), self.pipeline.staleness.is_stale)

    def mark_unlisted(self, file: Entry, listing: str | None = None) -> None:
        """The messages that this listing has not found are gone."""
        for entry in self.frontier.under(messages_under(file.url)):
            if (held := _held(entry)) and held.listing != listing:
                entry.capture = entry.fingerprint = entry.reason = entry.detail = None
                self.frontier.save(entry, "done")
                self.records.mark_gone(entry, True)

    def _go_on(self, mailbox: Entry, listing: Listing) -> None:
        mailbox.cursor, mailbox.priority = json.encode(listing).decode(), 1
        self.frontier.save(mailbox, "done" if listing.after is None else "queued")

    def _offer(self, mailbox: Entry, held: Held) -> None:
        url = messages_under(mailbox.url) + (clean_line(held.slot.name) or "")
        # A mailbox may hold one message twice.
        if (entry := self.frontier.get(url)) and (other := _held(entry)) and other.listing == held.listing:
            entry = self.frontier.get(url := f"{url} ({held.slot.place[0]})")
        # They come before other files, since --limit does not count them.
        entry = entry or Entry(url, LOCAL_HOST, "local", priority=1)
        entry.capture, entry.source = json.encode(held).decode(), mailbox.source
        if entry.fingerprint == _fingerprint(held.slot) and not self.pipeline.staleness.is_stale(entry.reading):
            entry.checked_in = mailbox.checked_in
            self.frontier.save(entry, "done")
        else:
            self.frontier.queue(entry)

    def _give_up(self, mailbox: Entry, failure: Failed) -> list[Record]:
        """The next run tries again. The messages that were not reached keep their records."""
        mailbox.fingerprint = mailbox.version = None
        self.frontier.save(mailbox)
        if (own := self.records.own(mailbox)) is None:
            return []
        problem = Problem(failure.code, f"not all of its messages could be listed: {failure.message}")
        own.extracted.status, own.extracted.error = "partial", problem
        self.records.revise(own)
        return [own.merged()]


def messages_under(file_url: str) -> str:
    """The start of their entries' URLs. In a file's own URL, any "!" is escaped."""
    return f"{MESSAGE}{file_url}!/"


def _source_at(file_url: str) -> Source:
    name = name_of(file_url)
    return Source(name, path=path_of(file_url), filename=name.rpartition(os.sep)[2], is_shallow=True)


def _mailbox_url(message: Entry) -> str:
    return message.url.removeprefix(MESSAGE).partition("!/")[0]


def _fingerprint(slot: Slot) -> str:
    return f"{slot.fingerprint} {slot.folder}"


def _listing(file: Entry) -> Listing | None:
    return json.decode(file.cursor, type=Listing) if file.cursor else None


def _held(message: Entry) -> Held | None:
    return json.decode(message.capture, type=Held) if message.capture else None
