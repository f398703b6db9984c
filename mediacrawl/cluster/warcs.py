"""A cluster's WARCs. A worker may be lost at any time, so it sends each capture at once, in a small file: a part.

Parts are deleted only after a large file that holds them has been written. At worst, a capture is there twice.
"""

import asyncio
import tempfile
import uuid
import zlib
from collections.abc import Sequence
from pathlib import Path

from mediacrawl.runner.s3 import Bucket
from mediacrawl.store.folder import WARCS
from mediacrawl.warc.packing import GZIP_BITS
from mediacrawl.warc.writer import FILE_SIZE, Writer
from mediacrawl_extractors import MB

PARTS, MIME = f"{WARCS}/parts", "application/warc"
# A file of this size is no part, and is left as it is.
LARGE = 32 * MB
MOST_PARTS, READ_AT_ONCE = 10_000, 16


class Parts:
    """Gathers parts, and joins them whenever they fill a file."""

    def __init__(self, bucket: Bucket, scratch: Path) -> None:
        self._bucket, self._scratch = bucket, scratch
        self._urls: list[str] = []
        self._size = 0

    def add(self, url: str, size: int) -> None:
        self._urls.append(url)
        self._size += size

    async def join_if_full(self) -> None:
        if self._size >= FILE_SIZE or len(self._urls) >= MOST_PARTS:
            await self.join()

    async def join(self) -> None:
        urls, self._urls, self._size = self._urls, [], 0
        if not urls:
            return
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            if await self._gather(urls, joined := Path(folder, "joined")):
                await self._bucket.put(f"{WARCS}/{_unique(urls[0].rpartition('/')[2])}", joined, MIME)
        await self._bucket.remove(urls)

    async def _gather(self, urls: Sequence[str], path: Path) -> int:
        """Returns the file's size. A part that is gone has been joined by another run."""
        with path.open("wb") as file:
            for start in range(0, len(urls), READ_AT_ONCE):
                parts = await asyncio.gather(*map(self._bucket.get, urls[start : start + READ_AT_ONCE]))
                for part in filter(None, parts):
                    file.write(_without_warcinfo(part) if file.tell() else part)
            return file.tell()


class WarcSender:
    def __init__(self, writer: Writer, bucket: Bucket) -> None:
        self._writer, self._bucket, self._parts = writer, bucket, Parts(bucket, writer.folder.parent)
        self._sending = asyncio.Lock()

    async def send(self) -> None:
        """When this returns, all that was captured before is in the bucket."""
        async with self._sending:
            for path in await self._writer.take_files():
                size = path.stat().st_size
                name = f"{WARCS if size >= LARGE else PARTS}/{_unique(path.name)}"
                await self._bucket.put(name, path, MIME)
                path.unlink()
                if size < LARGE:
                    self._parts.add(f"{self._bucket.url}/{name}", size)
        await self._parts.join_if_full()


async def join_all(bucket: Bucket, scratch: Path) -> None:
    """Those of lost workers and of stopped runs too."""
    parts = Parts(bucket, scratch)
    for found in await asyncio.to_thread(sorted, bucket.under(f"{bucket.url}/{PARTS}/")):
        parts.add(found.url, found.size)
        await parts.join_if_full()
    await parts.join()


def _unique(name: str) -> str:
    """Two workers may begin a file in the same instant."""
    return "-".join([*name.partition(".")[0].split("-")[:2], uuid.uuid4().hex[:8]]) + ".warc.gz"


def _without_warcinfo(part: bytes) -> bytes:
    """Each file opens with that record, in a gzip member of its own."""
    inflater = zlib.decompressobj(GZIP_BITS)
    return inflater.unused_data if b"WARC-Type: warcinfo" in inflater.decompress(part)[:200] else part
