"""Reads the parts of a document that is a ZIP file, within limits on their expanded size."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO
from urllib.parse import unquote

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted, TooLarge
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.io.sizes import GB, MB, format_size

# Limits after decompression, where the user sets none: on a part that is held in memory, and on all that is read.
MAX_TREE, MAX_EXPANDED = 200 * MB, 2 * GB
# Real parts shrink some 5 to 50 times. Small ones are harmless whatever their ratio.
MAX_RATIO, RATIO_FROM = 300, 20 * MB
PIECE = re.compile(r"(.+)/\[(\d{1,9})\](?:\.last)?\.piece")
PICTURE_PART = re.compile(r"(?:/media|^Pictures)/[^/]+\.\w+$")


class ZipParts:
    """Parts are found whatever the case, slashes or percent-encoding of their names."""

    def __init__(self, content: IO[bytes], draft: Draft) -> None:
        self.draft = draft
        try:
            self._archive = zipfile.ZipFile(content)
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise Corrupt("it is cut short or damaged: its ZIP directory cannot be read") from error
        self._parts = {part_key(info.filename): info for info in self._archive.infolist()}
        # A printer writes the parts of an XPS file in pieces, as it comes to them.
        self._pieces: dict[str, list[tuple[int, str]]] = {}
        for found in filter(None, map(PIECE.fullmatch, self._parts)):
            self._pieces.setdefault(found[1], []).append((int(found[2]), found[0]))
        self._expanded = 0
        self._pictures: dict[str, Picture] = {}

    def __contains__(self, part: str) -> bool:
        return part_key(part) in self._parts or part_key(part) in self._pieces

    def names(self) -> list[str]:
        return [info.filename for info in self._parts.values() if not info.is_dir()]

    def read(self, part: str) -> bytes:
        if pieces := self._pieces.get(part_key(part)):
            return b"".join(self.read(piece) for _, piece in sorted(pieces))
        with self._open(part, MAX_TREE) as (content, size):
            return content.read(size)

    def picture_at(self, part: str) -> Picture | None:
        """It is read, or found to be missing, only when it is opened. Office itself leaves references to nothing."""
        if part not in self and not PICTURE_PART.search(part):
            return None

        def opened() -> IO[bytes]:
            return PartStream(part, self._archive, self._admitted(part, MAX_TREE))

        return self._pictures.setdefault(part, Picture(part.rpartition("/")[2], opened))

    def tree(self, part: str) -> Element:
        root = safe_xml.parse(self.read(part), part)
        self._note_entities(root, part)
        return root

    def stream(self, part: str, *names: str, skim: Callable[[IO[bytes]], IO[bytes]] | None = None) -> Iterator[Element]:
        """The elements with these local names, one at a time, in the namespaces that the file uses.

        `skim` may first take from the content what it can read faster.
        """
        with self._open(part, MAX_EXPANDED) as (whole, _):
            content = skim(whole) if skim else whole
            for count, element in enumerate(safe_xml.stream(content, tuple("{*}" + name for name in names), part)):
                if not count:
                    self._note_entities(element, part)
                yield element

    @contextmanager
    def surviving_damage(self) -> Iterator[None]:
        """For a part that the others can do without: its damage makes the record partial, and reading goes on."""
        try:
            yield
        except Corrupt as error:
            self.draft.missing(error.code, str(error))

    @contextmanager
    def _open(self, part: str, default_limit: int) -> Iterator[tuple[IO[bytes], int]]:
        info = self._admitted(part, default_limit)
        with _naming_damage(part), self._archive.open(info) as content:
            yield content, info.file_size

    def _admitted(self, part: str, default_limit: int) -> zipfile.ZipInfo:
        info = self._parts.get(part_key(part))
        if info is None:
            raise Corrupt(f"the part {part} is missing")
        if info.header_offset < 0:
            raise Corrupt(f"the part {part} is damaged: it would start before the file does")
        if info.flag_bits & 1:
            raise Encrypted("it is protected by a password")
        self._admit(info, default_limit)
        return info

    def _admit(self, info: zipfile.ZipInfo, default_limit: int) -> None:
        """The declared size can be trusted, since zipfile never yields more."""
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Corrupt(f"the part {info.filename} is compressed in a way that its format does not allow")
        chosen, size = self.draft.options.max_size, info.file_size
        limit = chosen or min(default_limit, max(RATIO_FROM, info.compress_size * MAX_RATIO))
        if size > limit:
            sizes = f"{format_size(size)}, over the limit of {format_size(limit)}"
            raise TooLarge(f"the part {info.filename} expands to {sizes}; see --max-size")
        self._expanded += size
        if self._expanded > (total := max(MAX_EXPANDED, chosen or 0)):
            raise TooLarge(f"its parts expand to more than {format_size(total)}; see --max-size")
        if size > MB:
            self.draft.allow(size / MB)

    def _note_entities(self, element: Element, part: str) -> None:
        if safe_xml.declares_entities(element):
            self.draft.missing("entities", f"{part} declares XML entities, which are never resolved")


class PartStream(io.BytesIO):
    """Expands only as much of a part as is read."""

    def __init__(self, part: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        self._part = part
        with _naming_damage(part):
            self._content = archive.open(info)

    def read(self, size: int | None = -1) -> bytes:
        with _naming_damage(self._part):
            return self._content.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = 0) -> int:
        with _naming_damage(self._part):
            return self._content.seek(offset, whence)

    def tell(self) -> int:
        return self._content.tell()


@contextmanager
def _naming_damage(part: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Corrupt(f"the part {part} is damaged: {error}") from error


def part_key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
