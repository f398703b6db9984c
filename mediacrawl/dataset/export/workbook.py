"""An Excel workbook, written row by row."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from mediacrawl.dataset.export.columns import HEADER, Value, fitted_rows
from mediacrawl_extractors.model import Record

# Excel's limit, less the header.
ROWS_PER_SHEET = 1_048_575
WIDE_COLUMNS = {"source", "title", "description", "text"}

log = logging.getLogger(__name__)


def write_workbook(records: Iterable[Record], path: Path) -> None:
    book = Workbook(write_only=True)
    sheet = _add_sheet(book, "Records")
    for count, row in enumerate(fitted_rows(records)):
        if count and count % ROWS_PER_SHEET == 0:
            sheet = _add_sheet(book, f"Records {count // ROWS_PER_SHEET + 1}")
            log.warning("A sheet is full; the rows go on in the sheet `%s`.", sheet.title)
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _add_sheet(book: Any, title: str) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    header = [WriteOnlyCell(sheet, name) for name in HEADER]
    for number, cell in enumerate(header, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(number)].width = 50 if cell.value in WIDE_COLUMNS else 15
    sheet.append(header)
    return sheet


def _cell(sheet: Any, value: Value) -> Any:
    # openpyxl would take these for a formula or an error.
    if not (isinstance(value, str) and value.startswith(("=", "#", "+", "-", "@"))):
        return value
    cell = WriteOnlyCell(sheet, value)
    # The prefix keeps it text even after someone edits the cell.
    cell.data_type, cell.quotePrefix = "s", True
    return cell
