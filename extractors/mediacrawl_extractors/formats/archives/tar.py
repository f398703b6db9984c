"""Tar archives: each ordinary file becomes a child. Links and devices hold no content."""

import tarfile
from functools import partial
from tarfile import HeaderError
from typing import IO, Self

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.archives import is_finder_data
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        read_stream(content, draft)


def read_stream(content: IO[bytes], draft: Draft) -> None:
    """Moves only forwards, so `content` may be a decompressing stream."""
    try:
        with tarfile.open(fileobj=content, mode="r:", tarinfo=StrictHeader, encoding="utf-8") as archive:
            for info in archive:
                if info.isfile() and not is_finder_data(info.name):
                    name = info.name.removeprefix("./")
                    # An old archive has its names in its maker's code page.
                    name = name if name.isprintable() else decode_text(name.encode(errors="surrogateescape"))
                    draft.embed(Member(name, partial(_open, archive, info), info.size))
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
