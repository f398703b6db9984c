"""Where in the WARCs each payload lies, by its digest, for the revisit records that refer to it."""

from msgspec import json

from mediacrawl.jobs import Capture
from mediacrawl.store.folder import Store


class Payloads:
    def __init__(self, store: Store) -> None:
        self._database = store.database

    def add(self, capture: Capture) -> None:
        self._database.execute("REPLACE INTO payloads VALUES (?, ?)", (capture.digest, json.encode(capture)))

    def find(self, digest: str | None) -> Capture | None:
        row = self._database.execute("SELECT capture FROM payloads WHERE digest = ?", (digest,)).fetchone()
        return json.decode(row[0], type=Capture) if row else None
