"""What all OLE compound files share: the container, its properties, and the objects embedded in it."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PureWindowsPath
from typing import Any, BinaryIO

import olefile

from mediacrawl_extractors.detect.containers import OLE_SIGNATURE, OLE_STREAMS
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.office.controls import control_text
from mediacrawl_extractors.formats.office.ole.properties import read_properties
from mediacrawl_extractors.formats.office.ole.writer import Storage, compound_file
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.source import Source

DOCUMENT_STREAMS = {name.lower() for name in (*OLE_STREAMS, "EncryptedPackage")}
# Each holds a whole file: Office Open XML, OpenDocument (two spellings) and PDF.
FILE_STREAMS = ("package", "package_stream", "embeddedodf", "contents")
PACKAGER_STREAM, CLASS_STREAM = "\x01ole10native", "\x01compobj"
EQUATION_STREAM = "equation native"
# Form controls and pictures are parts of a page, not documents.
DECORATION_STREAMS = {"\x03ocxname", "\x03ocxdata"}
DECORATION_CLASS = re.compile(rb"Forms\.|PBrush|Paint\.|Picture|WordArt|ClipArt|MSPhotoEd|Static")
UNREAD_CLASSES = {b"Equation": "Equation Editor formulas", b"MSGraph": "Microsoft Graph charts"}
PACKAGED_FILE = re.compile(rb"....\x02\0([^\0]*)\0([^\0]*)\0..([\x01\x03])\0", re.DOTALL)
# Of the defects that olefile reads past, these leave a stream short or unlisted.
LOSS = re.compile("index out of range|incomplete OLE stream|less than declared")
MAX_STORAGE_DEPTH = 32


@contextmanager
def open_ole(source: Source, draft: Draft) -> Iterator[olefile.OleFileIO]:
    """Opens the container and puts its properties into the record."""
    with source.open() as content, _open(content) as ole:
        read_properties(ole, draft.record)
        yield ole
        if any(LOSS.search(message) for _, message in ole.parsing_issues):
            draft.missing("corrupt", "it is cut short or damaged: parts of its OLE container are lost")


def read_stream(ole: olefile.OleFileIO, path: str | list[str]) -> bytes:
    try:
        if len(content := bytes(ole.openstream(path).read())) >= _room(ole):
            raise ValueError("its sectors run in a circle")
        return content
    except (OSError, ValueError, OverflowError) as error:
        name = path if isinstance(path, str) else "/".join(path)
        raise Corrupt(f"the stream {name} is missing or damaged") from error


def embed_object(draft: Draft, name: str, data: bytes) -> None:
    """Makes a child of the file that an embedded object holds, if it holds one."""
    storage: Storage | None = None
    if data.startswith(OLE_SIGNATURE):
        # A damaged object becomes a child as it is, and its own record says what is wrong.
        with suppress(Corrupt), _open(io.BytesIO(data)) as ole:
            if DOCUMENT_STREAMS.isdisjoint(entry.name.lower() for entry in ole.root.kids):
                storage = _load(ole, [])
    if storage is None:
        draft.embed(Member(name, data))
    else:
        embed_streams(draft, name, storage)


def equation_in(data: bytes) -> Formula | None:
    """The equation that an embedded object is, if it is one that can be read."""
    if EQUATION_STREAM.title().encode("utf-16-le") in data:
        with suppress(Corrupt), _open(io.BytesIO(data)) as ole:
            return equation_at(ole, [])
    return None


def equation_at(ole: olefile.OleFileIO, path: list[str]) -> Formula | None:
    from mediacrawl_extractors.formulas.mtef import from_mtef

    with suppress(Corrupt):
        return from_mtef(read_stream(ole, [*path, EQUATION_STREAM]))
    return None


def control_in(data: bytes) -> str:
    """What an embedded object shows, if it is a form control."""
    with suppress(Corrupt), _open(io.BytesIO(data)) as ole:
        return control_at(ole, [])
    return ""


def control_at(ole: olefile.OleFileIO, path: list[str]) -> str:
    with suppress(Corrupt):
        contents = read_stream(ole, [*path, "contents"])
        return control_text(ole.getclsid(path) if path else ole.root.clsid, contents)
    return ""


def embed_storage(draft: Draft, ole: olefile.OleFileIO, path: list[str], name: str = "") -> None:
    """The same for an object that is a storage within `ole`, such as ["ObjectPool", "_123"]."""
    try:
        storage = _load(ole, path)
    except Corrupt as error:
        draft.missing(error.code, str(error))
    else:
        embed_streams(draft, name or path[-1], storage)


def embed_streams(draft: Draft, name: str, storage: Storage) -> None:
    """The same for an object given as its streams and storages by name."""
    streams = {key.lower(): value for key, value in storage.items() if isinstance(value, bytes)}
    names = {key.lower() for key in storage}
    object_class = b"Equation" if EQUATION_STREAM in names else streams.get(CLASS_STREAM, b"")
    if skips_object(draft, object_class) or names & DECORATION_STREAMS:
        return
    if not names & DOCUMENT_STREAMS:
        if PACKAGER_STREAM in streams:
            _embed_packaged(draft, name, streams[PACKAGER_STREAM])
            return
        if content := next(filter(None, map(streams.get, FILE_STREAMS)), None):
            draft.embed(Member(name.removesuffix(".bin"), content))
            return
    # Names that start with a control character are OLE's own. An object with no others is a link or a preview.
    if any(key >= " " for key in names):
        draft.embed(Member(name, compound_file(storage)))


def skips_object(draft: Draft, object_class: bytes) -> bool:
    """Whether objects of this class make no child. Those that show text make the record partial."""
    for name, description in UNREAD_CLASSES.items():
        if name in object_class:
            draft.missing("unsupported", f"the text of its {description} is not read")
            return True
    return DECORATION_CLASS.search(object_class) is not None


def _embed_packaged(draft: Draft, name: str, native: bytes) -> None:
    """A file that was dragged into a document comes after its label, its path and a temporary path."""
    header = PACKAGED_FILE.match(native)
    if header is None:
        if native[4:] and not native.startswith(b"BM", 4):
            draft.embed(Member(name, native[4:]))
        return
    if header[3] == b"\x01":
        return  # Only a link to a file.
    rest = io.BytesIO(native[header.end() :])
    _, content = read_counted(rest), read_counted(rest)
    _, _, wide_path = (read_counted(rest, 2).decode("utf-16-le", "replace") for _ in range(3))
    path = wide_path or (header[2] or header[1]).decode("cp1252", "replace")
    draft.embed(Member(PureWindowsPath(path).name or name, content))


def read_counted(stream: BinaryIO, unit: int = 1) -> bytes:
    return stream.read(int.from_bytes(stream.read(4), "little") * unit)


def _open(content: BinaryIO) -> olefile.OleFileIO:
    try:
        ole = olefile.OleFileIO(content)
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error) as error:
        raise Corrupt("it is cut short or damaged: its OLE directory cannot be read") from error
    # olefile follows sectors that run in a circle until it has the size that a stream claims.
    for entry in filter(None, ole.direntries):
        entry.size = min(entry.size, _room(ole))
    return ole


def _room(ole: olefile.OleFileIO) -> int:
    """More than a stream can have, and too much for the store of small streams."""
    return int(max(ole.nb_sect * ole.sectorsize, ole.minisectorcutoff))


def _load(ole: olefile.OleFileIO, path: list[str]) -> Storage:
    # Streams that share sectors could add up to far more than the file.
    room = _room(ole)

    def load(folder: Any, path: list[str]) -> Storage:
        nonlocal room
        if len(path) > MAX_STORAGE_DEPTH:
            raise TooLarge(f"its storages are nested more than {MAX_STORAGE_DEPTH} deep")
        storage: Storage = {}
        for entry in folder.kids:
            if entry.entry_type == olefile.STGTY_STORAGE:
                storage[entry.name] = load(entry, [*path, entry.name])
            elif (room := room - entry.size) < 0:
                raise Corrupt("an embedded object claims more bytes than the file has")
            else:
                storage[entry.name] = read_stream(ole, [*path, entry.name])
        return storage

    folder = ole.root
    for name in path:
        if (folder := folder.kids_dict.get(name.lower())) is None:
            raise Corrupt(f"the embedded object {name} is missing")
    return load(folder, path)
