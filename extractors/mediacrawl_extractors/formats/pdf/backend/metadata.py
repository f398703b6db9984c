"""A PDF's Info dictionary and XMP packet."""

from contextlib import suppress

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.backend import LazyCatalog
from mediacrawl_extractors.formats.pdf.backend.strings import wide_string
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import KEYWORD_GAP

INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")
# What programs write where the author gave nothing.
PLACEHOLDERS = ("anonymous", "unspecified", "unknown")
FIELDS = ("raw", "title", "description", "authors", "keywords", "created", "modified", "license", "opt_out")


def read_metadata(document: pdfium.PdfDocument, catalog: LazyCatalog, draft: Draft) -> None:
    record = draft.record
    record.language = wide_string(pdfium_c.FPDFCatalog_GetLanguage, document) or None
    if not draft.wants(*FIELDS):
        return
    from mediacrawl_extractors.formats.xmp import read_xmp

    info = {
        key: value
        for key, stored in (
            dict.fromkeys(INFO_KEYS) | {str(key): it for key, it in reversed(catalog().entries.info)}
        ).items()
        if (
            value := (
                _as_utf8(stored) or wide_string(pdfium_c.FPDF_GetMetaText, document, key.encode() + b"\0")
            ).strip()
        )
    }
    record.raw.update(info)
    info = {key: value for key, value in info.items() if value.strip("()").lower() not in PLACEHOLDERS}
    record.title = info.get("Title")
    record.description = info.get("Subject")
    # A comma may be part of one name, as in "Curie, Marie".
    record.authors = info["Author"].split(";") if "Author" in info else []
    record.keywords = KEYWORD_GAP.split(info["Keywords"]) if "Keywords" in info else []
    record.created = iso_date(info.get("CreationDate"))
    record.modified = iso_date(info.get("ModDate"))
    try:
        read_xmp(catalog().entries.packet, record)
    except Corrupt as error:
        draft.missing(error.code, str(error))


def _as_utf8(stored: object) -> str:
    """Many programs write UTF-8 without the mark that PDF asks for. Other text is hardly ever valid as that."""
    with suppress(UnicodeDecodeError):
        if isinstance(stored, bytes) and not stored.isascii():
            return stored.decode("utf-8-sig")
    return ""
