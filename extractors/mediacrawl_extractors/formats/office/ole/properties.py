"""The property sets of an OLE file. olefile's own reader leaves strings undecoded and skips custom properties."""

import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import olefile

from mediacrawl_extractors.formats.office.code_pages import codec_of
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import KEYWORD_GAP

SUMMARY = dict(enumerate(olefile.OleMetadata.SUMMARY_ATTRIBS, 1))
DOCUMENT_SUMMARY = dict(enumerate(olefile.OleMetadata.DOCSUM_ATTRIBS, 1))
# Each group's stream, its section there, and the names of its properties.
GROUPS = {
    "summary": ("\x05SummaryInformation", 0, SUMMARY),
    "document_summary": ("\x05DocumentSummaryInformation", 0, DOCUMENT_SUMMARY),
    "custom": ("\x05DocumentSummaryInformation", 1, {}),
}
NAMES, CODE_PAGE = 0, 1
NUMBERS = {2: "<H", 3: "<i", 5: "<d", 11: "<?", 18: "<H", 19: "<I"}
STRING, WIDE_STRING, FILE_TIME = 30, 31, 64
MAX_PROPERTIES, MAX_STRING = 1000, 65536
WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def summary_number(ole: olefile.OleFileIO, name: str) -> int | None:
    """A whole number in the file's summary, such as num_pages or codepage."""
    value = _group(ole, "summary").get(name)
    return value if isinstance(value, int) else None


def read_properties(ole: olefile.OleFileIO, record: Record) -> None:
    """Fills `raw` with the groups summary, document_summary and custom, under olefile's names for the properties."""
    groups = {name: _group(ole, name) for name in GROUPS}
    record.raw.update({name: found for name, found in groups.items() if found})
    summary = {name: value for name, value in groups["summary"].items() if isinstance(value, str)}
    record.title = summary.get("title")
    record.authors = summary.get("author", "").split(";")
    record.description = summary.get("subject") or summary.get("comments")
    record.keywords = KEYWORD_GAP.split(summary.get("keywords", ""))
    record.created = iso_date(summary.get("create_time"))
    record.modified = iso_date(summary.get("last_saved_time"))


def _group(ole: olefile.OleFileIO, name: str) -> dict[str, Any]:
    stream, index, names = GROUPS[name]
    # Many programs write none, or malformed ones, in documents that are otherwise whole.
    with suppress(OSError, ValueError, OverflowError, struct.error):
        return _section(ole.openstream(stream).read(), index, names)
    return {}


def _section(stream: bytes, index: int, names: dict[int, str]) -> dict[str, Any]:
    if index >= _integer(stream, 24):
        return {}
    data = stream[_integer(stream, 44 + 20 * index) :]
    count = min(_integer(data, 4), MAX_PROPERTIES)
    offsets: dict[int, int] = dict(struct.iter_unpack("<II", data[8 : 8 + 8 * count]))
    codec = codec_of(_integer(data, offsets[CODE_PAGE] + 4) & 0xFFFF if CODE_PAGE in offsets else 1252)
    if not names and NAMES in offsets:
        names = _custom_names(data, offsets[NAMES], codec)
    found = {}
    for number, at in offsets.items():
        with suppress(struct.error, OverflowError):
            if number in names and (value := _value(data, at, codec)) not in (None, ""):
                found[names[number]] = value
    return found


def _custom_names(data: bytes, at: int, codec: str) -> dict[int, str]:
    names, count, at = {}, _integer(data, at), at + 4
    for _ in range(min(count, MAX_PROPERTIES)):
        number, size = struct.unpack_from("<II", data, at)
        if codec == "utf-16-le":
            size = (size + size % 2) * 2
        names[number] = _string(data, at + 8, size, codec)
        at += 8 + size
    return names


def _value(data: bytes, at: int, codec: str) -> Any:
    kind = _integer(data, at) & 0xFFFF
    if kind in NUMBERS:
        return struct.unpack_from(NUMBERS[kind], data, at + 4)[0]
    if kind == STRING:
        return _string(data, at + 8, _integer(data, at + 4), codec)
    if kind == WIDE_STRING:
        return _string(data, at + 8, _integer(data, at + 4) * 2, "utf-16-le")
    if kind == FILE_TIME:
        seconds = struct.unpack_from("<Q", data, at + 4)[0] // 10_000_000
        moment = WINDOWS_EPOCH + timedelta(seconds=seconds)
        # The same type holds durations, such as the time spent editing.
        return moment.isoformat() if moment.year > 1900 else seconds or None
    return None


def _string(data: bytes, at: int, size: int, codec: str) -> str:
    return data[at : at + min(size, MAX_STRING)].decode(codec, "replace").partition("\0")[0].strip()


def _integer(data: bytes, at: int) -> int:
    return int(struct.unpack_from("<I", data, at)[0])
