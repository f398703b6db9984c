"""Finds the nearest vectors among millions: by their signs in memory, and then exactly among the best.

The signs are a part of the search index. They are taken about the vectors' centre, since most models put all
their vectors close together.
"""

import sqlite3
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from mediacrawl.encoders import STORED_AS
from mediacrawl.places import key_of, places_of
from mediacrawl.store.vectors import Vectors
from mediacrawl_extractors import Record

# How many vectors give the centre, and how many pass each of the two rough comparisons.
SAMPLE, BY_SIGNS, BY_WEIGHTS = 2000, 20_000, 1000
ROWS_AT_ONCE = 1 << 13

# The rows of the index that was searched last, by its edition and their model.
_loaded: dict[tuple[str, str], Any] = {}


def as_matrix(vectors: Iterable[bytes]) -> Any:
    return np.array([np.frombuffer(vector, STORED_AS) for vector in vectors], np.float32)


class VectorIndex:
    def __init__(self, index: sqlite3.Connection, vectors: Vectors) -> None:
        self._index, self._vectors = index, vectors
        rows = index.execute("SELECT model, sample, centre FROM centres").fetchall()
        self._samples = {model: sample for model, sample, _ in rows}
        self._centres = {model: np.frombuffer(centre, np.float32) for model, _, centre in rows}

    def recentre(self) -> bool:
        """Where there are many more vectors to tell by. Returns whether it did, so that all signs are outdated."""
        before = dict(self._samples)
        for model in self._vectors.models():
            if (
                before.get(model, 0) * 2 <= SAMPLE
                and len(sample := self._vectors.sample(model, SAMPLE)) >= before.get(model, 0) * 2
            ):
                self._samples[model], self._centres[model] = len(sample), as_matrix(sample).mean(axis=0)
                row = model, len(sample), self._centres[model].tobytes()
                self._index.execute("REPLACE INTO centres VALUES (?, ?, ?)", row)
        return any(self._samples[model] != size for model, size in before.items())

    def add(self, position: int, record: Record) -> None:
        """A vector of what the record no longer has is left out."""
        held = self._vectors.of(record.id)
        by_model: dict[str, list[tuple[int, int, bytes]]] = {}
        for number, place in enumerate(places_of(record) if held else ()):
            if found := held.get(key_of(record, place)):
                by_model.setdefault(found[0], []).append((number, *found[1:]))
        for model, own in by_model.items():
            places, numbers, vectors = zip(*own, strict=True)
            rows = np.empty(len(own), self._row_type(model))
            rows["position"], rows["place"], rows["number"] = position, places, numbers
            rows["signs"] = _signs(as_matrix(vectors) - self._centres[model])
            self._index.execute("INSERT INTO signs VALUES (?, ?, ?)", (position, model, rows.tobytes()))

    def nearest(self, edition: str, model: str, vector: Any, without: Collection[int]) -> list[tuple[float, int, int]]:
        """Each one's cosine, record's position and place, best first. `without` has positions to leave out."""
        if model not in self._centres or len(centre := self._centres[model]) != len(vector):
            return []
        rows = self._rows(edition, model)
        # Along the centre, all vectors are much alike.
        telling = vector - centre * (vector @ centre) / (centre @ centre)
        chosen = np.flatnonzero(np.isin(rows["position"], list(without), invert=True))
        if len(chosen) > BY_SIGNS:
            chosen = chosen[np.argpartition(_differences(rows["signs"], _signs(telling))[chosen], BY_SIGNS)[:BY_SIGNS]]
        rows = rows[chosen]
        if len(rows) > BY_WEIGHTS:
            bits = np.unpackbits(np.ascontiguousarray(rows["signs"]).view(np.uint8), axis=1, count=len(vector))
            rows = rows[np.argpartition(-np.einsum("ij,j", bits, telling), BY_WEIGHTS)[:BY_WEIGHTS]]
        exact = self._vectors.numbered(rows["number"].tolist())
        rows = rows[np.isin(rows["number"], list(exact))]
        cosines = as_matrix(exact[number] for number in rows["number"].tolist()).reshape(-1, len(vector)) @ vector
        found = zip(cosines.tolist(), rows["position"].tolist(), rows["place"].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[0], each))

    def _row_type(self, model: str) -> Any:
        words = -(-len(self._centres[model]) // 64)
        return np.dtype([("position", "<u4"), ("place", "<u4"), ("number", "<i8"), ("signs", "<u8", (words,))])

    def _rows(self, edition: str, model: str) -> Any:
        if (rows := _loaded.get((edition, model))) is None:
            for outdated in [key for key in list(_loaded) if key[0] != edition]:
                _loaded.pop(outdated, None)
            joined = bytearray()
            for (own,) in self._index.execute("SELECT rows FROM signs WHERE model = ?", (model,)):
                joined += own
            rows = _loaded[edition, model] = np.frombuffer(joined, self._row_type(model))
        return rows


def _signs(vectors: Any) -> Any:
    bits = np.zeros((*vectors.shape[:-1], -(-vectors.shape[-1] // 64) * 64), bool)
    bits[..., : vectors.shape[-1]] = vectors > 0
    return np.packbits(bits, axis=-1).view("<u8")


def _differences(signs: Any, wanted: Any) -> Any:
    """In slices that stay in the processor's cache."""
    counts = np.zeros(len(signs), np.uint16)
    for start in range(0, len(signs), ROWS_AT_ONCE):
        for column, word in enumerate(wanted):
            counts[start : start + ROWS_AT_ONCE] += np.bitwise_count(signs[start : start + ROWS_AT_ONCE, column] ^ word)
    return counts
