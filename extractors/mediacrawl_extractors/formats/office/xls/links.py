"""Reads the hyperlink objects of [MS-OSHARED], which cells and shapes hold."""

from collections.abc import Iterator

from mediacrawl_extractors.formats.office.xls.records import Cursor

LINK_CLASS = bytes.fromhex("d0c9ea79f9bace118c8200aa004ba90b")
URL_CLASS = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
FILE_CLASS = bytes.fromhex("0303000000000000c000000000000046")
HAS_TARGET, HAS_LOCATION, HAS_LABEL, HAS_FRAME, TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100


def hyperlink(data: bytes) -> str:
    """The target of the object that `data` starts with, or "" if it is a place in the same file."""
    cursor = Cursor([data], 20)
    flags = cursor.integer(4)
    if not flags & HAS_TARGET:
        return ""
    for skipped in (HAS_LABEL, HAS_FRAME):
        if flags & skipped:
            _text(cursor)
    target = _text(cursor) if flags & TARGET_IS_TEXT else _moniker(cursor)
    return f"{target}#{_text(cursor)}" if target and flags & HAS_LOCATION else target


def shape_links(drawing: bytes) -> Iterator[str]:
    """Found by their class, since the outline that comes before a link often misstates its size."""
    return (hyperlink(LINK_CLASS + link) for link in drawing.split(LINK_CLASS)[1:])


def _moniker(cursor: Cursor) -> str:
    kind = cursor.take(16)
    if kind == URL_CLASS:
        return _text(cursor, unit=1)
    if kind != FILE_CLASS:
        return ""
    parents = "../" * cursor.integer(2)
    path = cursor.take(cursor.integer(4)).decode("cp1252", "replace").rstrip("\0")
    cursor.take(24)
    if full_path := cursor.take(cursor.integer(4))[6:]:
        path = full_path.decode("utf-16-le", "replace")
    return parents + path


def _text(cursor: Cursor, unit: int = 2) -> str:
    return cursor.take(unit * cursor.integer(4)).decode("utf-16-le", "replace").partition("\0")[0]
