"""Builds and reads the small files of the tests of what a reader sees."""

import gzip
import struct
from pathlib import Path

import openpyxl

from tests.extractors.formats.office.excel_files import cell
from tests.extractors.formats.office.ooxml_files import (
    BASE,
    record_of,
    saved,
    word_file,
    xml,
)

FIXTURES = Path(__file__).parent / "fixtures" / "as_shown"


WP = f"{BASE}/drawingml/2006/wordprocessingDrawing"


def fixture(name):
    path = FIXTURES / name
    return record_of(path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes()), name)


def docx(body, related=(), parts=None, **definitions):
    named = {f"word/{kind}.xml": xml(f"w:{kind}", content) for kind, content in definitions.items()}
    return record_of(word_file(body, related, named | (parts or {})), "a.docx")


def rtf(body):
    return record_of(rb"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Wingdings;}}" + body.encode() + b"}", "a.rtf")


def picture(description="", points=12):
    size = f'<a:spPr><a:xfrm><a:ext cx="{points * 12700}"/></a:xfrm></a:spPr>'
    fill = f'<pic xmlns="{BASE}/drawingml/2006/picture"><blipFill><a:blip r:embed="r0"/></blipFill>{size}</pic>'
    return f'<w:p><inline xmlns="{WP}"><docPr descr="{description}"/>{fill}</inline></w:p>'


def sheet(rows, **style):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for name, value in style.items():
        setattr(workbook.active["A1"], name, value)
    return record_of(saved(workbook), "a.xlsx")


def number(row, value, style=0):
    return cell(0x203, row, 0, struct.pack("<d", value), style)
