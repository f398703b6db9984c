"""Reads the records of cells into a grid."""

import struct

from mediacrawl_extractors.formats.office.excel.layout import Grid, Sheet
from mediacrawl_extractors.formats.office.excel.styles import CellStyle, one_line
from mediacrawl_extractors.formats.office.excel.values import (
    DOUBLE,
    error_name,
    links_to_literal,
    packed_number,
    truth,
)
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.records import word

SHARED_STRING, PACKED, PACKED_RUN, NUMBER, LABEL, RICH_LABEL, FLAG = 0xFD, 0x27E, 0xBD, 0x203, 0x204, 0xD6, 0x205
FORMULAS, RESULT = (0x06, 0x206, 0x406), 0x207
# Those of version 2, which simple exporters also put in files of later versions.
INTEGER_2, NUMBER_2, LABEL_2, FLAG_2, RESULT_2 = 0x02, 0x03, 0x04, 0x05, 0x07
CELL_RECORDS_2 = (INTEGER_2, NUMBER_2, LABEL_2, FLAG_2, RESULT_2)
CELL_RECORDS = {SHARED_STRING, PACKED, PACKED_RUN, NUMBER, LABEL, RICH_LABEL, FLAG, *FORMULAS, RESULT, *CELL_RECORDS_2}
PLACE, INDEX, STYLED_PACKED = struct.Struct("<HHH"), struct.Struct("<I"), struct.Struct("<Hi")
NOT_A_NUMBER = b"\xff\xff"
EMPTY_RESULT, EMPTY_TOKEN, SHARED_TOKEN = b"\3" + bytes(5) + NOT_A_NUMBER, b"\x17\0", b"\1"
TEXT_RESULT, BOOLEAN_RESULT, ERROR_RESULT = range(3)


class Cells:
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        self.grid = Grid()
        # The row, column, style and tokens of the formula whose text comes in a record of its own.
        self._awaited: tuple[int, int, int, bytes] | None = None

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        if kind in (RESULT, RESULT_2):
            self._read_result(self._book.string([data, *more], 0, 2 if kind == RESULT else 1))
            return
        values = self._book.values
        row, column, style = PLACE.unpack_from(data)
        cells = self.grid.rows[row]
        if kind == SHARED_STRING:
            cells[column] = values.string(INDEX.unpack_from(data, 6)[0], style)
        elif kind == NUMBER:
            cells[column] = values.number(DOUBLE.unpack_from(data, 6)[0], style)
        elif kind in (PACKED, PACKED_RUN):
            run = STYLED_PACKED.iter_unpack(data[4:10] if kind == PACKED else data[4:-2])
            for at, (style, bits) in enumerate(run, column):
                cells[at] = values.number(packed_number(bits), style)
        elif kind in (LABEL, RICH_LABEL):
            cells[column] = values.style(style).text(one_line(self._book.string([data, *more], 6)))
        elif kind in FORMULAS:
            cells[column] = self._formula(data, row, column, style)
        elif kind in (FLAG, FLAG_2):
            at = 6 if kind == FLAG else 7
            cells[column] = error_name(data[at]) if data[at + 1] else truth(data[at])
        elif kind == LABEL_2:
            cells[column] = one_line(self._book.decode(data[8 : 8 + data[7]]))
        else:
            cells[column] = self._number_2(word(data, 7) if kind == INTEGER_2 else DOUBLE.unpack_from(data, 7)[0], data)

    def _number_2(self, value: float, data: bytes) -> str:
        """In version 2 a cell names its format itself."""
        values = self._book.values
        return CellStyle(values.codes.get(data[5] & 0x3F, ""), from_1904=values.from_1904).number(value)

    def _formula(self, data: bytes, row: int, column: int, style: int) -> str:
        is_old = self._book.version == 2
        result = data[7:15] if is_old else data[6:14]
        # Scripts save an empty text for every formula. A true one comes from a "" in it, or from another formula.
        self._book.calculated.add(result != EMPTY_RESULT or data[22:23] == SHARED_TOKEN or EMPTY_TOKEN in data[22:])
        if not result.endswith(NOT_A_NUMBER):
            [value] = DOUBLE.unpack(result)
            return self._number_2(value, data) if is_old else self._book.values.number(value, style)
        if result[0] == TEXT_RESULT:
            self._awaited = row, column, style, data[22 : 22 + word(data, 20)] if self._book.version == 8 else b""
        return {BOOLEAN_RESULT: truth(result[2]), ERROR_RESULT: error_name(result[2])}.get(result[0], "")

    def _read_result(self, text: str) -> None:
        if self._awaited is None:
            return
        (row, column, style, tokens), self._awaited = self._awaited, None
        self.grid.rows[row][column] = self._book.values.style(style).text(one_line(text))
        if len(tokens) > 3 and links_to_literal(tokens, 3 + tokens[1] * (1 + tokens[2] % 2)):
            self._sheet.add_link(row, column, self._book.string([tokens], 1, 1))
