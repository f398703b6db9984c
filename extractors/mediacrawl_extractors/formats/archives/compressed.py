"""gzip, bzip2, xz and zstd: the one file inside becomes a child, or each member if that is a tar archive."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable
from functools import partial
from tarfile import BLOCKSIZE
from typing import Any

from mediacrawl_extractors.detect import is_tar
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.archives import tar
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

OPENERS: dict[str | None, Callable[..., Any]] = {
    "application/gzip": gzip.open,
    "application/x-bzip2": bz2.open,
    "application/x-xz": lzma.open,
    # It may have been made with --long.
    "application/zstd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}
SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def read(source: Source, draft: Draft) -> None:
    with source.open() as packed, OPENERS[draft.record.mime](packed) as content:
        try:
            holds_tar = is_tar(content.read(BLOCKSIZE))
            content.seek(0)
            if holds_tar:
                tar.read_stream(content, draft)
                # The checksum comes last.
                while rest := content.read(MB):
                    draft.count_skipped(len(rest))
            else:
                name = source.filename[: -len(source.suffix)] if source.suffix in SUFFIXES else ""
                draft.embed(Member(name or source.filename, lambda: content))
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            raise Corrupt(f"it is cut short or damaged: {error}") from error
