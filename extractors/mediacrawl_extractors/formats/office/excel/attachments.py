"""What lies on a sheet of a zipped workbook: drawings, form controls and comments."""

import re
from collections.abc import Callable, Iterable, Iterator

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.formats.office.controls import captioned
from mediacrawl_extractors.formats.office.drawingml import Drawing
from mediacrawl_extractors.formats.office.excel.layout import Position, Sheet, cell_under
from mediacrawl_extractors.formats.office.ooxml import Package, integer
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element

# Gives the cell's name and the text of each comment in a part.
CommentReader = Callable[[Package, str], Iterable[tuple[str, str]]]
SHAPE_ID = "{urn:schemas-microsoft-com:office:office}spid"
# Most drawings for older programs hold only the frames of comments.
HAS_CONTROLS = re.compile(rb"ObjectType=.(?!Note)")
# Excel writes these as in HTML.
LOOSE_MARKUP = re.compile(rb"<br>|<!\[(?:if [^\]]*|endif)\]>")
OWN_RANGE = re.compile(r"\$([A-Z]{1,3})\$(\d{1,7})(?::[$\w]+)?")
# The size of a cell in a new sheet.
CELL_PIXELS, UNITS_A_PIXEL = (64, 20), 9525


def add_attachments(sheet: Sheet, package: Package, part: str, read_comments: CommentReader) -> None:
    with package.surviving_damage():
        for drawing in package.related(part, "drawing"):
            reader = Drawing(package, drawing)
            for anchor in package.tree(drawing):
                # A form control has a copy here.
                if not any(names.get("id") in sheet.control_parts for names in anchor.iter("{*}cNvPr")):
                    sheet.add_drawings(_anchor_cell(anchor), list(reader.parts(anchor)))
    with package.surviving_damage():
        for drawing in package.related(part, "vmlDrawing"):
            _add_controls(sheet, package, part, package.read(drawing))
    with package.surviving_damage():
        for threads in package.related(part, "threadedComment"):
            for comment in package.tree(threads).iterfind("{*}threadedComment"):
                sheet.comments.append((comment.get("ref"), comment.findtext("{*}text", "")))
        # A thread is repeated as a plain comment for older programs.
        threaded = {cell for cell, _ in sheet.comments}
        for comments in package.related(part, "comments"):
            sheet.comments += [each for each in read_comments(package, comments) if each[0] not in threaded]


def _anchor_cell(anchor: Element) -> Position:
    corners = [[integer(each.text) for each in corner] for corner in anchor.iterchildren("{*}from", "{*}to")]
    numbers = [number // UNITS_A_PIXEL if at % 2 else number for corner in corners for at, number in enumerate(corner)]
    return _cell_at(numbers)


def _cell_at(numbers: list[int]) -> Position:
    """Takes a column and a row for each corner, each with an offset in pixels."""
    edges = [
        cell + min(offset / size, 0.75)
        for cell, offset, size in zip(numbers[::2], numbers[1::2], CELL_PIXELS * 2, strict=False)
    ]
    return cell_under(edges[0], edges[1], edges[-1]) if len(edges) > 1 else None


def _states(sheet: Sheet, package: Package, part: str) -> Iterator[bool]:
    """Whether each check box and option button is ticked, in the order in which the sheet lists them."""
    for control in (package.tree(package.target(part, each)) for each in sheet.control_parts.values()):
        if control.get("objectType") in ("CheckBox", "Radio"):
            yield control.get("checked") == "Checked"


def _add_choice(sheet: Sheet, cell: Position, data: Element) -> None:
    from openpyxl.utils import column_index_from_string

    chosen, entries = integer(data.findtext("{*}Sel", "").strip()), data.findall("{*}ListItem")
    if 0 < chosen <= len(entries):
        sheet.add_control(cell, entries[chosen - 1].text or "")
    elif chosen > 0 and (source := data.findtext("{*}FmlaRange", "").strip()):
        first = OWN_RANGE.fullmatch(source)
        sheet.add_choice(cell, (int(first[2]) + chosen - 2, column_index_from_string(first[1]) - 1) if first else None)


def _add_controls(sheet: Sheet, package: Package, part: str, drawing: bytes) -> None:
    if not HAS_CONTROLS.search(drawing):
        return
    states = _states(sheet, package, part)
    for data in safe_xml.parse(LOOSE_MARKUP.sub(b" ", drawing), "the drawing of its controls").iter("{*}ClientData"):
        shape, kind = data.getparent(), data.get("ObjectType")
        shape_id = shape.get(SHAPE_ID) or shape.get("id", "")
        label = " ".join(word for box in shape.iterchildren("{*}textbox") for word in "".join(box.itertext()).split())
        cell = _cell_at([integer(number.strip()) for number in data.findtext("{*}Anchor", "").split(",")])
        if kind == "Note":
            continue
        # LibreOffice leaves the state out here, and numbers its shapes otherwise.
        is_listed_as_ticked = kind in ("Checkbox", "Radio") and "_s" not in shape_id and next(states, False)
        is_ticked = is_listed_as_ticked or data.findtext("{*}Checked", "").strip() == "1"
        if "visibility:hidden" in shape.get("style", ""):
            package.draft.hide(label)
        elif kind in ("Checkbox", "Radio"):
            sheet.add_control(cell, captioned(is_ticked, label))
        elif kind in ("Drop", "List"):
            _add_choice(sheet, cell, data)
        elif kind == "Pict":
            if relationship_id := sheet.control_parts.get(shape_id.rpartition("_s")[2]):
                sheet.add_control(cell, package.control(part, relationship_id))
        else:
            sheet.drawings.append(Block("paragraph", label))
