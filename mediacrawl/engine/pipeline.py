"""Which of a resource's records are kept, by --kinds and by the user's hook."""

from collections.abc import Collection

import msgspec

from mediacrawl.hooks import HookError, Hooks, blaming_hook
from mediacrawl_extractors.model import Problem, Record, failed_record


def select(records: list[Record], kinds: Collection[str], hooks: Hooks) -> list[Record]:
    """A kept child's containers are always kept, so that `parent` never dangles."""
    kept: dict[str, Record] = {}
    for record in _of_kinds(records, kinds) if kinds else records:
        if (record.parent is None or record.parent in kept) and (finished := _finish(record, hooks)):
            kept[record.id] = finished
    return list(kept.values())


def _of_kinds(records: list[Record], kinds: Collection[str]) -> list[Record]:
    wanted: set[str | None] = set()
    for record in reversed(records):
        # What failed before its kind was known may have been wanted.
        is_unknown = record.mime is None and record.status == "error"
        if record.kind in kinds or record.id in wanted or is_unknown:
            wanted.update((record.id, record.parent))
    return [record for record in records if record.id in wanted]


def _finish(record: Record, hooks: Hooks) -> Record | None:
    if type(hooks).finish_record is Hooks.finish_record:
        return record
    try:
        with blaming_hook():
            finished = hooks.finish_record(msgspec.structs.replace(record))
            # The round trip refuses now what could not be stored, or read back later.
            return None if finished is None else msgspec.json.decode(msgspec.json.encode(finished), type=Record)
    except HookError as error:
        failed = failed_record(record.source, Problem("hook", str(error)))
        failed.parent, failed.fetch = record.parent, record.fetch
        return failed
