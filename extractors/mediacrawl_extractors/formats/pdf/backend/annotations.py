"""What lies on top of the pages: comments, filled-in fields and attached files."""

import ctypes
import html
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.draft import Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.backend.strings import stream_content, wide_string

# A popup repeats its parent's text, and a link's is only a description of it.
SILENT = (pdfium_c.FPDF_ANNOT_POPUP, pdfium_c.FPDF_ANNOT_LINK)
SWITCHES = (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON)
CHOICES = (pdfium_c.FPDF_FORMFIELD_COMBOBOX, pdfium_c.FPDF_FORMFIELD_LISTBOX)
UNLISTED = -1


class Annotations:
    """Keeps its state for the whole file, even when that is opened afresh."""

    def __init__(self) -> None:
        self.field_values: set[str] = set()
        self._pages_with_files: set[int] = set()
        self._form = None

    @contextmanager
    def using(self, document: pdfium.PdfDocument) -> Iterator[None]:
        """Loads the form, which the fields on this document's pages need."""
        callbacks = pdfium_c.FPDF_FORMFILLINFO(version=2)
        if document.get_formtype() != pdfium_c.FORMTYPE_NONE:
            self._form = pdfium_c.FPDFDOC_InitFormFillEnvironment(document, callbacks)
        try:
            yield
        finally:
            pdfium_c.FPDFDOC_ExitFormFillEnvironment(self._form)
            self._form = None

    def lines(self, page: pdfium.PdfPage, index: int) -> list[str]:
        """Each comment, and each filled-in field as "label: value"."""
        lines = []
        for annotation in _annotations(page):
            subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
            if subtype == pdfium_c.FPDF_ANNOT_WIDGET:
                lines.append(self._field(annotation))
            elif subtype not in SILENT:
                lines.append(_entry(annotation, "Contents") or _without_markup(_entry(annotation, "RC")))
            if subtype == pdfium_c.FPDF_ANNOT_FILEATTACHMENT:
                self._pages_with_files.add(index)
        return list(dict.fromkeys(filter(None, lines)))

    def files(self, document: pdfium.PdfDocument) -> Generator[Member, None, None]:
        """The embedded files, and those attached to the pages seen so far. Each is readable until the next."""
        seen = set()
        for attachment in filter(None, self._attachments(document)):
            if (address := ctypes.addressof(attachment.contents)) not in seen:
                seen.add(address)
                yield Member(wide_string(pdfium_c.FPDFAttachment_GetName, attachment), partial(_open, attachment))

    def _attachments(self, document: pdfium.PdfDocument) -> Iterator[Any]:
        for index in range(pdfium_c.FPDFDoc_GetAttachmentCount(document)):
            yield pdfium_c.FPDFDoc_GetAttachment(document, index)
        for index in sorted(self._pages_with_files):
            with closing(document[index]) as page:
                yield from map(pdfium_c.FPDFAnnot_GetFileAttachment, _annotations(page))

    def _field(self, widget: Any) -> str:
        field_type = pdfium_c.FPDFAnnot_GetFormFieldType(self._form, widget)
        # A widget that the form does not list has only its own entries.
        value = self._property(pdfium_c.FPDFAnnot_GetFormFieldValue, widget) or _entry(widget, "V")
        if field_type in CHOICES:
            value = ", ".join(self._chosen(widget)) or value
        # PDFium takes a box that has no appearance for a ticked one.
        is_off = field_type in SWITCHES and (_entry(widget, "AS") or _entry(widget, "V")) in ("", "Off")
        if is_off or not value or (value == "Off" and field_type in (*SWITCHES, UNLISTED)):
            return ""
        self.field_values.add(value)
        label = (
            self._property(pdfium_c.FPDFAnnot_GetFormFieldAlternateName, widget)
            or self._property(pdfium_c.FPDFAnnot_GetFormFieldName, widget)
            or _entry(widget, "T")
        )
        return f"{label.rstrip(':')}: {value}" if label else value

    def _chosen(self, widget: Any) -> Iterator[str]:
        for option in range(pdfium_c.FPDFAnnot_GetOptionCount(self._form, widget)):
            if pdfium_c.FPDFAnnot_IsOptionSelected(self._form, widget, option):
                yield self._property(pdfium_c.FPDFAnnot_GetOptionLabel, widget, option)

    def _property(self, getter: Any, *arguments: Any) -> str:
        return wide_string(getter, self._form, *arguments).strip()


def _annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium_c.FPDFPage_GetAnnot(page, index):
            try:
                yield annotation
            finally:
                pdfium_c.FPDFPage_CloseAnnot(annotation)


def _entry(annotation: Any, key: str) -> str:
    return wide_string(pdfium_c.FPDFAnnot_GetStringValue, annotation, key.encode() + b"\0").strip()


def _without_markup(rich_text: str) -> str:
    return html.unescape(re.sub("<[^<>]*>", "", re.sub("</p>|<br ?/>", "\n", rich_text))).strip()


def _open(attachment: Any) -> io.BytesIO:
    content = stream_content(pdfium_c.FPDFAttachment_GetFile, attachment)
    if content is None:
        raise Corrupt("the PDF names this file but does not hold it")
    return io.BytesIO(content)
