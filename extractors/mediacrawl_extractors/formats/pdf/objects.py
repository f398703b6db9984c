"""Looks up single objects in a sound, unencrypted PDF, without reading its whole index. Raises on any other."""

import re
import zlib
from typing import Any

from mediacrawl_extractors.formats.pdf.syntax import Reference, expect, parse_value
from mediacrawl_extractors.sizes import MB

START = re.compile(rb"startxref\s+(\d+)")
TABLE = re.compile(rb"\s*xref")
SUBSECTION = re.compile(rb"\s*(\d+) +(\d+)\s+")
ENTRY, ENTRY_SIZE = re.compile(rb"(\d{10}) (\d{5}) ([nf])\s\s"), 20
TRAILER = re.compile(rb"\s*trailer")
OBJECT = re.compile(rb"\s*(\d+)\s+\d+\s+obj")
STREAM, STREAM_END = re.compile(rb"\s*stream\r?\n"), re.compile(rb"\s*endstream")
FREE, PLAIN, PACKED = range(3)
PNG_UP = 2
# For all the streams of one file together.
MAX_INFLATED_SIZE = 32 * MB


class Objects:
    def __init__(self, data: bytes) -> None:
        self._data, self._room = data, MAX_INFLATED_SIZE
        self.trailer: dict[str, Any] = {}
        # Runs of object numbers, newest first, with the place of their entries: in the file, or in a stream's rows.
        self._runs: list[tuple[range, int, _Rows | None]] = []
        pending, seen = [int(expect(START, data, data.rindex(b"startxref"))[1])], set()
        while pending:
            if (position := pending.pop()) in seen:
                raise ValueError("the index runs in a circle")
            seen.add(position)
            table = TABLE.match(data, position)
            trailer = self._read_table(table.end()) if table else self._read_rows(position)
            self.trailer = {key: trailer[key] for key in ("Root", "Info") if key in trailer} | self.trailer
            pending += [trailer[key] for key in ("Prev", "XRefStm") if trailer.get(key)]
            if "Encrypt" in trailer:
                raise ValueError("the file is encrypted")

    def resolve(self, value: Any) -> Any:
        if not isinstance(value, Reference):
            return value
        kind, place = self._locate(value)
        if kind == PLAIN:
            return self._object_at(place, value)[0]
        if kind == FREE:
            return None
        entries, content = self.stream(Reference(place))
        header = [int(number) for number in content[: entries["First"]].split()]
        offsets = dict(zip(header[::2], header[1::2], strict=True))
        return parse_value(content, entries["First"] + offsets[value.number])[0]

    def stream(self, reference: Reference) -> tuple[dict[str, Any], bytes]:
        """Its dictionary and its content."""
        entries, end = self._object_at(self._locate(reference)[1], reference)
        if entries.get("DecodeParms"):
            raise ValueError("the stream has a predictor")
        return entries, self._content(entries, end)

    def _read_table(self, position: int) -> Any:
        while subsection := SUBSECTION.match(self._data, position):
            first, count = map(int, subsection.groups())
            self._runs.append((range(first, first + count), subsection.end(), None))
            position = subsection.end() + count * ENTRY_SIZE
        return parse_value(self._data, expect(TRAILER, self._data, position).end())[0]

    def _read_rows(self, position: int) -> Any:
        entries, end = self._object_at(position)
        rows, row = _Rows(entries, self._content(entries, end)), 0
        index = entries.get("Index", [0, entries["Size"]])
        for first, count in zip(index[::2], index[1::2], strict=True):
            self._runs.append((range(first, first + count), row, rows))
            row += count
        return entries

    def _locate(self, reference: Reference) -> tuple[int, int]:
        """The kind of entry, and an offset or the number of the stream that holds the object."""
        for numbers, start, rows in self._runs:
            if reference.number in numbers:
                index = reference.number - numbers.start
                if rows:
                    return rows.entry(start + index)
                entry = expect(ENTRY, self._data, start + index * ENTRY_SIZE)
                if entry[3] == b"n":
                    return PLAIN, int(entry[1])
                break
        raise ValueError("the index does not list the object")

    def _object_at(self, position: int, expected: Reference | None = None) -> tuple[Any, int]:
        header = expect(OBJECT, self._data, position)
        if expected and int(header[1]) != expected.number:
            raise ValueError("the index points to another object")
        return parse_value(self._data, header.end())

    def _content(self, entries: dict[str, Any], position: int) -> bytes:
        start = expect(STREAM, self._data, position).end()
        end = start + self.resolve(entries["Length"])
        expect(STREAM_END, self._data, end)
        if not entries.get("Filter"):
            return self._data[start:end]
        if entries["Filter"] not in ("FlateDecode", ["FlateDecode"]):
            raise ValueError("the stream has a rare filter")
        inflater = zlib.decompressobj()
        content = inflater.decompress(self._data[start:end], self._room + 1)
        self._room -= len(content)
        if self._room < 0 or not inflater.eof:
            raise ValueError("the stream is too long or cut short")
        return content


class _Rows:
    """The entries of a cross-reference stream."""

    def __init__(self, entries: dict[str, Any], content: bytes) -> None:
        self._content, self._widths = content, entries["W"]
        self._is_predicted = entries.get("DecodeParms", {}).get("Predictor", 1) > 1
        self._size = sum(self._widths) + self._is_predicted
        if self._is_predicted and set(content[:: self._size]) != {PNG_UP}:
            raise ValueError("the index has a rare predictor")

    def entry(self, index: int) -> tuple[int, int]:
        end = (index + 1) * self._size
        if end > len(self._content):
            raise ValueError("the index is cut short")
        row = self._content[end - self._size : end]
        if self._is_predicted:
            # Each byte is stored as its difference from the one above.
            row = bytes(sum(self._content[column : end : self._size]) % 256 for column in range(1, self._size))
        kind, place, _ = self._widths
        return int.from_bytes(row[:kind]) if kind else PLAIN, int.from_bytes(row[kind : kind + place])
