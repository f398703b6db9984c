"""Writes records straight into an output folder."""

from msgspec.structs import replace

from mediacrawl.store.folder import open_to_write
from mediacrawl.store.frontier import Entry
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors.model import new_record


def record(name, **facts):
    return replace(new_record(f"https://example.org/{name}"), **{"kind": "html", **facts})


def put(store, *records):
    """Each takes the place of any record with its source."""
    for each in records:
        store.records.replace(Entry(each.source, "example.org", "page", id=int(each.id[:12], 16)), [StoredRecord(each)])
    store.commit()


def fill(folder, *records):
    with open_to_write(folder) as store:
        put(store, *records)
        store.write_snapshot()
    return folder
