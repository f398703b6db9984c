"""A record as it is stored, in its separate parts, and their merge."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec import Raw, Struct, defstruct, json
from msgspec.structs import replace

from mediacrawl.store.layers import (
    ORDER,
    Context,
    Edits,
    Given,
    Layer,
    OptOuts,
    Visit,
    copy_named,
    decode_layers,
    fetch_of,
    value_named,
)
from mediacrawl_extractors import Fetch, Record

decode_record = json.Decoder(Record).decode
# The large fields, as they are when empty.
_CONTENT = {"text": b"null", "hidden": b"null", "comments": b"null", "blocks": b"[]", "links": b"[]", "raw": b"{}"}
_decode_without_content: Callable[[bytes], Any] = json.Decoder(
    defstruct("Sealed", [(name, Raw, Raw(empty)) for name, empty in _CONTENT.items()], bases=(Record,), kw_only=True)
).decode
# What `StoredRecord.of` takes, in a query on the table `records`.
PARTS = (
    "records.json, (SELECT group_concat(layers.json) FROM layers WHERE layers.record = records.id), "
    "records.edited, records.gone, records.changed_at, records.seen_at, records.dropped, records.hook"
)
FIELDS = (
    *(name for name in Record.__struct_fields__ if name != "fetch"),
    *(f"fetch.{name}" for name in Fetch.__struct_fields__),
)


class StoredRecord(Struct):
    # What the reader found, with the edits of the user's hook.
    extracted: Record
    layers: list[Layer] = []
    # The fields that the hook edited, which no layer may undo.
    edited: list[str] = []
    gone: bool = False
    # When its content last changed, came or went, and when its present content was first seen.
    changed_at: float = 0
    seen_at: float = 0
    # Gone, and not merely out of reach: its resource was read again without it, or has moved.
    dropped: bool = False
    # Identifies the record hook that has seen it.
    hook: str = ""

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> "StoredRecord":
        extracted, layers, edited, gone, *rest = row
        return cls(decode_record(extracted), decode_layers(layers), (edited or "").split(), bool(gone), *rest)

    def merged(self, as_present: bool = False) -> Record:
        """The record that users see. It shares its lists with the parts."""
        record = replace(self.extracted, fetch=self.extracted.fetch and replace(self.extracted.fetch))
        for layer in sorted(self.layers, key=lambda layer: ORDER[type(layer)]):
            layer.apply(record)
        copy_named(self.edited, self.extracted, record)
        if self.gone and not as_present:
            fetch_of(record).gone = True
        return record

    def put(self, layer: Layer) -> None:
        """It takes the place of any other of its type."""
        self.layers = [other for other in self.layers if type(other) is not type(layer)] + [layer]

    def inherit(self, old: "StoredRecord") -> None:
        """Takes what others had added to an earlier reading of the same content."""
        given = set(map(type, self.layers))
        self.layers += [layer for layer in old.layers if layer.outlasts_reading and type(layer) not in given]

    def without(self, *kinds: type[Layer]) -> "StoredRecord":
        return StoredRecord(self.extracted, [layer for layer in self.layers if not isinstance(layer, kinds)])

    def take_edits(self, shown: Record, edited: Record, fields: Collection[str] = (*FIELDS, "fetch")) -> None:
        """Notes what a hook made of these fields. What it took out of the reader's findings is not stored at all."""
        names = [name for name in differing_fields(shown, edited) if name in fields]
        own = [name for name in names if value_named(self.extracted, name) == value_named(shown, name)]
        copy_named(own, edited, self.extracted)
        self.edited = [name for name in self.edited if name not in fields] + own
        edits = next((layer for layer in self.layers if isinstance(layer, Edits)), Edits([], Record(id="", source="")))
        supplied = [name for name in names if name not in own]
        copy_named(supplied, edited, edits.values)
        edits.fields = [name for name in edits.fields if name not in fields] + supplied
        self.layers = self.without(Edits).layers + [edits] * bool(edits.fields)


def merged_record(row: tuple[Any, ...]) -> Record:
    return StoredRecord.of(row).merged()


def merged_line(row: tuple[Any, ...]) -> bytes:
    """The same as a line of JSON. Most records' content is copied without being parsed."""
    layers = decode_layers(row[1])
    if all(isinstance(layer, Visit | Context | Given | OptOuts) for layer in layers):
        stored = StoredRecord(_decode_without_content(row[0]), layers, (row[2] or "").split(), bool(row[3]))
    else:
        stored = StoredRecord.of(row)
    return json.encode(stored.merged()) + b"\n"


def differing_fields(one: Record, other: Record) -> list[str]:
    names = [name for name in FIELDS if value_named(one, name) != value_named(other, name)]
    return [*names, "fetch"] if one.fetch and not other.fetch else names
