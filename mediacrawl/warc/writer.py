"""Appends records to the WARC files of an output folder."""

import asyncio
import hashlib
import io
import os
import uuid
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from mediacrawl import __version__
from mediacrawl.warc import RENDERED
from mediacrawl.warc.packing import GZIP_BITS, OPEN_MARK
from mediacrawl_extractors import GB, MB, Source, StorageError

FILE_SIZE = GB
SAMPLE_SIZE = 1 << 16
USUAL_LEVEL = 6
# SHA-256, which records store anyway. So a later run can name the content that a 304 stands for.
DIGEST = "sha256:"
NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


class Head(NamedTuple):
    """An HTTP message's first line and headers."""

    line: str
    headers: Sequence[tuple[str, str]]


class Exchange(NamedTuple):
    request: Head
    response: Head
    # Its name is the URL.
    body: Source
    # Why the body is not whole, in the words of WARC-Truncated.
    truncated: str | None = None


class Writer:
    """One thread does all the writing. Each record is a gzip member, which `packing.repair` relies on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._thread = ThreadPoolExecutor(1, "warc")
        self._builder = WARCWriter(self, gzip=False, warc_version="1.1")
        self._deflater = zlib.compressobj()
        self._file: BinaryIO | None = None
        self._closing = False
        self._failure: StorageError | None = None

    async def add_exchange(self, exchange: Exchange) -> str:
        """Returns the response record's id."""
        body, record_id = exchange.body, _new_id()
        fields = {"WARC-Truncated": exchange.truncated} if exchange.truncated else {}
        fields["WARC-Payload-Digest"] = DIGEST + (body.sha256 or hashlib.sha256(body.read()).hexdigest())
        await self._in_thread(
            lambda: self._put_pair(exchange.request, "response", body, fields, exchange.response, record_id)
        )
        return record_id

    async def add_revisit(self, url: str, request: Head, sha256: str | None) -> str:
        """For a 304. Its own head is left out, since pywb would replay that in place of the original's."""
        fields, record_id = {"WARC-Profile": NOT_MODIFIED, "WARC-Refers-To-Target-URI": url}, _new_id()
        if sha256:
            fields["WARC-Payload-Digest"] = DIGEST + sha256
        await self._in_thread(lambda: self._put_pair(request, "revisit", Source(url, b""), fields, None, record_id))
        return record_id

    async def add_rendering(self, page: Source, response_id: str) -> None:
        fields = {"WARC-Refers-To": response_id, RENDERED: "yes"}
        await self._in_thread(lambda: self._put_record("conversion", page, fields))

    async def take_files(self) -> list[Path]:
        """Ends the file in hand, and gives all that are whole. What comes next goes into a new one."""

        def take() -> list[Path]:
            self._finish_file()
            return sorted(self.folder.glob("*.warc.gz"))

        return await asyncio.wrap_future(self._thread.submit(take))

    async def close(self) -> None:
        self._closing = True
        await asyncio.wrap_future(self._thread.submit(self._finish_file))
        self._thread.shutdown()

    def write(self, chunk: bytes) -> None:
        """For warcio. A run that is stopping does not wait for a large body."""
        if self._closing:
            raise CancelledError
        self._write_packed(self._deflater.compress(chunk))

    def flush(self) -> None:
        """For warcio, which calls it at the end of a record."""
        self._write_packed(self._deflater.flush())

    def _write_packed(self, packed: bytes) -> None:
        assert self._file
        while packed:
            packed = packed[self._file.write(packed) :]

    async def _in_thread(self, put: Callable[[], None]) -> None:
        await asyncio.wrap_future(self._thread.submit(self._append, put))

    def _append(self, put: Callable[[], None]) -> None:
        """Writes all that `put` gives, or nothing: after a failure the file is cut back."""
        if self._failure:
            raise self._failure
        start = 0
        try:
            if self._file and self._file.tell() >= FILE_SIZE:
                self._finish_file()
            start = self._file.tell() if self._file else 0
            if not start:
                self._begin_file()
            put()
        except BaseException as error:
            if self._file:
                self._file.truncate(self._file.seek(start))
            if isinstance(error, OSError):
                self._failure = StorageError(f"cannot write to {self.folder}: {error.strerror}")
                raise self._failure from error
            raise

    def _begin_file(self) -> None:
        if not self._file:
            self.folder.mkdir(exist_ok=True)
            path = self.folder / f"mediacrawl-{datetime.now(UTC):%Y%m%d%H%M%S%f}.warc.gz"
            Path(f"{path}{OPEN_MARK}").touch()
            self._file = path.open("xb", buffering=0)
        facts = {"software": f"mediacrawl/{__version__}", "format": "WARC File Format 1.1"}
        self._put(self._builder.create_warcinfo_record(Path(self._file.name).name, facts), USUAL_LEVEL)

    def _finish_file(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError), file:  # If the mark stays, the next run mends the file.
                os.fsync(file.fileno())
                if not file.tell():
                    Path(file.name).unlink()
                Path(file.name + OPEN_MARK).unlink()

    def _put_pair(
        self, request: Head, kind: str, body: Source, fields: dict[str, str], head: Head | None, record_id: str
    ) -> None:
        date = {"WARC-Date": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"}
        self._put_record("request", Source(body.name, b""), date | {"WARC-Concurrent-To": record_id}, request)
        self._put_record(kind, body, date | fields | {"WARC-Record-ID": record_id}, head)

    def _put_record(self, kind: str, body: Source, fields: dict[str, str], head: Head | None = None) -> None:
        with body.open() as payload:
            size, level = _size_and_level(payload)
            record = self._builder.create_warc_record(
                body.name,
                kind,
                payload,
                size,
                warc_content_type="" if head else body.declared_type or "",
                warc_headers_dict=fields,
                http_headers=StatusAndHeaders(head.line, list(head.headers)) if head else None,
            )
            self._put(record, level)

    def _put(self, record: Any, level: int) -> None:
        self._deflater = zlib.compressobj(level, wbits=GZIP_BITS)
        self._builder.write_record(record)


def _new_id() -> str:
    return f"<urn:uuid:{uuid.uuid4()}>"


def _size_and_level(payload: BinaryIO) -> tuple[int, int]:
    """A large body that is compressed already, as a video is, is not worth the time to compress again."""
    size = payload.seek(0, io.SEEK_END)
    payload.seek(size // 2)
    is_dense = size > MB and len(zlib.compress(payload.read(SAMPLE_SIZE), 1)) > 0.95 * SAMPLE_SIZE
    payload.seek(0)
    return size, 0 if is_dense else USUAL_LEVEL
