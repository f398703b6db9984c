"""Tar archives: each ordinary file becomes a child. Links and devices hold no content."""

import tarfile
from functools import partial
from tarfile import HeaderError
from typing import IO, Self

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        read_stream(content, draft)


def read_stream(content: IO[bytes], draft: Draft) -> None:
    """Moves only forwards, so `content` may be a decompressing stream."""
    try:
        with tarfile.open(fileobj=content, mode="r:", tarinfo=StrictHeader, errors="backslashreplace") as archive:
            for info in archive:
                if info.isfile():
                    draft.embed(Member(info.name.removeprefix("./"), partial(_open, archive, info), info.size))
                draft.count_skipped(max(archive.offset - content.tell(), tarfile.BLOCKSIZE))
    except tarfile.TarError as error:
        raise Corrupt(f"the archive is cut short or damaged: {error}") from error


class StrictHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end. Only a block of zeros is that."""

    @classmethod
    def fromtarfile(cls, tarfile: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(tarfile)
        except HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise Corrupt(f"the archive is cut short or damaged: {error}") from error


def _open(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    stream = archive.extractfile(info)
    assert stream
    return stream
