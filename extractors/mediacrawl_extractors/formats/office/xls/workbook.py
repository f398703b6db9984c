"""Walks a BIFF stream once, and writes its sheets in the order of their tabs."""

import re
import struct

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.office.excel.layout import Sheet, list_sheets
from mediacrawl_extractors.formats.office.xls.book import Book, SheetListing
from mediacrawl_extractors.formats.office.xls.records import BEGINNINGS, END, records, word
from mediacrawl_extractors.formats.office.xls.sheet import SheetReader

PASSWORD = 0x2F
GLOBALS, CHART, WORKSPACE = 0x05, 0x20, 0x100
VERSION_8 = 0x600
# How the record of a conditional format starts. Those follow the cells that they test.
RULE_START = re.compile(rb"\xb1\x01.[\0-\x20][\1\2][\0-\x08]", re.DOTALL)


def read_workbook(stream: bytes, draft: Draft, controls: bytes = b"") -> None:
    if len(stream) < 8 or word(stream) not in BEGINNINGS:
        raise Corrupt("it does not begin as an Excel workbook does")
    version = BEGINNINGS[word(stream)]
    book = Book(draft, 8 if version == 5 and word(stream, 4) == VERSION_8 else version, controls)
    book.values.keeps_numbers = RULE_START.search(stream) is not None
    found = _read_sheets(stream, book)
    for step in book.postponed:
        step()
    if book.calculated == {False}:
        draft.missing("uncalculated", "its formulas have no saved result, and their cells are left empty")
    sheets = _in_tab_order(found, book)
    if not sheets:
        raise Corrupt("it holds no sheet")
    list_sheets(draft, ((entry.name or None, entry.state) for entry, _ in sheets))
    for number, (entry, sheet) in enumerate(sheets, 1):
        sheet.write(draft, number, entry.name)


def _read_sheets(stream: bytes, book: Book) -> dict[int, Sheet]:
    """Each sheet, by where it begins."""
    found = book.sheets
    # A sheet, and the chart within it that is being read.
    unfinished: list[tuple[int, SheetReader]] = []

    def finish() -> None:
        start, sheet = unfinished.pop()
        if unfinished:
            unfinished[-1][1].add_chart(sheet)
        else:
            found[start] = sheet.finish()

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
                    unfinished.append((offset, SheetReader(book, purpose == CHART)))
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


def _in_tab_order(found: dict[int, Sheet], book: Book) -> list[tuple[SheetListing, Sheet]]:
    """Some programs state wrong offsets. A sheet that is not where it should be is the next that nobody claims."""
    claimed = {entry.offset for entry in book.entries}
    unclaimed = (sheet for offset, sheet in list(found.items()) if offset not in claimed)
    sheets = []
    for entry in book.entries:
        if entry.offset in found:
            sheet: Sheet | None = found.pop(entry.offset)
        else:
            sheet = Sheet() if entry.is_module else next(unclaimed, None)
        if sheet is None:
            book.draft.missing("corrupt", f"the sheet {entry.name} is missing")
        sheets.append((entry, sheet or Sheet()))
    return sheets + [(SheetListing(None, ""), sheet) for sheet in unclaimed if sheet != Sheet() or not book.entries]
