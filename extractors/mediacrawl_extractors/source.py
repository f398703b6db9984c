"""What an extractor is given: some bytes, and the options of the run."""

import io
import os
from pathlib import Path
from typing import BinaryIO, Literal

from msgspec import Struct


class ReadOptions(Struct, frozen=True):
    """The settings that bear on extraction."""

    # Where assets are written. Without a folder they are listed with a null path.
    folder: str | None = None
    # Where large members wait to be read; None is the system's temporary folder.
    scratch: str | None = None
    keep_files: bool = False
    # None leaves each format its own limit.
    max_size: int | None = None
    max_keyframes: int = 50
    detector: Literal["coefficient", "content", "adaptive"] = "coefficient"
    # Media of other kinds is named but not read. Empty means all.
    kinds: tuple[str, ...] = ()
    ocr: Literal["auto", "always", "never"] = "auto"
    # Tesseract's names, such as "eng" and "deu". With none, each page's script decides.
    ocr_languages: tuple[str, ...] = ()
    # Whether pictures inside documents become child records.
    figures: bool = False
    # Whether a page's text has all its regions, and not only the main one.
    whole_page: bool = False
    # What later stages will need is left in the folder `pending`: any of "sound" and "pictures".
    leave: tuple[str, ...] = ()
    pending: str | None = None
    # Each is tried on a file that is encrypted.
    password: tuple[str, ...] = ()
    # The fields of the record that anyone will look at. Others may be left empty. Empty means all.
    wanted_fields: tuple[str, ...] = ()


class Slot(Struct, frozen=True, array_like=True):
    """Where a message lies in a mailbox, so that it can be read on its own."""

    name: str
    # Only its format can interpret this. It grows from each slot to the next.
    place: list[int]
    # Changes with the message.
    fingerprint: str
    folder: str | None


class Source(Struct, frozen=True):
    """The content of one resource: in `data` when it is small, else in the file at `path`."""

    # Becomes the record's `source`. It is only a label: never open it.
    name: str
    data: bytes | None = None
    # Bytes, since a file's name need not be valid text.
    path: bytes | None = None
    # A Content-Type header, with its parameters.
    declared_type: str | None = None
    # The name that hints at the type, such as "report.pdf".
    filename: str = ""
    # What relative links resolve against; None for a local file.
    url: str | None = None
    # Whether this is a page as a browser left it after running its scripts, in UTF-8.
    rendered: bool = False
    # Rules from the sheets that a page links to.
    style: str = ""
    # Named CSS selectors whose finds go into a page's `fields`.
    selectors: dict[str, str] = {}
    # Of the content as it was received, if that was hashed on the way.
    sha256: str | None = None
    # For content of our own making: the "module:function" that takes it, in place of detection and a format.
    reader: str | None = None
    # Whether a mailbox's messages are left unread, since the caller will ask for them one by one.
    is_shallow: bool = False
    # If set, the content is a mailbox, and the resource is this message of it.
    slot: Slot | None = None

    @property
    def size(self) -> int:
        return len(self.data or b"") if self.path is None else self._file().stat().st_size

    @property
    def suffix(self) -> str:
        """The file name's ending in lower case, such as ".pdf"."""
        _, dot, ending = self.filename.rpartition(".")
        return dot + ending.lower() if dot else ""

    def open(self) -> BinaryIO:
        return io.BytesIO(self.data or b"") if self.path is None else self._file().open("rb")

    def read(self, count: int = -1) -> bytes:
        """The first `count` bytes, or all of them."""
        with self.open() as stream:
            return stream.read(count)

    def _file(self) -> Path:
        return Path(os.fsdecode(self.path or b""))
