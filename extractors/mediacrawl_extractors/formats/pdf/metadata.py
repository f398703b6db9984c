"""A PDF's Info dictionary."""

import ctypes
import re

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.model import Record

INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")


def read_metadata(document: pdfium.PdfDocument, record: Record) -> None:
    info = {key: value for key in INFO_KEYS if (value := _info_value(document, key))}
    record.raw.update(info)
    record.title = info.get("Title")
    record.description = info.get("Subject")
    # A comma may be part of one name, as in "Curie, Marie".
    record.authors = info.get("Author", "").split(";")
    record.keywords = re.split(r"[,;\r\n，；、]", info.get("Keywords", ""))
    record.created = iso_date(info.get("CreationDate"))
    record.modified = iso_date(info.get("ModDate"))


def _info_value(document: pdfium.PdfDocument, key: str) -> str:
    """pypdfium2's own getter raises on a broken character, which would cost the whole document."""
    name = key.encode() + b"\0"
    buffer = ctypes.create_string_buffer(pdfium_c.FPDF_GetMetaText(document, name, None, 0))
    pdfium_c.FPDF_GetMetaText(document, name, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", errors="ignore").rstrip("\0")
