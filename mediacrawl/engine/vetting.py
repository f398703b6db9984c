"""Gives a new hook what cannot be read again, so that what it removes stays in no gone record or earlier version."""

from contextlib import suppress

from msgspec.structs import replace

from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.hooks import HookError
from mediacrawl.store.content import has_same_content


def vet_history(pipeline: Pipeline) -> None:
    if hook := pipeline.staleness.hook:
        _vet_gone_records(pipeline, hook)
        _vet_versions(pipeline, hook)


def _vet_gone_records(pipeline: Pipeline, hook: str) -> None:
    records = pipeline.store.records
    for stored in records.gone_without(hook):
        with suppress(HookError):
            if edited := pipeline.hooked(stored.merged(as_present=True)):
                edited.id, edited.parent = stored.extracted.id, stored.extracted.parent
                records.revise(replace(stored, extracted=edited, layers=[], edited=[], hook=hook))
            else:
                records.erase(stored.extracted.id)
            pipeline.store.outdate_copies()


def _vet_versions(pipeline: Pipeline, hook: str) -> None:
    records, versions = pipeline.store.records, pipeline.store.versions
    for version in versions.made_without(hook):
        with suppress(HookError):
            edited, present = pipeline.hooked(version.record), records.get(version.record.id)
            is_latest = version.number == versions.of(version.record.id)[-1].number
            # It may have differed from the present record only in what the hook removes.
            if edited is None or (is_latest and present and has_same_content(edited, present.merged())):
                versions.delete(version.record.id, version.number)
            else:
                versions.rewrite(version, edited, hook)
            pipeline.store.outdate_copies()
