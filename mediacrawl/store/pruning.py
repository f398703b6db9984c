"""Deletes what is gone, and earlier versions."""

from typing import NamedTuple

from mediacrawl.store.folder import Store


class Pruned(NamedTuple):
    records: int
    versions: int


def prune(store: Store) -> Pruned:
    database = store.database
    versions = store.versions.delete_all()
    gone = database.execute("SELECT id FROM records WHERE gone").fetchall()
    # Should one come back as it was, it must be read again.
    database.execute(
        "UPDATE entries SET version = NULL, fingerprint = NULL, reading = NULL"
        " WHERE id IN (SELECT entry FROM records WHERE gone AND NOT dropped)"
    )
    for (id,) in gone:
        store.records.erase(id)
    database.execute("DELETE FROM changes WHERE remains IS NOT NULL")
    store.outdate_copies()
    store.commit()
    database.execute("VACUUM")
    return Pruned(len(gone), versions)
