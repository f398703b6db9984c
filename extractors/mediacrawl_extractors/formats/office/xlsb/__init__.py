"""Excel's binary workbooks (.xlsb): the package of an .xlsx, with records in place of most XML."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.excel.binary_conditions import xlsb_effect
from mediacrawl_extractors.formats.office.excel.conditions import Effect
from mediacrawl_extractors.formats.office.excel.layout import Sheet, list_sheets
from mediacrawl_extractors.formats.office.excel.values import STATES, Values
from mediacrawl_extractors.formats.office.ooxml import Package, open_package
from mediacrawl_extractors.formats.office.xlsb.records import records, string, strings, surviving_damage
from mediacrawl_extractors.formats.office.xlsb.sheet import read_sheet, rich_string
from mediacrawl_extractors.source import Source

SHARED_STRING, FONT, NUMBER_FORMAT, STYLE, SETTINGS, SHEET, CELL_STYLES = 19, 43, 44, 47, 153, 156, 617
CONDITIONAL_FORMAT = 507


class SheetListing(NamedTuple):
    relationship_id: str
    name: str
    state: str


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main, values = package.main_part(), Values(draft)
        entries = list(_read_workbook(package, main, values))
        if not entries:
            raise Corrupt(f"{main} lists no sheet")
        list_sheets(draft, ((entry.name, entry.state) for entry in entries))
        effects: list[Effect] = []
        for part in package.companions(main, "styles"):
            with surviving_damage(package, part):
                _read_styles(package.read(part), values, effects)
        values.keeps_numbers = any(map(any, effects))
        for part in package.companions(main, "sharedStrings"):
            with surviving_damage(package, part):
                items = records(package.read(part))
                values.strings.extend(rich_string(data, 0, values) for kind, data in items if kind == SHARED_STRING)
        for number, (relationship_id, name, _) in enumerate(entries, 1):
            part = package.target(main, relationship_id) or f"of the sheet {name}"
            # A module of macros is listed as a sheet with no part.
            (read_sheet(package, part, values, effects) if relationship_id else Sheet()).write(draft, number, name)


def _read_workbook(package: Package, main: str, values: Values) -> Iterator[SheetListing]:
    with surviving_damage(package, main):
        for kind, data in records(package.read(main)):
            if kind == SETTINGS:
                values.from_1904 = bool(data[0] & 1)
            elif kind == SHEET:
                try:
                    relationship_id, name = strings(data, 8, 2)
                except IndexError:
                    # Previews of Excel 2007 wrote one more field first.
                    relationship_id, name = strings(data, 12, 2)
                yield SheetListing(relationship_id, name, STATES.get(data[0], "visible"))


def _read_styles(content: bytes, values: Values, effects: list[Effect]) -> None:
    for kind, data in records(content):
        if kind == NUMBER_FORMAT:
            values.codes[int.from_bytes(data[:2], "little")] = string(data, 2)
        elif kind == FONT:
            values.add_font(string(data, 21), *struct.unpack_from("<3H", data, 2))
        elif kind == CELL_STYLES:
            # Those so far were named styles, which cells do not refer to.
            values.styles.clear()
        elif kind == CONDITIONAL_FORMAT:
            effects.append(xlsb_effect(data))
        elif kind == STYLE:
            values.styles.append(struct.unpack_from("<2H", data, 2))
