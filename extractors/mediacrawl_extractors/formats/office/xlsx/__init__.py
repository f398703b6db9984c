"""Excel workbooks: a segment for each sheet, with its rows, text boxes and comments."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.excel.attachments import attached_lines
from mediacrawl_extractors.formats.office.excel.layout import list_sheets, write_sheet
from mediacrawl_extractors.formats.office.ooxml import Package, R, open_package
from mediacrawl_extractors.formats.office.xlsx.cells import Cells, rich_text
from mediacrawl_extractors.formats.office.xlsx.sheet import Sheet
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main = package.main_part()
        workbook = package.tree(main)
        entries = workbook.findall("{*}sheets/{*}sheet")
        if not entries:
            raise Corrupt(f"{main} lists no sheet")
        list_sheets(draft, ((each.get("name"), each.get("state", "visible")) for each in entries))
        cells = Cells(package, main, workbook)
        for number, entry in enumerate(entries, 1):
            name, part = entry.get("name", ""), package.target(main, entry.get(R + "id"))
            # A module of macros is listed as a sheet with no part.
            is_module = entry.get(R + "id") == ""
            lines = () if is_module else _sheet_lines(package, part or f"of the sheet {name}", cells)
            write_sheet(draft, number, name, lines)


def _sheet_lines(package: Package, part: str, cells: Cells) -> Iterator[str]:
    sheet = Sheet(package, part, cells)
    with package.surviving_damage():
        sheet.read()
    yield from sheet.lines()
    yield from attached_lines(package, part, _comments)


def _comments(package: Package, part: str) -> Iterator[tuple[str, str]]:
    for comment in package.tree(part).iter("{*}comment"):
        yield comment.get("ref"), "".join(map(rich_text, comment.iterfind("{*}text")))
