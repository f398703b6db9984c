"""Lists the captures in a WARC. warcio's own iterator passes a cut-off file as whole, and refuses one gzipped whole."""

import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, BinaryIO

from ada_url import join_url
from msgspec.structs import replace
from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from mediacrawl import urls
from mediacrawl.jobs import Capture, Place
from mediacrawl.urls.headers import refresh_target
from mediacrawl.warc import RENDERED, wacz
from mediacrawl.warc.packing import GZIP_SIGNATURE, PIECE_SIZE, ZIP_SIGNATURE, Inflated
from mediacrawl_extractors import MB, Corrupt, Empty, clean_line

HEAD_LIMIT = MB
PARSER = StatusAndHeadersParser([], verify=False)
ANSWERS = ("response", "revisit")
# Archivers write a request and its answer together, or at most this many records apart.
PAIRING_DISTANCE = 64


@dataclass
class _WarcRecord:
    """A WARC record, while its request or its answer may still come."""

    kind: str
    target: str
    id: str
    # The ids of the records that were made with it.
    links: set[str]
    capture: Capture | None
    method: bytes | None = None
    is_paired: bool = False

    def settled(self) -> Capture | None:
        if not self.capture or self.method in (None, b"GET"):
            return self.capture
        is_content = self.method not in (b"HEAD", b"OPTIONS") and self.capture.status in (200, 201)
        return replace(self.capture, is_stand_in=True) if is_content else None


def scan(file: io.BufferedReader, name: str) -> Iterator[Capture | None]:
    """Yields for each record, None if it is no capture. After all that can be read, raises Corrupt or Empty."""
    is_empty = True
    entries = _wacz_entries(file, name) if file.peek(4).startswith(ZIP_SIGNATURE) else _entries(file, name, None)
    for entry in _paired(entries):
        is_empty &= entry.kind not in (*ANSWERS, "resource", "conversion") or not entry.target.startswith("http")
        yield entry.settled()
    if is_empty:
        raise Empty("it holds no content of an http(s) URL, only requests or metadata")


def _wacz_entries(file: io.BufferedReader, name: str) -> Iterator[_WarcRecord]:
    damage = None
    for member in list(wacz.warc_names(file)):
        try:
            with wacz.open_member(file, member) as (content, _):
                yield from _entries(content, name, member)
        except Corrupt as error:
            damage = damage or Corrupt(f"in {clean_line(member[:200])}, {error}")
    if damage:
        raise damage


def _entries(file: io.BufferedReader, name: str, member: str | None) -> Iterator[_WarcRecord]:
    packed = Inflated(file) if file.peek(2).startswith(GZIP_SIGNATURE) else None
    stream = io.BufferedReader(packed) if packed else file
    while start := stream.peek(1):
        if blank := len(start) - len(start.lstrip(b"\r\n")):
            stream.read(blank)
            continue
        position = stream.tell()
        offset = packed.member_at(position) if packed else position
        fields, block = read_record(stream)
        place = Place(name, position if offset is None else offset, id_of(fields), offset is None, member)
        links = {value for field, value in fields.headers if field.lower() == "warc-concurrent-to"}
        entry = _WarcRecord(_kind(fields), _target(fields), place.record_id, links, _capture(fields, block, place))
        if entry.kind == "request":
            entry.method = block.read(20).partition(b" ")[0].upper() or b"GET"
        while block.read(PIECE_SIZE):
            pass
        if block.limit:
            raise Corrupt("it is cut off")
        if stream.read(1) not in b"\r\n":
            raise Corrupt("a record is not as long as it says")
        yield entry


def _paired(entries: Iterator[_WarcRecord]) -> Iterator[_WarcRecord]:
    """Only its request tells that an answer was to a HEAD or a POST, and that may come before it or after."""
    recent: deque[_WarcRecord] = deque()
    try:
        for entry in entries:
            if entry.kind == "request" or entry.kind in ANSWERS:
                _pair(entry, recent)
            recent.append(entry)
            if len(recent) > PAIRING_DISTANCE:
                yield recent.popleft()
    except Corrupt:
        yield from recent
        raise
    yield from recent


def _pair(entry: _WarcRecord, recent: deque[_WarcRecord]) -> None:
    wanted = ANSWERS if entry.kind == "request" else ("request",)
    for other in reversed(recent):
        if other.target == entry.target and other.kind in wanted and not other.is_paired:
            is_linked = other.id in entry.links or entry.id in other.links or entry.links & other.links
            if is_linked or not (entry.links or other.links):
                entry.method = other.method = entry.method or other.method
                entry.is_paired = other.is_paired = True
                return


def read_record(stream: BinaryIO) -> tuple[Any, Any]:
    """The fields of the record that begins here, and a stream of its block."""
    fields = read_head(stream)
    length = fields.get_header("Content-Length", "") if fields else ""
    if not (length.isdecimal() and len(length) < 19 and fields.protocol.startswith("WARC/")):
        raise Corrupt("a record's header is damaged or cut off")
    return fields, LimitReader(stream, int(length))


def read_head(stream: BinaryIO) -> Any:
    """A first line and the headers after it, or None."""
    with suppress(EOFError):
        return PARSER.parse(LimitReader(stream, HEAD_LIMIT))
    return None


def has_http_head(fields: Any) -> bool:
    return _kind(fields) in ANSWERS


def read_answer(block: BinaryIO) -> Any:
    """An HTTP answer's head, after any such as "100 Continue"; or None."""
    while (head := read_head(block)) and head.get_statuscode() in ("100", "102", "103"):
        pass
    return head


def id_of(fields: Any) -> str:
    return str(fields.get_header("WARC-Record-ID", ""))


def _kind(fields: Any) -> str:
    return str(fields.get_header("WARC-Type", "")).lower()


def _target(fields: Any) -> str:
    return str(fields.get_header("WARC-Target-URI", "")).strip("<>")


def _capture(fields: Any, block: BinaryIO, place: Place) -> Capture | None:
    kind, target = _kind(fields), _target(fields)
    url = urls.canonical(target)
    if not url or urls.split(url).target == "/robots.txt":
        return None
    if kind == "conversion" and fields.get_header(RENDERED):
        return Capture(url, Place(place.file, 0, fields.get_header("WARC-Refers-To", "")), rendered=place)
    if kind == "conversion":
        return Capture(url, place, _time(fields), is_stand_in=True)
    if kind not in ("response", "revisit", "resource"):
        return None
    capture = Capture(url, place, _time(fields), digest=fields.get_header("WARC-Payload-Digest"))
    capture.is_revisit = kind == "revisit"
    if has_http_head(fields) and (head := read_answer(block)):
        code = head.get_statuscode()
        capture.status = int(code) if code.isdecimal() and len(code) == 3 else None
        if capture.status in urls.REDIRECT_STATUSES and (location := head.get_header("Location")):
            with suppress(ValueError):
                capture.location = urls.canonical(join_url(target, location))
        elif capture.status == 200 and head.get_header("Content-Length") == "0":
            capture.location = urls.canonical(refresh_target(target, head.get_header("Refresh")) or "")
        capture.is_cut = capture.status == 206 and not _spans_all(head.get_header("Content-Range", ""))
    if not capture.is_revisit and (fields.get_header("WARC-Truncated") or fields.get_header("WARC-Segment-Number")):
        capture.is_cut = True
    says_nothing = capture.location == url or (capture.status == 304 and not capture.is_revisit)
    # Crawlers ask for these on the chance that they are there.
    is_wrong_guess = urls.split(url).target in urls.SITEMAP_PATHS and capture.status in (404, 410)
    return None if says_nothing or is_wrong_guess else capture


def _spans_all(content_range: str) -> bool:
    total = content_range.rpartition("/")[2]
    return total.isdecimal() and len(total) < 19 and content_range.endswith(f" 0-{int(total) - 1}/{total}")


def _time(fields: Any) -> float | None:
    try:
        date = datetime.fromisoformat(fields.get_header("WARC-Date", ""))
        return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        return None
