"""A record as it is stored, in its separate parts, and their merge."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from mediacrawl.store.layers import ORDER, Layer, decode_layers, fetch_of
from mediacrawl_extractors.model import Fetch, Record

decode_record = json.Decoder(Record).decode
# What `StoredRecord.of` takes, in a query on the table `records`.
PARTS = (
    "records.json, (SELECT group_concat(layers.json) FROM layers WHERE layers.record = records.id), "
    "records.edited, records.gone, records.changed_at"
)
FIELDS = (
    *(name for name in Record.__struct_fields__ if name != "fetch"),
    *(f"fetch.{name}" for name in Fetch.__struct_fields__),
)


class StoredRecord(Struct):
    # What the reader found, with the edits of the user's hook.
    findings: Record
    layers: list[Layer] = []
    # The fields that the hook edited, which no layer may undo. Those of `fetch` are named like "fetch.anchor".
    edited: list[str] = []
    gone: bool = False
    changed_at: float = 0

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> "StoredRecord":
        findings, layers, edited, gone, changed_at = row
        return cls(decode_record(findings), decode_layers(layers), (edited or "").split(), bool(gone), changed_at)

    def merged(self) -> Record:
        """The record that users see. It shares its lists with the parts."""
        record = replace(self.findings, fetch=self.findings.fetch and replace(self.findings.fetch))
        for layer in sorted(self.layers, key=lambda layer: ORDER[type(layer)]):
            layer.apply(record)
        _copy(self.edited, self.findings, record)
        if self.gone:
            fetch_of(record).gone = True
        return record

    def put(self, layer: Layer) -> None:
        """It takes the place of any other of its type."""
        self.layers = [other for other in self.layers if type(other) is not type(layer)] + [layer]

    def take_edits(self, edited: Record, fields: Iterable[str]) -> None:
        names = list(fields)
        _copy(names, edited, self.findings)
        self.edited = list(dict.fromkeys(self.edited + names))


def merged_record(row: tuple[Any, ...]) -> Record:
    return StoredRecord.of(row).merged()


def differing_fields(one: Record, other: Record) -> list[str]:
    names = [name for name in FIELDS if _value(one, name) != _value(other, name)]
    return [*names, "fetch"] if one.fetch and not other.fetch else names


def _value(record: Record, name: str) -> object:
    part, _, field = name.rpartition(".")
    return getattr((record.fetch or Fetch()) if part else record, field)


def _copy(names: Iterable[str], origin: Record, target: Record) -> None:
    for name in names:
        part, _, field = name.rpartition(".")
        setattr(fetch_of(target) if part else target, field, _value(origin, name))
