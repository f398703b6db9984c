"""Parquet. Its schema follows from the record's types, and so is the same for any folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import inspect, json, to_builtins

from mediacrawl.errors import Error
from mediacrawl_extractors.model import Record

try:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter
except ImportError:
    raise Error('Parquet needs pyarrow: run `pip install ".[parquet]"` in the checkout') from None

# A row group ends at whichever comes first. The bytes are those of its records as JSON.
GROUP_ROWS, GROUP_BYTES = 10_000, 16_000_000


def write_parquet(records: Iterable[Record], path: Path) -> None:
    schema = arrow.schema(list(_arrow_type(inspect.type_info(Record))))
    with path.open("wb") as file, ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in _groups(records):
            writer.write_table(arrow.Table.from_pylist(rows, schema))
            rows.clear()


def _groups(records: Iterable[Record]) -> Iterator[list[dict[str, Any]]]:
    rows, size = [], 0
    for record in records:
        rows.append({**to_builtins(record), "raw": json.encode(record.raw).decode()})
        size += len(json.encode(record))
        if len(rows) >= GROUP_ROWS or size >= GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _arrow_type(of: inspect.Type) -> Any:
    match of:
        case inspect.Metadata(type=inner) | inspect.UnionType(types=(inner, inspect.NoneType())):
            return _arrow_type(inner)
        case inspect.StructType(fields=fields):
            return arrow.struct([(field.name, _arrow_type(field.type)) for field in fields])
        case inspect.ListType(item_type=item):
            return arrow.list_(_arrow_type(item))
        case inspect.StrType() | inspect.LiteralType() | inspect.DictType(value_type=inspect.AnyType()):
            return arrow.string()
        case inspect.DictType(value_type=value):
            return arrow.map_(arrow.string(), _arrow_type(value))
    return {inspect.IntType: arrow.int64, inspect.FloatType: arrow.float64, inspect.BoolType: arrow.bool_}[type(of)]()
