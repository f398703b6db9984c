"""WACZ files: ZIP files that hold WARCs or, for a collection, further WACZ files."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from mediacrawl_extractors import Corrupt, Window

WARC_NAME = re.compile(r".*\.warc(\.gz)?", re.IGNORECASE)
# Between the names of a collection's WACZ and of the WARC in it.
WITHIN = "!/"
LOCAL_HEADER = struct.Struct("<26xHH")


def warc_names(file: IO[bytes], is_nested: bool = False) -> Iterator[str]:
    with _naming_damage(), zipfile.ZipFile(file) as package:
        for name in sorted(package.namelist()):
            if WARC_NAME.fullmatch(name) and WITHIN not in name:
                yield name
            elif name.lower().endswith(".wacz") and WITHIN not in name and not is_nested:
                with open_member(file, name) as (inner, _):
                    yield from (name + WITHIN + each for each in warc_names(inner, is_nested=True))


@contextmanager
def open_member(file: IO[bytes], path: str) -> Iterator[tuple[io.BufferedReader, bool]]:
    """Yields the member, and whether seeking in it is cheap, as it is unless the ZIP file compresses it."""
    name, _, rest = path.partition(WITHIN)
    with _naming_damage(), zipfile.ZipFile(file) as package, package.open(name) as unpacked:
        info = package.getinfo(name)
        if is_stored := info.compress_type == zipfile.ZIP_STORED:
            file.seek(info.header_offset)
            start = info.header_offset + LOCAL_HEADER.size + sum(LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size)))
        member: io.BufferedReader = io.BufferedReader(
            Window(file, start, start + info.file_size) if is_stored else Window(unpacked, 0, info.file_size)
        )
        if not rest:
            yield member, is_stored
            return
        with open_member(member, rest) as (inner, is_direct):
            yield inner, is_stored and is_direct


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    # zipfile has many ways to say that a file is damaged, or locked.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OverflowError) as error:
        raise Corrupt("its ZIP structure is damaged or cut off") from error
