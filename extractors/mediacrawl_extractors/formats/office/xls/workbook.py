"""Walks a BIFF stream once, and writes its sheets in the order of their tabs."""

import struct

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.office.excel.layout import list_sheets, write_sheet
from mediacrawl_extractors.formats.office.xls.book import Book, Entry
from mediacrawl_extractors.formats.office.xls.records import BEGINNINGS, END, records, word
from mediacrawl_extractors.formats.office.xls.sheet import Sheet

PASSWORD = 0x2F
GLOBALS, CHART, WORKSPACE = 0x05, 0x20, 0x100
VERSION_8 = 0x600


def read_workbook(stream: bytes, draft: Draft) -> None:
    if len(stream) < 8 or word(stream) not in BEGINNINGS:
        raise Corrupt("it does not begin as an Excel workbook does")
    version = BEGINNINGS[word(stream)]
    book = Book(draft, 8 if version == 5 and word(stream, 4) == VERSION_8 else version)
    found = _read_sheets(stream, book)
    sheets = _in_tab_order(found, book)
    if not sheets:
        raise Corrupt("it holds no sheet")
    list_sheets(draft, ((entry.name or None, entry.state) for entry, _ in sheets))
    for number, (entry, lines) in enumerate(sheets, 1):
        write_sheet(draft, number, entry.name, lines)


def _read_sheets(stream: bytes, book: Book) -> dict[int, list[str]]:
    """Each sheet's lines, by where it begins."""
    found: dict[int, list[str]] = {}
    # A sheet, and the chart within it that is being read.
    unfinished: list[tuple[int, Sheet]] = []

    def finish() -> None:
        start, sheet = unfinished.pop()
        if unfinished:
            unfinished[-1][1].add_chart(sheet)
        else:
            found[start] = sheet.lines()

    in_globals = False
    for offset, kind, data, more in records(stream):
        try:
            if kind in BEGINNINGS:
                purpose = word(data, 2)
                while len(unfinished) > (purpose == CHART):
                    finish()
                in_globals = purpose in (GLOBALS, WORKSPACE)
                if book.version < 5 and not unfinished:
                    book.restart_styles()
                if not in_globals:
                    unfinished.append((offset, Sheet(book, purpose == CHART)))
            elif kind == PASSWORD and not found:
                raise Encrypted("it is protected by a password")
            elif kind == END:
                in_globals = False
                if unfinished:
                    finish()
                # What follows the last sheet is padding, or left over from an earlier save.
                if book.version >= 5 and len(found) >= len(book.entries) > 0:
                    break
            elif unfinished:
                unfinished[-1][1].read(kind, data, more)
            elif in_globals or book.version < 5:
                book.read(kind, data, more)
        except (IndexError, struct.error):
            book.draft.missing("corrupt", "some of its records are damaged")
    while unfinished:
        book.draft.missing("corrupt", "it is cut short")
        finish()
    return found


def _in_tab_order(found: dict[int, list[str]], book: Book) -> list[tuple[Entry, list[str]]]:
    """Some programs state wrong offsets. A sheet that is not where it should be is the next that nobody claims."""
    claimed = {entry.offset for entry in book.entries}
    unclaimed = (lines for offset, lines in list(found.items()) if offset not in claimed)
    sheets = []
    for entry in book.entries:
        if entry.offset in found:
            lines: list[str] | None = found.pop(entry.offset)
        else:
            lines = [] if entry.is_module else next(unclaimed, None)
        if lines is None:
            book.draft.missing("corrupt", f"the sheet {entry.name} is missing")
        sheets.append((entry, lines or []))
    return sheets + [(Entry(None, ""), lines) for lines in unclaimed if lines or not book.entries]
