"""A PDF's Info dictionary and XMP packet."""

import io
import logging
from contextlib import suppress
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.objects import Objects
from mediacrawl_extractors.formats.pdf.strings import wide_string
from mediacrawl_extractors.normalize import KEYWORD_GAP
from mediacrawl_extractors.sizes import MB
from mediacrawl_extractors.xmp import read_xmp

INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")
MAX_COPIED_SIZE = 64 * MB

# Without a handler, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_metadata(document: pdfium.PdfDocument, content: bytes | BinaryIO, draft: Draft) -> None:
    record = draft.record
    own_keys, packet = _keys_and_packet(document, content)
    info = {
        key: value
        for key in dict.fromkeys([*INFO_KEYS, *map(str, own_keys)])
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
    try:
        read_xmp(packet, record)
    except Corrupt as error:
        draft.missing(error.code, str(error))


def _keys_and_packet(document: pdfium.PdfDocument, content: bytes | BinaryIO) -> tuple[list[str], bytes]:
    """The two things that PDFium does not give. Both readers raise errors of every type on a file they cannot read."""
    if isinstance(content, bytes):
        with suppress(Exception):
            return _look_up(content)
        with suppress(Exception):
            return _look_up(_mended_copy(document))
        content = io.BytesIO(content)
    with suppress(Exception):
        content.seek(0)
        return _parse(content)
    if content.seek(0, io.SEEK_END) <= MAX_COPIED_SIZE:
        with suppress(Exception):
            return _parse(io.BytesIO(_mended_copy(document)))
    return [], b""


def _mended_copy(document: pdfium.PdfDocument) -> bytes:
    """The file as PDFium writes it: decrypted, and with a sound index."""
    with io.BytesIO() as copy:
        document.save(copy, flags=pdfium_c.FPDF_REMOVE_SECURITY)
        return copy.getvalue()


def _look_up(data: bytes) -> tuple[list[str], bytes]:
    objects = Objects(data)
    packet = objects.resolve(objects.trailer["Root"]).get("Metadata")
    return list(objects.resolve(objects.trailer.get("Info")) or ()), objects.stream(packet)[1] if packet else b""


def _parse(stream: BinaryIO) -> tuple[list[str], bytes]:
    """Slower than `_look_up`, but knows every filter and needs little of the file in memory."""
    from pdfminer.pdfdocument import PDFDocument
    from pdfminer.pdfparser import PDFParser
    from pdfminer.pdftypes import PDFStream, resolve1

    parsed = PDFDocument(PDFParser(stream), fallback=False)
    packet = resolve1(parsed.catalog.get("Metadata"))
    return [key for info in parsed.info for key in info], packet.get_data() if isinstance(packet, PDFStream) else b""
