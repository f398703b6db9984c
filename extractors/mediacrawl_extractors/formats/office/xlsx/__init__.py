"""Excel workbooks: a segment for each sheet, with its rows, text boxes and comments."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.excel.attachments import add_attachments
from mediacrawl_extractors.formats.office.excel.layout import Sheet, list_sheets
from mediacrawl_extractors.formats.office.ooxml import Package, R, open_package
from mediacrawl_extractors.formats.office.xlsx.cells import Cells, whole_text
from mediacrawl_extractors.formats.office.xlsx.sheet import SheetReader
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
            sheet = Sheet()
            if not is_module:
                with package.surviving_damage():
                    SheetReader(package, part or f"of the sheet {name}", cells, sheet).read()
                add_attachments(sheet, package, part or name, _comments)
            sheet.write(draft, number, name)


def _comments(package: Package, part: str) -> Iterator[tuple[str, str]]:
    for comment in package.tree(part).iter("{*}comment"):
        yield comment.get("ref"), "".join(map(whole_text, comment.iterfind("{*}text")))
