"""Stores a resource's records: those of the wanted kinds, as the user's hook leaves them, unless the old are better."""

from collections.abc import Sequence

from msgspec import json

from mediacrawl.engine.regressions import is_regression, is_worth_retrying
from mediacrawl.hooks import HookError, blaming_hook, edits_records, load_hooks
from mediacrawl.settings import Settings
from mediacrawl.settings.staleness import Staleness
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.layers import Edits, Layer, Unfinished
from mediacrawl.store.stored import StoredRecord, decode_record, differing_fields
from mediacrawl_extractors import MAILBOXES, Problem, Record, failed_record, take_text

# The crawl steers by these, whatever a hook makes of them.
STEERING_FIELDS = frozenset({"links", "robots", "opt_out", "title", "kind"})
# Assets that a run makes only when it is asked to.
OPTIONAL_ASSETS = ("original", "screenshot")


class Pipeline:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.kinds = store, settings.kinds
        self.hooks, self.staleness = load_hooks(settings.hooks), Staleness(settings)
        store.versions.most = settings.keep_versions

    def keep(
        self, entry: Entry, records: list[Record], layers: Sequence[Layer] = (), listed: bool = True
    ) -> list[Record]:
        """Stores what a job read, saves its entry, and returns the records to hand on. `layers` are the first one's."""
        earlier = {old.extracted.source: old for old in self.store.records.of(entry)}
        wanted, left_out = self._of_wanted_kinds(records, earlier) if listed else ([], set())
        reading = self.staleness.reading_of(records, left_out)
        fresh = self._finished(wanted, layers, earlier)
        if any(is_worth_retrying(stored.extracted) for stored in fresh):
            entry.version = entry.fingerprint = None
        kept = self._sparing_earlier(entry, fresh, earlier)
        if kept and kept[0] is not fresh[0]:
            self.store.frontier.save(entry)
            return []
        entry.reading = reading.encoded()
        self.store.frontier.save(entry)
        as_before = [(old.extracted, old.gone) for old in earlier.values()] == [(new.extracted, False) for new in kept]
        self.store.records.replace(entry, kept)
        if self.staleness.hook and any(old.hook != self.staleness.hook for old in earlier.values()):
            self.store.outdate_copies()
        if entry.role != "local" and (not kept or STEERING_FIELDS.intersection(kept[0].edited)):
            self.store.records.set_aside(entry, records[0])
        is_news = not as_before or records[0].error or entry.role != "local"
        return [stored.merged() for stored in kept] if is_news else []

    def add_content(self, stored: StoredRecord, layer: Layer, is_change: bool = False) -> list[Record]:
        """Gives a stored record a layer that brings text, which the hook sees too. Returns the record if it differs."""
        shown, before = stored.merged(), stored.without(Edits, Unfinished, type(layer)).merged()
        stored.put(layer)
        after = stored.without(Edits, Unfinished).merged()
        if edits_records(self.hooks) and (gained := set(differing_fields(before, after)) - {"status", "error"}):
            try:
                edited = self.hooked(after) or after
            except HookError:
                edited = before  # What the hook could not vet is not shown.
            stored.take_edits(after, edited, gained)
        differs = (merged := stored.merged()) != shown
        self.store.records.revise(stored, is_change and differs)
        return [merged] if differs else []

    def _of_wanted_kinds(
        self, records: list[Record], earlier: dict[str, StoredRecord]
    ) -> tuple[list[Record], set[str]]:
        """With the kinds that are left out. What the folder holds stays, and so do the containers of what is wanted."""
        if not self.kinds:
            return records, set()
        wanted: set[str | None] = set()
        held = {source for source, old in earlier.items() if old.extracted.mime}
        for record in reversed(records):
            # What failed before its kind was known may have been wanted.
            is_unknown = record.mime is None and record.status == "error"
            # What a mailbox holds is not known yet.
            is_unknown |= record.mime in MAILBOXES and record is records[0]
            if record.kind in self.kinds or record.id in wanted or record.source in held or is_unknown:
                wanted.update((record.id, record.parent))
        left_out = {record.kind for record in records if record.id not in wanted or self._is_unread(record)}
        return [record for record in records if record.id in wanted], set(left_out)

    def _is_unread(self, record: Record) -> bool:
        return bool(self.kinds) and record.kind not in self.kinds and record.status == "unsupported"

    def _finished(
        self, records: list[Record], layers: Sequence[Layer], earlier: dict[str, StoredRecord]
    ) -> list[StoredRecord]:
        """A child goes with its container, so that `parent` never dangles."""
        kept: dict[str, StoredRecord] = {}
        for record in records:
            if record is records[0] or record.parent in kept:
                own = [layer for layer in layers if layer.reaches_children or not record.parent]
                new = StoredRecord(record, own, hook=self.staleness.hook)
                if (old := earlier.get(record.source)) and old.extracted.sha256 == record.sha256:
                    _inherit_assets(old.extracted, record)
                    new.inherit(old)  # Before the hook, which must see a transcript too.
                if stored := self.finish(new):
                    kept[record.id] = stored
        return list(kept.values())

    def finish(self, stored: StoredRecord) -> StoredRecord | None:
        """As the user's hook leaves it."""
        if not edits_records(self.hooks):
            return stored
        record = stored.merged()
        try:
            edited = self.hooked(record)
        except HookError as error:
            failed = failed_record(record.source, Problem("hook", str(error)))
            failed.parent, failed.fetch = record.parent, stored.extracted.fetch
            return StoredRecord(failed, stored.layers)
        if edited is None:
            return None
        stored.extracted = decode_record(json.encode(stored.extracted))
        stored.take_edits(record, edited)
        return stored

    def hooked(self, record: Record) -> Record | None:
        with blaming_hook():
            edited = self.hooks.finish_record(decode_record(json.encode(record)))
            # The round trip refuses now what could not be stored, or read back later.
            edited = None if edited is None else decode_record(json.encode(edited))
        if edited and edited.blocks == record.blocks:
            # Blocks point into the text and the links, and would now point astray.
            if edited.text != record.text:
                edited.blocks = []
            elif [link.url for link in edited.links] != [link.url for link in record.links]:
                take_text(edited, edited)
        return edited

    def _sparing_earlier(
        self, entry: Entry, fresh: list[StoredRecord], earlier: dict[str, StoredRecord]
    ) -> list[StoredRecord]:
        """Where an earlier record is better, it stays with its children, and `status` says why."""
        kept: list[StoredRecord] = []
        spared: tuple[str, ...] = ()
        for stored in fresh:
            record, old = stored.extracted, earlier.get(stored.extracted.source)
            if record.source.startswith(spared):
                continue
            is_unread = self._is_unread(record)
            if old and record.error and (is_unread or is_regression(old, record, entry.role != "local")):
                spared += (inside := record.source + "!/",)
                kept += [old, *(child for source, child in earlier.items() if source.startswith(inside))]
                entry.version = entry.fingerprint = None
                cause = f"{record.source}: {record.error.message}" if record.parent else record.error.message
                self.store.frontier.skip(entry, "kind" if is_unread else "outage", None if is_unread else cause)
            else:
                kept.append(stored)
        return kept


def _inherit_assets(old: Record, new: Record) -> None:
    """A run without --keep-files leaves the original that an earlier run kept of the same bytes."""
    lacking = set(OPTIONAL_ASSETS) - {asset.role for asset in new.assets}
    new.assets = [*(asset for asset in old.assets if asset.role in lacking), *new.assets]
