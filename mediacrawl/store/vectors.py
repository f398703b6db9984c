"""The vectors of --embed. Each belongs to a record, and goes by the key of what the model saw."""

import json
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence

from mediacrawl.places import key_of, places_of
from mediacrawl.store.stored import StoredRecord


class Vectors:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def models(self) -> list[str]:
        """DISTINCT would read the whole index."""
        models, query = [""], "SELECT min(model) FROM vectors WHERE model > ?"
        while model := self._database.execute(query, models[-1:]).fetchone()[0]:
            models.append(model)
        return models[1:]

    def count(self, model: str) -> int:
        return int(self._database.execute("SELECT count(*) FROM vectors WHERE model = ?", (model,)).fetchone()[0])

    def of(self, id: str) -> dict[bytes, tuple[str, int, bytes]]:
        """By key: the model, the vector's number, and the vector."""
        rows = self._database.execute("SELECT key, model, number, vector FROM vectors WHERE record = ?", (id,))
        return {row[0]: row[1:] for row in rows}

    def numbered(self, numbers: Sequence[int]) -> dict[int, bytes]:
        query = "SELECT number, vector FROM vectors WHERE number IN (SELECT value FROM json_each(?))"
        return dict(self._database.execute(query, (json.dumps(numbers),)))

    def sample(self, model: str, size: int) -> list[bytes]:
        """Keys are hashes, so their order is a fair one."""
        query = "SELECT vector FROM vectors WHERE model = ? ORDER BY key LIMIT ?"
        return [vector for (vector,) in self._database.execute(query, (model, size))]

    def put(self, id: str, model: str, vectors: Mapping[bytes, bytes]) -> None:
        """Each takes the place of any that another model made."""
        rows = ((id, key, model, vector) for key, vector in vectors.items())
        self._database.executemany("REPLACE INTO vectors (record, key, model, vector) VALUES (?, ?, ?, ?)", rows)
        self._database.execute("UPDATE records SET revised_at = ? WHERE id = ?", (time.time(), id))

    def align(self, id: str, models: Mapping[bytes, str]) -> list[bytes]:
        """Takes the model for each key that the record has now. Returns the keys whose vectors must be computed.

        Its other vectors are deleted, and those that another record has already are copied.
        """
        held, lacking = self._keep_only(id, set(models)), []
        copies: dict[str, dict[bytes, bytes]] = {}
        query = "SELECT vector FROM vectors WHERE model = ? AND key = ? LIMIT 1"
        for key, model in models.items():
            if held.get(key) != model:
                if twin := self._database.execute(query, (model, key)).fetchone():
                    copies.setdefault(model, {})[key] = twin[0]
                else:
                    lacking.append(key)
        for model, vectors in copies.items():
            self.put(id, model, vectors)
        return lacking

    def remove_unused(self, stored_record: Callable[[str], StoredRecord | None]) -> None:
        """A vector tells much of its text, so it must not outlast that."""
        for (id,) in self._database.execute("SELECT DISTINCT record FROM vectors").fetchall():
            record = stored.merged() if (stored := stored_record(id)) else None
            self._keep_only(id, {key_of(record, place) for place in places_of(record)} if record else set())

    def _keep_only(self, id: str, keys: set[bytes]) -> dict[bytes, str]:
        """Returns the model of each that it had."""
        held = dict(self._database.execute("SELECT key, model FROM vectors WHERE record = ?", (id,)))
        unused = ((id, key) for key in held.keys() - keys)
        self._database.executemany("DELETE FROM vectors WHERE record = ? AND key = ?", unused)
        return held
