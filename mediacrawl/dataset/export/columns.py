"""The flat columns of CSV and .xlsx."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct, json
from msgspec.structs import fields

Value = str | int | float | bool | None
# The most that Excel holds in a cell, in UTF-16 units, less one for an apostrophe.
CELL_LIMIT = 32_766
CUT = "truncated"
# Dates are as precise as their source, which tools cannot parse as one column. These columns stand beside them.
TIMESTAMPS = {"created_at": "created", "modified_at": "modified"}
# XML has no way to write these, and a spreadsheet may drop them from the front of a formula.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

log = logging.getLogger(__name__)


class Column(NamedTuple):
    type: type
    # Where a record has it. The first of these dotted paths that leads to a value counts.
    paths: tuple[str, ...]
    convert: Callable[[Any], Value] | None = None

    def read(self, record: Struct) -> Value:
        for path in self.paths:
            part, _, name = path.rpartition(".")
            holder = getattr(record, part) if part else record
            if holder is not None and (value := getattr(holder, name)) is not None:
                return self.convert(value) if self.convert else value
        return None


def _plain(type: type, part: str, names: str) -> dict[str, Column]:
    return {name: Column(type, (part + name,)) for name in names.split()}


def _listed(path: str) -> Column:
    return Column(str, (path,), lambda values: "; ".join(values) or None)


def timestamp(date: str | None) -> datetime | None:
    """The first moment of a date of any precision. One without an offset counts as UTC."""
    try:
        moment = datetime.fromisoformat((date or "") + {4: "-01-01", 7: "-01"}.get(len(date or ""), ""))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment.replace(microsecond=0)


def _timestamp_text(date: str) -> str | None:
    moment = timestamp(date)
    return moment.isoformat() if moment else None


def _json_unless_empty(value: object) -> str | None:
    return _as_json(value) if value else None


COLUMNS = {
    **_plain(str, "", "source kind status title"),
    "authors": _listed("authors"),
    **_plain(str, "", "description"),
    "keywords": _listed("keywords"),
    **_plain(str, "", "language created modified"),
    **{name: Column(str, (field,), _timestamp_text) for name, field in TIMESTAMPS.items()},
    **_plain(str, "", "license mime filename"),
    **_plain(int, "", "size"),
    **_plain(int, "document.", "pages"),
    "duration": Column(float, ("video.duration", "audio.duration")),
    "width": Column(int, ("video.width", "image.width")),
    "height": Column(int, ("video.height", "image.height")),
    **_plain(float, "video.", "fps"),
    "shots": Column(int, ("video.shots",), len),
    "codec": Column(str, ("video.codec", "audio.codec")),
    "bitrate": Column(int, ("video.bitrate", "audio.bitrate")),
    **_plain(int, "audio.", "sample_rate channels"),
    **_plain(str, "audio.", "album album_artist composer"),
    **_plain(int, "audio.", "track disc"),
    "genres": _listed("audio.genres"),
    **_plain(str, "image.", "camera_make camera_model"),
    **_plain(float, "image.", "latitude longitude"),
    **{name: _listed(f"mail.{name}") for name in ("to", "cc", "bcc")},
    **_plain(str, "mail.", "sender message_id in_reply_to folder"),
    "opt_out": _listed("opt_out"),
    "entities": Column(int, ("entities",), len),
    "links": Column(int, ("links",), len),
    "assets": Column(str, ("assets",), lambda assets: "; ".join(each.path for each in assets if each.path) or None),
    "fields": Column(str, ("fields",), _json_unless_empty),
    "given": Column(str, ("given",), _json_unless_empty),
    "error_code": Column(str, ("error.code",)),
    "error_message": Column(str, ("error.message",)),
    "http_status": Column(int, ("fetch.status",)),
    **_plain(int, "fetch.", "depth"),
    **_plain(str, "fetch.", "fetched_at referrer anchor caption published"),
    **_plain(bool, "fetch.", "gone"),
    **_plain(bool, "", "decoration"),
    **_plain(float, "", "rank hub authority"),
    **_plain(int, "", "inbound_links"),
    **_plain(str, "", "cluster label template duplicate_of id parent sha256 text"),
}


def fitted_rows(records: Iterable[Struct], columns: Mapping[str, Column]) -> Iterator[list[Value]]:
    """What a spreadsheet's cell cannot hold is cut, and the last column names the columns that were."""
    shortened = 0
    for record in records:
        row: list[Value] = []
        cut = []
        for name, column in columns.items():
            value = column.read(record)
            if isinstance(value, str):
                whole = UNWRITABLE.sub("\ufffd", value)
                value = _fitted(whole)
                if value != whole:
                    cut.append(name)
            row.append(value)
        shortened += bool(cut)
        yield [*row, "; ".join(cut) or None]
    if shortened:
        log.warning(
            "Text too long for a spreadsheet's cell was cut in %d of the rows: see the column `%s`. "
            "JSON Lines and Parquet keep all of it.",
            shortened,
            CUT,
        )


def _fitted(text: str) -> str:
    if len(text) <= CELL_LIMIT // 2:
        return text
    return text[:CELL_LIMIT].encode("utf-16-le")[: 2 * CELL_LIMIT].decode("utf-16-le", "ignore")


def columns_of(row: type[Struct]) -> dict[str, Column]:
    """A column for each field. Lists become JSON."""
    columns = {}
    for field in fields(row):
        plain = next((each for each in (str, int, float, bool) if field.type in (each, each | None)), None)
        columns[field.name] = Column(plain or str, (field.name,), None if plain else _as_json)
    return columns | {"opt_out": COLUMNS["opt_out"]}


def _as_json(value: object) -> str:
    return json.encode(value).decode()
