"""Reads a tagged PDF's structure tree: what its author's program says each piece of a page is."""

import ctypes
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.backend import LazyCatalog
from mediacrawl_extractors.formats.pdf.backend.strings import wide_string
from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS, Tag, TaggedCell, TaggedTable

# Elements that make a block. The others are spans within one, or groups of blocks.
BLOCKS = frozenset(("P", "LI", "Caption", "BlockQuote", "Note", "FENote", "Code", "TOCI", "Figure", *HEADINGS))
# A paragraph inside one of these is of that kind.
HOLDERS = frozenset(("Caption", "BlockQuote", "Note", "FENote", "TOCI", *HEADINGS))
GROUPS = frozenset(("L", "Table", "TR", "TD", "TH"))
STANDARD = BLOCKS | GROUPS | {
    "Document", "Part", "Art", "Sect", "Div", "NonStruct", "TOC", "Span", "Link", "Lbl", "LBody", "THead", "TBody"
}  # fmt: skip
NO_SIZE = ctypes.c_ulong(0)
MAX_ELEMENTS, MAX_SPAN = 50_000, 1000

_type = unchecked(pdfium_c.FPDF_StructElement_GetType)
_actual_text = unchecked(pdfium_c.FPDF_StructElement_GetActualText)
_count = unchecked(pdfium_c.FPDF_StructElement_CountChildren)
_child = unchecked(pdfium_c.FPDF_StructElement_GetChildAtIndex)
_content_id = unchecked(pdfium_c.FPDF_StructElement_GetChildMarkedContentID)


class Structure(NamedTuple):
    """Both are by marked-content id."""

    tags: dict[int, Tag]
    # The text that an element gives in place of its content, after a number that all its content shares.
    actual_texts: dict[int, tuple[int, str]]


def read_structure(page: pdfium.PdfPage, catalog: LazyCatalog) -> Structure:
    """Empty if the page has no tree."""
    tree = pdfium_c.FPDF_StructTree_GetForPage(page)
    try:
        count = pdfium_c.FPDF_StructTree_CountChildren(tree) if tree else 0
        return _walk([pdfium_c.FPDF_StructTree_GetChildAtIndex(tree, index) for index in range(count)], catalog)
    finally:
        pdfium_c.FPDF_StructTree_Close(tree)


def _walk(roots: list[Any], catalog: LazyCatalog) -> Structure:
    found = Structure({}, {})
    name = ctypes.create_string_buffer(64)
    pending: list[tuple[Any, Tag, tuple[int, str] | None]] = [(root, Tag(), None) for root in reversed(roots) if root]
    # A damaged tree can run in a circle.
    for serial in range(MAX_ELEMENTS):
        if not pending:
            return found
        element, outer, actual = pending.pop()
        size = _type(element, name, ctypes.c_ulong(len(name)))
        role = name.raw[: size - 2].decode("utf-16-le", "ignore") if 2 < size <= len(name) else ""
        tag = _tag(element, role if role in STANDARD else _standard(role, catalog().roles), outer)
        if not actual and role not in GROUPS and _actual_text(element, None, NO_SIZE) > 2:
            actual = serial, wide_string(pdfium_c.FPDF_StructElement_GetActualText, element)
        for index in reversed(range(_count(element))):
            if child := _child(element, index):
                pending.append((child, tag, actual))
            elif (number := _content_id(element, index)) >= 0:
                found.tags[number] = tag
                if actual:
                    found.actual_texts[number] = actual
    return Structure({}, {})


def _standard(role: str, roles: dict[str, str]) -> str:
    """PDFium follows only the first step of a chain of roles. A chain may run in a circle."""
    for _ in range(len(roles)):
        if role in STANDARD or role not in roles:
            break
        role = roles[role]
    return role


def _tag(element: Any, role: str, outer: Tag) -> Tag:
    if role == "L":
        return replace(outer, role="", depth=outer.depth + 1)
    if role == "Table":
        return Tag(table=TaggedTable(holder=(outer.table, outer.cell) if outer.table and outer.cell else None))
    if role == "TR" and outer.table and not outer.cell:
        outer.table.rows.append([])
    elif role in ("TD", "TH") and outer.table and outer.table.rows and not outer.cell:
        outer.table.rows[-1].append(
            cell := TaggedCell(_span(element, b"RowSpan"), _span(element, b"ColSpan"), role == "TH")
        )
        return replace(outer, cell=cell)
    elif role in BLOCKS and not (role == "P" and outer.role == "LI"):
        alt = wide_string(pdfium_c.FPDF_StructElement_GetAltText, element) if role == "Figure" else ""
        return replace(outer, role=outer.role if role == "P" and outer.role in HOLDERS else role, alt=alt)
    return outer


def _span(element: Any, name: bytes) -> int:
    number = ctypes.c_float()
    for index in range(pdfium_c.FPDF_StructElement_GetAttributeCount(element)):
        attributes = pdfium_c.FPDF_StructElement_GetAttributeAtIndex(element, index)
        value = pdfium_c.FPDF_StructElement_Attr_GetValue(attributes, name + b"\0")
        if value and pdfium_c.FPDF_StructElement_Attr_GetNumberValue(value, number) and 1 < number.value <= MAX_SPAN:
            return int(number.value)
    return 1
