"""RAR archives, through the system's libarchive. It cannot decrypt them."""

import io
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted, ExtractionError, MissingProgram, Unsupported
from mediacrawl_extractors.formats.archives import is_finder_data
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ENCRYPTED = "it is encrypted by RAR, which not even --password opens; unpack it with unrar"
ADVICE = (
    "RAR needs the library libarchive: install libarchive13 (Debian) or libarchive (Homebrew, conda),"
    " or set LIBARCHIVE to its path"
)


def read(source: Source, draft: Draft) -> None:
    try:
        import libarchive
    except (OSError, AttributeError, TypeError) as error:
        raise MissingProgram(ADVICE) from error
    format = "rar5" if source.read(7).endswith(b"\1") else "rar"
    try:
        with source.open() as content, libarchive.stream_reader(content, format, "none", MB) as archive:
            for entry in archive:
                if entry.isreg and not entry.islnk:
                    name = entry.pathname if isinstance(entry.pathname, str) else decode_text(entry.pathname or b"")
                    member = Member(name, partial(_open, entry), entry.size)
                    child = None if is_finder_data(name) else draft.embed(member)
                    # In a solid archive, a member that is refused must be expanded all the same.
                    draft.count_skipped(0 if child and child.sha256 else entry.size or 0)
    except libarchive.ArchiveError as error:
        raise _refusal(error) from error
    except ValueError as error:
        raise MissingProgram(f"{ADVICE}; this one is too old") from error


def _open(entry: Any) -> IO[bytes]:
    from libarchive import ffi

    # Asked for its content, libarchive would hand out the cipher text.
    if ffi.ffi("entry_is_encrypted", [ffi.c_archive_entry_p], ffi.c_int)(entry._entry_p):
        raise Encrypted(ENCRYPTED)
    return io.BufferedReader(EntryStream(entry))


class EntryStream(io.RawIOBase):
    def __init__(self, entry: Any) -> None:
        self._blocks, self._rest = entry.get_blocks(MB), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        from libarchive import ArchiveError

        try:
            rest = self._rest or memoryview(next(self._blocks, b""))
        except ArchiveError as error:
            raise _refusal(error) from error
        count = min(len(rest), len(room := memoryview(buffer)))
        room[:count], self._rest = rest[:count], rest[count:]
        return count


def _refusal(error: Any) -> ExtractionError:
    cause = str(error.msg or "").lower()
    if "encrypt" in cause:
        return Encrypted(ENCRYPTED)
    if "solid" in cause and "unavailable" in cause:
        return Unsupported("it is a solid RAR of version 3, which cannot be read; unpack it with unrar")
    return Corrupt(f"the archive is cut short, damaged, or one volume of several: {cause}")
