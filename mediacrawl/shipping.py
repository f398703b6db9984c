"""Takes a job's assets from the machine that made them to S3-compatible storage."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path

from mediacrawl.errors import Error, UsageError
from mediacrawl.programs import install_advice
from mediacrawl_extractors.errors import StorageError
from mediacrawl_extractors.model import Asset, Keyframe, Record

KEY_VARIABLES = "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL"

# Each job is an asyncio task, and so has a value of its own.
_staged: ContextVar[str | None] = ContextVar("staged", default=None)


@contextmanager
def staging(scratch: str) -> Iterator[str]:
    """Gives the current job a folder of its own for its assets, which are not to stay on this machine."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        token = _staged.set(folder)
        try:
            yield folder
        finally:
            _staged.reset(token)


def staged_folder() -> str | None:
    return _staged.get()


def asset_holders(records: Sequence[Record]) -> Iterator[Asset | Keyframe]:
    for record in records:
        yield from record.assets
        yield from record.video.keyframes if record.video else ()


class Bucket:
    """Its endpoint and keys come from the usual AWS variables, on the machine that writes."""

    def __init__(self, url: str) -> None:
        try:
            from obstore.store import S3Store
        except ImportError as error:
            raise Error(f"--assets needs the cluster extra: {install_advice('obstore')}") from error
        self.url = url.rstrip("/")
        is_plain = any(os.environ.get(name, "").startswith("http:") for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT"))
        try:
            self._store = S3Store.from_url(
                self.url,
                client_options={"allow_http": is_plain},
                retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=60)},
            )
        except Exception as error:
            raise UsageError(f"cannot use --assets {url}: {_first_line(error)}") from error

    async def ship(self, records: Sequence[Record], folder: str) -> None:
        """Uploads what the records point to in `folder`, and points them to its URL instead."""
        for holder in asset_holders(records):
            if holder.path and not holder.path.startswith(self.url):
                try:
                    await self._store.put_async(holder.path, Path(folder, holder.path), max_concurrency=4)
                except Exception as error:
                    raise StorageError(
                        f"cannot write to {self.url}: {_first_line(error)}; see {KEY_VARIABLES}"
                    ) from error
                holder.path = f"{self.url}/{holder.path}"


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
