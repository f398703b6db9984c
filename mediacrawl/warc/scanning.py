"""Lists the captures in a WARC. warcio's own iterator passes a cut-off file as whole, and refuses one gzipped whole."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, BinaryIO

from ada_url import join_url
from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from mediacrawl import urls
from mediacrawl.jobs import Capture, Place
from mediacrawl.warc import RENDERED
from mediacrawl.warc.packing import GZIP_SIGNATURE, PIECE_SIZE, Inflated
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.sizes import MB

HEAD_LIMIT = MB
PARSER = StatusAndHeadersParser([], verify=False)


def scan(file: io.BufferedReader, name: str) -> Iterator[Capture | None]:
    """Yields for each record, None if it is no capture. Raises Corrupt where the file can be read no further."""
    packed = Inflated(file) if file.peek(2).startswith(GZIP_SIGNATURE) else None
    stream = io.BufferedReader(packed) if packed else file
    while start := stream.peek(1):
        if blank := len(start) - len(start.lstrip(b"\r\n")):
            stream.read(blank)
            continue
        position = stream.tell()
        offset = packed.member_at(position) if packed else position
        fields, block = read_record(stream)
        place = Place(name, position if offset is None else offset, id_of(fields), unpacked=offset is None)
        capture = _capture(fields, block, place)
        while block.read(PIECE_SIZE):
            pass
        if block.limit:
            raise Corrupt("it is cut off")
        if stream.read(1) not in b"\r\n":
            raise Corrupt("a record is not as long as it says")
        yield capture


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
    return fields.get_header("WARC-Type", "").lower() in ("response", "revisit")


def id_of(fields: Any) -> str:
    return str(fields.get_header("WARC-Record-ID", ""))


def _capture(fields: Any, block: BinaryIO, place: Place) -> Capture | None:
    kind, target = fields.get_header("WARC-Type", "").lower(), fields.get_header("WARC-Target-URI", "").strip("<>")
    url = urls.canonical(target)
    if not url or urls.split(url).target == "/robots.txt":
        return None
    if kind == "conversion" and fields.get_header(RENDERED):
        return Capture(url, Place(place.file, 0, fields.get_header("WARC-Refers-To", "")), rendered=place)
    if kind not in ("response", "revisit", "resource"):
        return None
    capture = Capture(url, place, _time(fields), digest=fields.get_header("WARC-Payload-Digest"))
    capture.is_revisit = kind == "revisit"
    if has_http_head(fields) and (head := read_head(block)):
        code = head.get_statuscode()
        capture.status = int(code) if code.isdecimal() and len(code) == 3 else None
        if capture.status in urls.REDIRECT_STATUSES and (location := head.get_header("Location")):
            with suppress(ValueError):
                capture.location = urls.canonical(join_url(target, location))
        capture.is_cut = capture.status == 206 and not _spans_all(head.get_header("Content-Range", ""))
    if not capture.is_revisit and (fields.get_header("WARC-Truncated") or fields.get_header("WARC-Segment-Number")):
        capture.is_cut = True
    says_nothing = capture.location == url or (capture.status == 304 and not capture.is_revisit)
    # Crawlers ask for this on the chance that it is there.
    is_wrong_guess = urls.split(url).target == "/sitemap.xml" and capture.status in (404, 410)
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
