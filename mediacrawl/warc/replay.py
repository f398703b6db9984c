"""Makes the records of one capture."""

import asyncio
import io
import os
import threading
import zlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from http.client import responses
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from msgspec.structs import replace
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader

from mediacrawl.jobs import Capture, Place
from mediacrawl.urls.headers import add_refresh, given_name, refresh_target
from mediacrawl.urls.opt_outs import prevailing, signals_in
from mediacrawl.urls.robots import add_directives
from mediacrawl.warc import RENDERED, wacz
from mediacrawl.warc.packing import GZIP_SIGNATURE, PIECE_SIZE, BrotliStream, Inflated, is_brotli
from mediacrawl.warc.scanning import has_http_head, id_of, read_answer, read_record
from mediacrawl_extractors import (
    STREAMED,
    Corrupt,
    ExtractionError,
    Fetch,
    Problem,
    ReadOptions,
    Record,
    Source,
    Spool,
    Unsupported,
    clean_line,
    failed_record,
    iso_date,
    saved_name,
    take_text,
)

Extract = Callable[[Source, ReadOptions], Awaitable[list[Record]]]
# A WARC that was gzipped whole may unpack to this many times its size.
MOST_INFLATION = 200


class Payload(NamedTuple):
    source: Source
    is_whole: bool
    # The answer's headers, or else the WARC record's fields.
    head: Any


class Replayer:
    def __init__(self, extract: Extract, options: ReadOptions) -> None:
        self.extract, self.options = extract, options
        # Unpacked copies of WARCs. They are deleted with the scratch folder when the run ends.
        self._copies: dict[tuple[str, str | None, bool], Spool] = {}
        self._unpacking = threading.Lock()

    async def replay(self, capture: Capture) -> list[Record]:
        try:
            records = await self._read(capture)
        except ExtractionError as error:
            records = [failed_record(capture.url, Problem(error.code, str(error)))]
        except OSError as error:
            records = [failed_record(capture.url, Problem("unreadable", f"its WARC: {error.strerror or error}"))]
        fetch = records[0].fetch = records[0].fetch or Fetch()
        fetch.status = capture.status
        if capture.time is not None:
            fetch.fetched_at = datetime.fromtimestamp(capture.time, UTC).isoformat(timespec="seconds")
        return records

    async def _read(self, capture: Capture) -> list[Record]:
        if capture.is_failure:
            message = f"HTTP {capture.status} {responses.get(capture.status or 0, '')}".strip()
            return [failed_record(capture.url, Problem("http", message))]
        if capture.is_revisit:
            message = "it was captured as unchanged; name the earlier WARC too, which holds its content"
            return [failed_record(capture.url, Problem("unreadable", message))]
        with Spool(self.options.scratch, self.options.max_size or STREAMED) as spool:
            payload = await asyncio.to_thread(self._load, capture.url, capture.place, spool)
            records = await self.extract(payload.source, self.options)
            if capture.rendered:
                spool.clear()
                page = await asyncio.to_thread(self._load, capture.url, capture.rendered, spool)
                records[0] = await self._rendered(page.source, records[0])
        if (capture.is_cut or not payload.is_whole) and records[0].status == "ok":
            records[0].status, records[0].error = "partial", Problem("corrupt", "only a part of it was captured")
        head, fetch = payload.head, records[0].fetch or Fetch()
        records[0].fetch = replace(fetch, last_modified=iso_date(head.get_header("Last-Modified", "")))
        add_refresh(records[0], refresh_target(capture.url, head.get_header("Refresh")))
        add_directives(records[0], [value for name, value in head.headers if name.lower() == "x-robots-tag"])
        signals = prevailing((), signals_in(head.headers), records[0].robots)
        for record in records:
            record.opt_out = sorted(signals.union(record.opt_out))
        return records

    async def _rendered(self, page: Source, static: Record) -> Record:
        record = (await self.extract(replace(page, rendered=True), self.options))[0]
        record.mime, record.size, record.sha256 = static.mime, static.size, static.sha256
        record.filename, record.fetch = static.filename, Fetch(rendered=True)
        if not record.text:
            take_text(record, static)
            if static.error:
                record.status, record.error = static.status, static.error
        return record

    def _load(self, url: str, place: Place, spool: Spool) -> Payload:
        with self._opened(place) as (fields, block):
            head = (has_http_head(fields) and read_answer(block)) or fields
            is_chunked = "chunked" in head.get_header("Transfer-Encoding", "").lower()
            stated = head.get_header("Content-Length", "")
            is_whole = is_chunked or not (stated.isdecimal() and int(stated[:19]) > block.limit)
            body = _decoded(ChunkedDataReader(block) if is_chunked else block, head.get_header("Content-Encoding", ""))
            try:
                while chunk := body.read(PIECE_SIZE):
                    spool.write(chunk)
            except Corrupt:
                if not spool.size:
                    raise
                is_whole = False
        filename = given_name(url, head.get_header("Content-Disposition"))
        if fields.get_header("WARC-Type") == "conversion" and not fields.get_header(RENDERED):
            filename = saved_name(filename or "index", fields.get_header("Content-Type", "").partition(";")[0])
        return Payload(spool.source(url, filename, clean_line(head.get_header("Content-Type")), url), is_whole, head)

    @contextmanager
    def _opened(self, place: Place) -> Iterator[tuple[Any, Any]]:
        with ExitStack() as stack:
            path = Path(os.fsdecode(place.path))
            file: BinaryIO = stack.enter_context(path.open("rb"))
            is_direct = True
            if place.member:
                file, is_direct = stack.enter_context(wacz.open_member(file, place.member))
            if place.unpacked or not is_direct:
                file = stack.enter_context(self._copy(place, file, path.stat().st_size).open())
            file.seek(place.offset)
            is_packed = file.read(2) == GZIP_SIGNATURE
            file.seek(place.offset)
            fields, block = read_record(io.BufferedReader(Inflated(file)) if is_packed else file)
            if id_of(fields) != place.record_id:
                raise OSError("it has changed since it was listed")
            yield fields, block

    def _copy(self, place: Place, warc: BinaryIO, size: int) -> Source:
        """A WARC that was compressed whole cannot be entered in the middle, so it is unpacked once."""
        key = place.file, place.member, place.unpacked
        with self._unpacking:
            if key not in self._copies:
                copy = self._copies[key] = Spool(
                    self.options.scratch, max(STREAMED, MOST_INFLATION * size), hashed=False
                )
                content = Inflated(warc) if place.unpacked else warc
                with suppress(Corrupt):  # The WARC's own record tells of the damage.
                    while chunk := content.read(io.DEFAULT_BUFFER_SIZE):
                        copy.write(chunk)
            return self._copies[key].source(place.file, "")


def _decoded(body: Any, encodings: str) -> BinaryIO:
    """Some archivers decode a body and leave its header, so the bytes have the last word."""
    for name in reversed(encodings.lower().replace(",", " ").split()):
        start = body.read(PIECE_SIZE)
        body = BufferedReader(body, starting_data=start)
        if name in ("gzip", "x-gzip") and start.startswith(GZIP_SIGNATURE):
            body = Inflated(body)
        elif name == "deflate" and start:
            body = Inflated(body, zlib.MAX_WBITS if start[0] & 15 == zlib.DEFLATED else -zlib.MAX_WBITS)
        elif name == "br" and is_brotli(start):
            body = BrotliStream(body)
        elif name in ("zstd", "compress"):
            raise Unsupported(f"it was captured in the encoding {name}, which cannot be decoded")
    decoded: BinaryIO = body
    return decoded
