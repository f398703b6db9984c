"""S3-compatible storage: a run's assets and exports go there, and `extract` reads its objects."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from mediacrawl.errors import Error, UsageError
from mediacrawl.jobs import Failed, Halt
from mediacrawl.programs import install_advice
from mediacrawl_extractors import (
    MB,
    UNKNOWN,
    Asset,
    Record,
    Spool,
    StorageError,
    TooLarge,
    asset_holders,
    formats_by_suffix,
)

SCHEME = "s3://"
KEY_VARIABLES = "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL"
PART_SIZE = 16 * MB
LONGEST_PAUSE = timedelta(seconds=2)
# For one request, which carries a part of an object at most.
REQUEST_TIMEOUT, LONGEST_SILENCE = timedelta(minutes=5), timedelta(minutes=1)


class StoredObject(NamedTuple):
    url: str
    size: int
    etag: str | None


def is_s3(place: str) -> bool:
    return place.startswith(SCHEME)


def bucket_of(url: str) -> str:
    if not (named := re.match(r"s3://[^/:@?]+(?=/|$)", url)):
        raise UsageError("a place in S3 is written s3://bucket/prefix; keys go in the usual AWS variables")
    return named[0]


class Bucket:
    """The bucket that a URL names. Its endpoint and keys come from the usual AWS variables, on this machine."""

    def __init__(self, url: str, patience: float) -> None:
        try:
            from obstore.store import S3Store
        except ImportError as error:
            raise Error(f"{SCHEME} needs the s3 extra: {install_advice('obstore')}") from error
        self.url, self._root, self._patience = url.rstrip("/"), bucket_of(url) + "/", patience
        is_plain = any(os.environ.get(name, "").startswith("http:") for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT"))
        try:
            self._store = S3Store(
                bucket_of(url).removeprefix(SCHEME),
                client_options={"allow_http": is_plain, "timeout": REQUEST_TIMEOUT, "read_timeout": LONGEST_SILENCE},
                # Only the time is to end the tries, and not their number.
                retry_config={
                    "max_retries": 1_000_000,
                    "retry_timeout": timedelta(seconds=patience),
                    "backoff": {"init_backoff": timedelta(seconds=0.1), "max_backoff": LONGEST_PAUSE, "base": 2},
                },
            )
        except Exception as error:
            raise UsageError(f"cannot use {url}: {_first_line(error)}") from error

    async def upload(self, records: Sequence[Record], folder: str) -> None:
        """Uploads what the records point to in `folder`, and points them to its URL instead."""
        for holder in asset_holders(records):
            if holder.path and not holder.path.startswith(self.url):
                format = formats_by_suffix().get(Path(holder.path).suffix)
                mime = holder.mime if isinstance(holder, Asset) else format.mime if format else UNKNOWN
                await self.put(holder.path, Path(folder, holder.path), mime)
                holder.path = f"{self.url}/{holder.path}"

    async def put(self, name: str, file: Path, mime: str) -> None:
        """`name` is taken from the bucket's URL on."""
        with self._explained("write to"):
            key = self._key(f"{self.url}/{name}")
            await self._store.put_async(key, file, attributes={"Content-Type": mime}, max_concurrency=4)

    async def get(self, url: str) -> bytes | None:
        """For a small object. None if it is not there."""
        with self._explained("read"):
            try:
                return bytes(await (await self._store.get_async(self._key(url))).bytes_async())
            except FileNotFoundError:
                return None

    async def remove(self, urls: Sequence[str]) -> None:
        with self._explained("write to"):
            await self._store.delete_async(list(map(self._key, urls)))

    async def download(self, url: str, spool: Spool) -> str | None:
        """Returns its Content-Type. Raises Halt for what keeps only this object from being read."""
        from obstore.exceptions import PermissionDeniedError, PreconditionError

        key = self._key(url)
        with self._explained("read"):
            try:
                found = await self._store.get_async(key, options={"head": True})
                size, etag, declared_type = (
                    found.meta["size"],
                    found.meta["e_tag"],
                    found.attributes.get("Content-Type"),
                )
                if size > spool.limit:
                    raise Halt(Failed(TooLarge.code, str(TooLarge.over(spool.limit))))
                for start in range(0, size, PART_SIZE):
                    span = (start, min(start + PART_SIZE, size))
                    async for chunk in await self._store.get_async(key, options={"range": span, "if_match": etag}):
                        spool.write(bytes(chunk))
            except (FileNotFoundError, PreconditionError) as error:
                raise Halt(Failed("unreadable", "it was removed or changed while it was being read")) from error
            except PermissionDeniedError as error:
                raise Halt(Failed("unreadable", "the keys may not read it, or it is in an archive class")) from error
        return declared_type

    def write(self, url: str, file: Path, mime: str) -> None:
        with self._explained("write to"):
            self._store.put(self._key(url), file, attributes={"Content-Type": mime}, max_concurrency=4)

    def read(self, url: str, start: int, end: int) -> bytes:
        with self._explained("read"):
            return bytes(self._store.get_range(self._key(url), start=start, end=end))

    def delete(self, url: str) -> None:
        with self._explained("write to"):
            self._store.delete(self._key(url))

    def find(self, url: str) -> StoredObject | None:
        with self._explained("read"):
            try:
                found = self._store.head(self._key(url))
            except FileNotFoundError:
                return None
        return StoredObject(url, found["size"], found["e_tag"])

    def under(self, url: str) -> Iterator[StoredObject]:
        """The objects below a URL, as if it were a folder's."""
        with self._explained("read"):
            for page in self._store.list(self._key(url) or None, chunk_size=1000):
                yield from (StoredObject(self._root + found["path"], found["size"], found["e_tag"]) for found in page)

    def _key(self, url: str) -> str:
        return url[len(self._root) :]

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            raise StorageError(f"cannot {verb} {self.url}: {self._cause(error)}") from error

    def _cause(self, error: Exception) -> str:
        status = re.search(r"status code: ((?:5\d\d|429)[\w ]*)", str(error))
        if status:
            return f"it answered {status[1]} for {self._patience:g} s; try again later"
        if "error sending request" in str(error):
            return f"it could not be reached for {self._patience:g} s ({_first_line(error)})"
        if "NoSuchBucket" in str(error):
            return "there is no such bucket"
        return f"{_first_line(error)}; see {KEY_VARIABLES}"


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
