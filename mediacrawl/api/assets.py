"""The assets that --assets has sent to a bucket."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from mediacrawl.runner.s3 import Bucket, bucket_of, is_s3
from mediacrawl.store import browse
from mediacrawl.store.assets import OWN_NAME
from mediacrawl.store.folder import open_to_read

# Seconds to wait for S3. It is short, since a viewer is waiting for the picture.
PATIENCE = 3


class RemoteAsset(NamedTuple):
    size: int
    # Gives the bytes between two offsets.
    read: Callable[[int, int], bytes]


def remote_asset(folder: Path, name: str) -> RemoteAsset | None:
    """Serves only assets that a record points to, since the S3 keys may give access to other objects too."""
    if not OWN_NAME.fullmatch(name):
        return None
    with open_to_read(folder) as store:
        url = next(filter(is_s3, browse.asset_paths(store, name)), None)
    if url and (found := (bucket := _bucket(bucket_of(url))).find(url)):
        return RemoteAsset(found.size, partial(bucket.read, url))
    return None


@lru_cache(8)
def _bucket(url: str) -> Bucket:
    return Bucket(url, PATIENCE)
