"""An Excel workbook, written row by row."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from mediacrawl.dataset.export.columns import CUT, Value, fitted_rows
from mediacrawl.dataset.export.views import View

# Excel's limit, less the header.
ROWS_PER_SHEET = 1_048_575
WIDE_COLUMNS = {"source", "title", "description", "text"}

log = logging.getLogger(__name__)


def write_workbook(rows: Iterable[Struct], view: View, path: Path) -> None:
    book = Workbook(write_only=True)
    names = [*view.columns, CUT]
    sheet = _add_sheet(book, "Records", names)
    for count, row in enumerate(fitted_rows(rows, view.columns)):
        if count and count % ROWS_PER_SHEET == 0:
            sheet = _add_sheet(book, f"Records {count // ROWS_PER_SHEET + 1}", names)
            log.warning("A sheet is full; the rows go on in the sheet `%s`.", sheet.title)
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _add_sheet(book: Any, title: str, names: list[str]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    header = [WriteOnlyCell(sheet, name) for name in names]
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
