"""Builds small .xls and .xlsb workbooks record by record."""

import io
import zipfile
from struct import pack

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from tests.extractors.formats.office.ooxml_files import relationships


def biff(kind, data=b""):
    return pack("<HH", kind, len(data)) + data


def wide(text, length_format="<H"):
    units = text.encode("utf-16-le")
    return pack(length_format, len(units) // 2) + b"\1" + units


def substream(purpose, body, version=0x600):
    return biff(0x809, pack("<HH12x", version, purpose)) + body + biff(0x0A)


def cell(kind, row, column, data, style=0):
    return biff(kind, pack("<HHH", row, column, style) + data)


def workbook_stream(sheets, shared=b"", version=0x600):
    def head(offsets):
        names = (wide(name, "B") if version == 0x600 else bytes([len(name)]) + name.encode() for name in sheets)
        listing = b"".join(biff(0x85, pack("<IH", at, 0) + name) for at, name in zip(offsets, names, strict=True))
        return substream(5, shared + listing, version)

    bodies = [substream(0x10, body, version) for body in sheets.values()]
    start = len(head([0] * len(sheets)))
    return head([start + sum(map(len, bodies[:at])) for at in range(len(bodies))]) + b"".join(bodies)


def xls_file(sheets, shared=b"", version=0x600, **storages):
    name = "Workbook" if version == 0x600 else "Book"
    return compound_file({name: workbook_stream(sheets, shared, version), **storages})


def brt(kind, data=b""):
    def varint(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    return varint(kind) + varint(len(data)) + data


def counted(text):
    units = text.encode("utf-16-le")
    return pack("<I", len(units) // 2) + units


def xlsb_file(sheet, strings=(), styles=b"", comments=b"", from_1904=False):
    main_type = "application/vnd.ms-excel.sheet.binary.macroEnabled.main"
    parts = {
        "[Content_Types].xml": f'<Types><Default Extension="bin" ContentType="{main_type}"/></Types>',
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.bin")),
        "xl/workbook.bin": brt(153, pack("<I", from_1904)) + brt(156, bytes(8) + counted("r0") + counted("S")),
        "xl/_rels/workbook.bin.rels": relationships(
            ("worksheet", "s.bin"), ("sharedStrings", "t.bin"), ("styles", "y.bin")
        ),
        "xl/s.bin": sheet,
        "xl/_rels/s.bin.rels": relationships(("hyperlink", "https://a.example/"), ("comments", "c.bin")),
        "xl/t.bin": b"".join(brt(19, b"\0" + counted(text)) for text in strings),
        "xl/y.bin": styles,
        "xl/c.bin": comments,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()
