"""Excel workbooks: a segment for each sheet, with its rows, text boxes and comments."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.drawingml import drawing_lines
from mediacrawl_extractors.formats.ooxml import Package, R, open_package
from mediacrawl_extractors.formats.xlsx.cells import Cells, rich_text
from mediacrawl_extractors.formats.xlsx.sheet import Sheet
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main = package.main_part()
        workbook = package.tree(main)
        entries = workbook.findall("{*}sheets/{*}sheet")
        if not entries:
            raise Corrupt(f"{main} lists no sheet")
        draft.record.document = Document(pages=len(entries))
        draft.record.raw["sheets"] = [
            {"name": each.get("name"), "state": each.get("state", "visible")} for each in entries
        ]
        cells = Cells(package, main, workbook)
        for number, entry in enumerate(entries, 1):
            name, part = entry.get("name", ""), package.target(main, entry.get(R + "id"))
            lines = [name]
            # A module of macros is listed as a sheet with no part.
            if entry.get(R + "id") != "":
                lines += _sheet_lines(package, part or f"of the sheet {name}", cells)
            draft.write("\n".join(lines), "sheet", number=number, name=name)


def _sheet_lines(package: Package, part: str, cells: Cells) -> Iterator[str]:
    sheet = Sheet(package, part, cells)
    with package.surviving_damage():
        sheet.read()
    yield from sheet.lines()
    with package.surviving_damage():
        for drawing in package.related(part, "drawing"):
            yield from drawing_lines(package, drawing, package.tree(drawing))
    with package.surviving_damage():
        yield from _comments(package, part)


def _comments(package: Package, sheet: str) -> Iterator[str]:
    threaded = set()
    for part in package.related(sheet, "threadedComment"):
        for comment in package.tree(part).iterfind("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            yield f"{comment.get('ref')}: {comment.findtext('{*}text', '')}"
    for part in package.related(sheet, "comments"):
        for comment in package.tree(part).iter("{*}comment"):
            # A thread is repeated as a plain comment for older programs.
            if comment.get("ref") not in threaded:
                yield f"{comment.get('ref')}: {''.join(map(rich_text, comment.iterfind('{*}text')))}"
