"""What a workbook's sheets share: its version, code page, strings, number formats and list of sheets."""

import codecs
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.excel.layout import Sheet
from mediacrawl_extractors.formats.office.excel.values import STATES, Values
from mediacrawl_extractors.formats.office.xls.records import Cursor, word

DATE_SYSTEM, CODE_PAGE, SHEET, SHEET_NAME_4, STRINGS = 0x22, 0x42, 0x85, 0x8F, 0xFC
FORMAT_2, FORMAT, STYLE_3, STYLE_4, STYLE = 0x1E, 0x41E, 0x243, 0x443, 0xE0
FONT, DRAWING_GROUP, LINKED_BOOK, SHEET_REFERENCES = 0x31, 0xEB, 0x1AE, 0x17
THIS_BOOK = b"\1\4"
# A formula's token for a range: its kind, its reference to a sheet, its first and last row, and the same for columns.
AREA, AREA_TOKEN = struct.Struct("<B5H"), 0x3B
CODE_PAGES = {367: "cp1252", 1200: "cp1252", 10000: "mac_roman", 10007: "mac_cyrillic", 32768: "mac_roman"}
# By a font's character set.
FONT_ENCODINGS = {
    128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950", 161: "cp1253", 162: "cp1254", 163: "cp1258",
    177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip
MACRO_MODULE = 6


class SheetListing(NamedTuple):
    # Where its records begin, if that is stated.
    offset: int | None
    name: str
    state: str = "visible"
    is_module: bool = False


class Book:
    def __init__(self, draft: Draft, version: int, controls: bytes) -> None:
        """`controls` is the stream that holds the state of its ActiveX controls."""
        self.draft, self.version, self.controls = draft, version, controls
        self.values = Values(draft)
        self.entries: list[SheetListing] = []
        self._encoding: str | None = None
        self._format_count = 0
        self._drawings = bytearray()
        # By where they begin.
        self.sheets: dict[int, Sheet] = {}
        # What is to be done once all of them are read.
        self.postponed: list[Callable[[], None]] = []
        # Whether each formula seen has, or may have, been calculated.
        self.calculated: set[bool] = set()
        self._is_own_book: list[bool] = []
        self._referred_tabs: dict[int, int] = {}

    @cached_property
    def pictures(self) -> list[Picture | None]:
        return art.stored_pictures((node for _, node in art.scan(memoryview(bytes(self._drawings)))), b"")

    def string(self, pieces: list[bytes], at: int, length_size: int = 2) -> str:
        cursor = Cursor(pieces, at)
        length = cursor.integer(length_size)
        return cursor.unicode(length) if self.version == 8 else self.decode(cursor.take(length))

    def decode(self, text: bytes) -> str:
        return text.decode(self._encoding or "cp1252", "replace")

    def shown_in(self, formula: bytes, count: int) -> list[str]:
        """The texts of the range that a formula is, if that is a row or a column of `count` cells in this workbook."""
        if len(formula) != AREA.size or formula[0] != AREA_TOKEN:
            return []
        _, reference, top, bottom, left, right = AREA.unpack(formula)
        rows, columns = range(top, bottom + 1), range(left & 0xFF, (right & 0xFF) + 1)
        tab = self._referred_tabs.get(reference, len(self.entries))
        sheet = self.sheets.get(self.entries[tab].offset or 0) if tab < len(self.entries) else None
        if sheet is None or sorted((len(rows), len(columns))) != [1, count]:
            return []
        return [sheet.text_at(row, column) for row in rows for column in columns]

    def restart_styles(self) -> None:
        """Before version 5, each sheet has its own."""
        from_1904, self.values, self._format_count = self.values.from_1904, Values(self.draft), 0
        self.values.from_1904 = from_1904

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        values = self.values
        if kind == STYLE:
            values.styles.append((word(data, 2), word(data)))
        elif kind in (STYLE_3, STYLE_4):
            values.styles.append((data[1], data[0]))
        elif kind in (FORMAT, FORMAT_2):
            number = word(data) if self.version >= 5 and kind == FORMAT else self._format_count
            values.codes[number] = self.string([data], 2 if kind == FORMAT else 0, 2 if self.version == 8 else 1)
            self._format_count += 1
        elif kind == STRINGS:
            self._read_strings(Cursor([data, *more], 8))
        elif kind == SHEET and self.version >= 5:
            offset, state = int.from_bytes(data[:4], "little"), STATES.get(data[4] & 3, "visible")
            self.entries.append(SheetListing(offset, self.string([data], 6, 1), state, data[5] == MACRO_MODULE))
        elif kind == SHEET_NAME_4 and self.version == 4:
            self.entries.append(SheetListing(None, self.string([data], 4, 1)))
        elif kind == DATE_SYSTEM:
            values.from_1904 = data[0] == 1
        elif kind == CODE_PAGE:
            self._encoding = _encoding_of(word(data))
        elif kind == FONT and self.version >= 5:
            self._read_font(data)
        elif kind == LINKED_BOOK:
            self._is_own_book.append(data[2:] == THIS_BOOK)
        elif kind == SHEET_REFERENCES and self.version == 8:
            listed = enumerate(struct.iter_unpack("<2H2x", data[2 : 2 + (len(data) - 2) // 6 * 6]))
            self._referred_tabs = {at: tab for at, (book, tab) in listed if any(self._is_own_book[book : book + 1])}
        elif kind == DRAWING_GROUP:
            self._drawings += data + b"".join(more)

    def _read_font(self, data: bytes) -> None:
        family = ""
        with suppress(IndexError):
            family = self.string([data], 14, 1)
        self.values.add_font(family, word(data, 2), word(data, 6), word(data, 8), skips_fifth=True)
        if self.version == 5 and self._encoding in (None, "cp1252"):
            # Programs that export reports leave the code page out or wrong, and Excel goes by the font.
            self._encoding = FONT_ENCODINGS.get(data[12], self._encoding)

    def _read_strings(self, cursor: Cursor) -> None:
        # The stated count is often wrong, so the strings run to the end of the record.
        # Damage here matters only if a cell refers to what follows it, and is reported then.
        with suppress(IndexError):
            while not cursor.at_end:
                self.values.strings.append(self.values.rich(*cursor.rich(cursor.integer(2))))


def _encoding_of(code_page: int) -> str | None:
    try:
        return codecs.lookup(CODE_PAGES.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return None
