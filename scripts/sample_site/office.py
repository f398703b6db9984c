"""The visitor guide (.docx) and the observing log (.xlsx)."""

from calendar import month_name
from datetime import datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill
from openpyxl.writer.excel import ExcelWriter

WRITTEN = datetime(2026, 1, 12, 9, 30)
CLEAR_NIGHTS = (11, 12, 14, 13, 9, 4, 5, 10, 15, 16, 12, 10)
DARK_HOURS = (118, 112, 109, 68, 21, 0, 6, 37, 104, 142, 126, 115)
AURORAS = (
    ("Date", "Observer", "Minutes", "Notes"),
    ("2025-02-27", "Inés Okafor", 40, "A quiet green arc, low in the north"),
    ("2025-03-23", "Maren Isbister", 95, "Rays up to the Pole Star"),
    ("2025-10-18", "Tomas Eide", 210, "Three curtains, violet above; filmed"),
)
BOATS = (
    ("Day", "Leaves the mainland", "Leaves Skerrow"),
    ("Tuesday", "14:00", "10:00"),
    ("Friday", "15:30", "11:30"),
    ("Saturday", "14:00", "10:00"),
)
PACKING = ("A windproof coat and two warm layers", "A torch with a red filter", "Boots with a good grip")


def write_without_times(package: BytesIO, path: Path) -> None:
    """Copy a ZIP file without its members' times, so that every build gives the same bytes."""
    with ZipFile(package) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)


def write_guide(path: Path) -> None:
    guide = docx.Document()
    properties = guide.core_properties
    properties.title, properties.author = "A Visitor’s Guide to Skerrow", "Inés Okafor"
    properties.comments = "How to reach the observatory, and what to bring."
    properties.keywords, properties.language = "visiting, ferry, stargazing", "en-GB"
    properties.created = properties.modified = WRITTEN
    guide.add_heading(properties.title, 0)
    guide.add_paragraph("We have eight bunks, one kettle and more stars than you can count. You are very welcome.")
    guide.add_heading("Getting here")
    guide.add_paragraph("The mail boat takes ninety minutes. It does not sail in a gale, so keep a day to spare.")
    table = guide.add_table(len(BOATS), 3, "Light List Accent 1")
    for row, values in zip(table.rows, BOATS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    guide.add_heading("What to bring")
    for item in PACKING:
        guide.add_paragraph(item, "List Bullet")
    guide.add_heading("After dark")
    guide.add_paragraph("Keep to the white stones: petrels nest beside the path. The dome opens an hour after sunset.")
    package = BytesIO()
    guide.save(package)
    write_without_times(package, path)


def write_log(path: Path) -> None:
    book = Workbook()
    book.remove(book.active)
    book.properties.title, book.properties.creator = "Observing Log 2025", "Tomas Eide"
    book.properties.description = "Clear nights by month, and the year's best auroras."
    book.properties.created = book.properties.modified = WRITTEN
    months = [("Month", "Clear nights", "Dark hours"), *zip(month_name[1:], CLEAR_NIGHTS, DARK_HOURS, strict=True)]
    for title, rows in (("Clear nights", months), ("Auroras", AURORAS)):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in sheet[1]:
            cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="14224A")
            sheet.column_dimensions[cell.column_letter].width = 40 if cell.value == "Notes" else 16
    package = BytesIO()
    ExcelWriter(book, ZipFile(package, "w")).save()  # Workbook.save would stamp the present time.
    write_without_times(package, path)
