"""Parquet. Its schema follows from the row's types, and so is the same for any folder."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect, json, to_builtins

from mediacrawl.dataset.export.columns import TIMESTAMPS, timestamp
from mediacrawl.dataset.export.views import View
from mediacrawl.errors import Error
from mediacrawl.programs import install_advice

try:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter
except ImportError:
    raise Error(f"Parquet needs the parquet extra: {install_advice('pyarrow')}") from None

# A row group ends at whichever comes first. The bytes are those of its records as JSON.
GROUP_ROWS, GROUP_BYTES = 10_000, 16_000_000

log = logging.getLogger(__name__)


def write_parquet(rows: Iterable[Struct], view: View, path: Path) -> None:
    shape = inspect.type_info(view.row)
    columns = list(_arrow_type(shape))
    if TIMESTAMPS.keys() <= view.columns.keys():
        columns += [arrow.field(name, arrow.timestamp("ms", "UTC")) for name in TIMESTAMPS]
    schema = arrow.schema(columns)
    with path.open("wb") as file, ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _groups(rows, _maps_as_text(shape)):
            try:
                table = arrow.Table.from_pylist(group, schema)
            except (OverflowError, arrow.ArrowInvalid):
                table = arrow.Table.from_pylist([_within_range(row, row["source"]) for row in group], schema)
            writer.write_table(table)
            group.clear()


def _groups(rows: Iterable[Struct], convert: Callable[[Any], Any] | None) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for row in rows:
        values = convert(to_builtins(row)) if convert else to_builtins(row)
        values |= {name: timestamp(values[field]) for name, field in TIMESTAMPS.items() if field in values}
        group.append(values)
        size += len(json.encode(row))
        if len(group) >= GROUP_ROWS or size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _maps_as_text(of: inspect.Type) -> Callable[[Any], Any] | None:
    """A function that turns the maps in such a value into JSON text, since Hugging Face's `datasets` has no maps."""
    match of:
        case inspect.Metadata(type=inner) | inspect.UnionType(types=(inner, inspect.NoneType())):
            return _maps_as_text(inner)
        case inspect.DictType():
            return lambda value: json.encode(value).decode()
        case inspect.ListType(item_type=item) if convert := _maps_as_text(item):
            return lambda values: list(map(convert, values))
        case inspect.StructType(fields=fields):
            if parts := {field.name: each for field in fields if (each := _maps_as_text(field.type))}:
                return lambda value: value and value | {name: parts[name](value[name]) for name in parts.keys() & value}
    return None


def _within_range(value: Any, source: str) -> Any:
    """Replaces integers beyond 64 bits with null. A file's tags can claim any number."""
    match value:
        case dict():
            return {name: _within_range(each, source) for name, each in value.items()}
        case list():
            return [_within_range(each, source) for each in value]
        case int() if value.bit_length() > 63:
            log.warning("%s has a number too large for Parquet, which is left null: %d", source, value)
            return None
    return value


def _arrow_type(of: inspect.Type) -> Any:
    match of:
        case inspect.Metadata(type=inner) | inspect.UnionType(types=(inner, inspect.NoneType())):
            return _arrow_type(inner)
        case inspect.StructType(fields=fields):
            return arrow.struct([(field.name, _arrow_type(field.type)) for field in fields])
        case inspect.ListType(item_type=item):
            return arrow.list_(_arrow_type(item))
        case inspect.StrType() | inspect.LiteralType() | inspect.DictType():
            return arrow.string()
    return {inspect.IntType: arrow.int64, inspect.FloatType: arrow.float64, inspect.BoolType: arrow.bool_}[type(of)]()
