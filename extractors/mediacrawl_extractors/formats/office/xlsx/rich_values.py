"""Pictures in cells and linked data types, which are saved as #VALUE! for older programs."""

from contextlib import suppress
from typing import NamedTuple

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.ooxml import Package, R, integer
from mediacrawl_extractors.formats.office.pictures import figure
from mediacrawl_extractors.io.safe_xml import Element


class RichValue(NamedTuple):
    text: str
    figures: list[Part]


def rich_values(package: Package, main: str) -> dict[str, RichValue]:
    """By a cell's `vm` attribute."""

    def listed(kind: str, path: str) -> dict[int, Element]:
        return dict(
            enumerate(each for part in package.related(main, kind) for each in package.tree(part).iterfind(path))
        )

    structures, values = listed("rdRichValueStructure", "{*}s"), listed("rdRichValue", "{*}rv")
    blocks = listed("sheetMetadata", "{*}futureMetadata[@name='XLRICHVALUE']/{*}bk//{*}rvb")
    pictures = listed("richValueRel", "{*}rel")
    found = {}
    for number, entry in listed("sheetMetadata", "{*}valueMetadata/{*}bk/{*}rc[1]").items():
        with suppress(KeyError):
            value = values[integer(blocks[integer(entry.get("v"))].get("i"))]
            keys = (key.get("n") for key in structures[integer(value.get("s"))])
            fields = dict(zip(keys, (each.text or "" for each in value.iterchildren("{*}v")), strict=False))
            text = fields.get("_DisplayString") or fields.get("Text", "")
            if index := fields.get("_rvRel:LocalImageIdentifier"):
                [part, *_] = package.related(main, "richValueRel") or [""]
                picture = package.picture(part, pictures[integer(index)].get(R + "id"))
                found[str(number + 1)] = RichValue(text, [figure("", picture)])
            elif text:
                found[str(number + 1)] = RichValue(text, [])
    return found
