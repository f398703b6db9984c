"""A PDF's Info dictionary and XMP packet."""

import io
import logging
from contextlib import suppress
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, resolve1

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.formats.pdf.strings import wide_string
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.sizes import MB
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.xmp import KEYWORD_GAP, read_xmp

INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")
MAX_COPIED_SIZE = 64 * MB

# Without a handler, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_metadata(document: pdfium.PdfDocument, source: Source, record: Record) -> None:
    own_keys, packet = _keys_and_packet(document, source)
    info = {
        key: value
        for key in dict.fromkeys([*INFO_KEYS, *own_keys])
        if (value := wide_string(pdfium_c.FPDF_GetMetaText, document, key.encode() + b"\0").strip())
    }
    record.raw.update(info)
    record.title = info.get("Title")
    record.description = info.get("Subject")
    # A comma may be part of one name, as in "Curie, Marie".
    record.authors = info["Author"].split(";") if "Author" in info else []
    record.keywords = KEYWORD_GAP.split(info["Keywords"]) if "Keywords" in info else []
    record.created = iso_date(info.get("CreationDate"))
    record.modified = iso_date(info.get("ModDate"))
    if packet:
        read_xmp(packet, record)


def _keys_and_packet(document: pdfium.PdfDocument, source: Source) -> tuple[list[str], bytes]:
    """The two things that PDFium does not give. pdfminer raises errors of every type on a file it cannot read."""
    with suppress(Exception), source.open() as stream:
        return _parse(stream)
    if source.size <= MAX_COPIED_SIZE:
        # PDFium's copy is decrypted and mended.
        with suppress(Exception), io.BytesIO() as copy:
            document.save(copy, flags=pdfium_c.FPDF_REMOVE_SECURITY)
            copy.seek(0)
            return _parse(copy)
    return [], b""


def _parse(stream: BinaryIO) -> tuple[list[str], bytes]:
    parsed = PDFDocument(PDFParser(stream), fallback=False)
    packet = resolve1(parsed.catalog.get("Metadata"))
    return [key for info in parsed.info for key in info], packet.get_data() if isinstance(packet, PDFStream) else b""
