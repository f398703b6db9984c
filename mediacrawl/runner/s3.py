"""Takes a job's assets from the machine that made them to S3-compatible storage."""

import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from mediacrawl.errors import Error, UsageError
from mediacrawl.programs import install_advice
from mediacrawl_extractors import UNKNOWN, Asset, Record, StorageError, asset_holders, formats_by_suffix

KEY_VARIABLES = "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL"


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

    async def upload(self, records: Sequence[Record], folder: str) -> None:
        """Uploads what the records point to in `folder`, and points them to its URL instead."""
        for holder in asset_holders(records):
            if holder.path and not holder.path.startswith(self.url):
                format = formats_by_suffix().get(Path(holder.path).suffix)
                mime = holder.mime if isinstance(holder, Asset) else format.mime if format else UNKNOWN
                await self.put(holder.path, Path(folder, holder.path), mime)
                holder.path = f"{self.url}/{holder.path}"

    async def put(self, key: str, file: Path, mime: str) -> None:
        try:
            await self._store.put_async(key, file, attributes={"Content-Type": mime}, max_concurrency=4)
        except Exception as error:
            raise StorageError(f"cannot write to {self.url}: {_first_line(error)}; see {KEY_VARIABLES}") from error


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
