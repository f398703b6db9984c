"""Marked content: what a page's own stream says of the objects that it draws."""

import ctypes
from collections.abc import Iterator
from functools import partial
from itertools import compress, groupby
from typing import Any

import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.strings import stream_content
from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked
from mediacrawl_extractors.formats.pdf.page.runs import UNTAGGED
from mediacrawl_extractors.formats.pdf.page.tags import ARTIFACT, PAGINATION

ACTUAL_TEXT = b"ActualText\0"

_count = unchecked(pdfium_c.FPDFPageObj_CountMarks)
_mark = unchecked(pdfium_c.FPDFPageObj_GetMark)
_name = unchecked(pdfium_c.FPDFPageObjMark_GetName)
_value_type = unchecked(pdfium_c.FPDFPageObjMark_GetParamValueType)
content_id = unchecked(pdfium_c.FPDFPageObj_GetMarkedContentID)
_buffer, _length = ctypes.create_string_buffer(64), ctypes.c_ulong()
_name_arguments = _buffer, ctypes.c_ulong(len(_buffer)), ctypes.byref(_length)


def marked(items: list[Any]) -> list[int]:
    """The indexes of the objects that lie in marked content."""
    return list(compress(range(len(items)), map(_count, items)))


def named(item: Any, name: str) -> Any:
    """The object's mark of this name, if it has one."""
    wanted = f"{name}\0".encode("utf-16-le")
    for mark in _marks(item):
        if _name(mark, *_name_arguments) and _buffer.raw[: _length.value] == wanted:
            return mark
    return None


def artifact_tag(item: Any) -> int:
    """Which kind of artifact the object is, as the `tag` of a run."""
    if not (mark := named(item, "Artifact")):
        return UNTAGGED
    # PDFium does not give the values, but only heads, feet and watermarks have these keys.
    return PAGINATION if _value_type(mark, b"Subtype\0") or _value_type(mark, b"Attached\0") else ARTIFACT


def actual_texts(items: list[Any]) -> Iterator[tuple[Any, str, list[int]]]:
    """Each mark that gives the text of what it holds, that text, and the indexes of its objects."""
    found = ((_replacing_mark(items[index]), index) for index in marked(items))
    for _, group in groupby((pair for pair in found if pair[0]), lambda pair: bytes(pair[0])):
        marks, indexes = zip(*group, strict=True)
        data = stream_content(pdfium_c.FPDFPageObjMark_GetParamBlobValue, marks[0], ACTUAL_TEXT) or b""
        yield marks[0], _decoded(data), list(indexes)


def _decoded(data: bytes) -> str:
    from pdfminer.utils import decode_text

    return data[3:].decode(errors="ignore") if data.startswith(b"\xef\xbb\xbf") else decode_text(data)


def _replacing_mark(item: Any) -> Any:
    return next((mark for mark in _marks(item) if _value_type(mark, ACTUAL_TEXT) == pdfium_c.FPDF_OBJECT_STRING), None)


def _marks(item: Any) -> Iterator[Any]:
    return map(partial(_mark, item), range(_count(item)))
