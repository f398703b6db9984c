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
from msgspec import Struct

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.draft import Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.pdf.backend import LazyCatalog
from mediacrawl_extractors.formats.pdf.backend.appearances import appearance_words
from mediacrawl_extractors.formats.pdf.backend.links import count_links
from mediacrawl_extractors.formats.pdf.backend.strings import stream_content, wide_string
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, around, overlaps
from mediacrawl_extractors.formats.pdf.page.overlays import Overlay

# A popup repeats its parent's text, and a link's is only a description of it.
SILENT = (pdfium_c.FPDF_ANNOT_POPUP, pdfium_c.FPDF_ANNOT_LINK)
SWITCHES = (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON)
CHOICES = (pdfium_c.FPDF_FORMFIELD_COMBOBOX, pdfium_c.FPDF_FORMFIELD_LISTBOX)
UNLISTED = -1
# These show their words on the page. Other comments show them when they are opened.
PRINTED = (pdfium_c.FPDF_ANNOT_WIDGET, pdfium_c.FPDF_ANNOT_FREETEXT)
HIDDEN_FLAGS, PASSWORD_FLAG = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW, 1 << 13
# Placing one takes a pass over the page's text. Any more are listed after it.
MAX_OVERLAYS, MAX_DRAWN = 1000, 50
# These may have words that are only in their drawing.
STAMPS = (pdfium_c.FPDF_ANNOT_STAMP, pdfium_c.FPDF_ANNOT_WATERMARK, pdfium_c.FPDF_ANNOT_FREETEXT)
WORDED_FIELDS = (pdfium_c.FPDF_FORMFIELD_SIGNATURE, pdfium_c.FPDF_FORMFIELD_TEXTFIELD)
TEXT_HOLDERS = (pdfium_c.FPDF_PAGEOBJ_TEXT, pdfium_c.FPDF_PAGEOBJ_FORM)
# Such as "Check Box5" or "f1_01[0]".
AUTOMATIC_NAME = re.compile(r"\d\]?$")


class PageAnnotations(Struct):
    overlays: list[Overlay] = []
    comments: list[str] = []
    hidden: list[str] = []
    strike_outs: list[Box] = []
    # Filled rectangles, with which people black words out.
    covers: list[Box] = []


class Annotations:
    """Keeps its state for the whole file, even when that is opened afresh."""

    def __init__(self, catalog: LazyCatalog) -> None:
        self._catalog = catalog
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

    def read(self, page: pdfium.PdfPage, index: int) -> PageAnnotations:
        if count_links(page) == pdfium_c.FPDFPage_GetAnnotCount(page):
            return PageAnnotations()
        found, page_box = PageAnnotations(), page.get_bbox()
        drawn: dict[int, Box] = {}
        for number, annotation in _annotations(page):
            if (subtype := pdfium_c.FPDFAnnot_GetSubtype(annotation)) in SILENT:
                continue
            if subtype == pdfium_c.FPDF_ANNOT_FILEATTACHMENT:
                self._pages_with_files.add(index)
            box, is_field = _box(annotation), subtype == pdfium_c.FPDF_ANNOT_WIDGET
            label, text = self._field(annotation) if is_field else ("", _comment(annotation))
            line = f"{label}: {text}" if label and text else text
            is_hidden = bool(pdfium_c.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS) or (
                pdfium_c.FPDFAnnot_HasKey(annotation, b"OC") and self._catalog().is_in_layer_off(index, number)
            )
            is_placed = area(box) > 0 and overlaps(box, page_box)
            if is_hidden or (is_field and (not is_placed or self._is_password(annotation))):
                found.hidden.append(line if text != check_box(False) else "")
            elif text and subtype in PRINTED and is_placed and len(found.overlays) < MAX_OVERLAYS:
                found.overlays.append(Overlay(text, box, "" if AUTOMATIC_NAME.search(label) else label))
            else:
                found.comments += filter(None, [line])
                if is_placed and len(drawn) < MAX_DRAWN and self._may_draw_words(annotation, subtype):
                    drawn[number] = box
            if subtype == pdfium_c.FPDF_ANNOT_STRIKEOUT and not is_hidden:
                found.strike_outs += list(_quads(annotation)) or [box]
            if subtype == pdfium_c.FPDF_ANNOT_SQUARE and pdfium_c.FPDFAnnot_HasKey(annotation, b"IC"):
                found.covers.append(box)
        found.overlays += appearance_words(page, index, drawn) if drawn else []
        said = {overlay.text for overlay in found.overlays}
        found.comments = [line for line in dict.fromkeys(found.comments) if line not in said]
        return found

    def _may_draw_words(self, annotation: Any, subtype: int) -> bool:
        """A button's caption is no content."""
        if subtype not in STAMPS and pdfium_c.FPDFAnnot_GetFormFieldType(self._form, annotation) not in WORDED_FIELDS:
            return False
        objects = map(
            partial(pdfium_c.FPDFAnnot_GetObject, annotation), range(pdfium_c.FPDFAnnot_GetObjectCount(annotation))
        )
        return any(pdfium_c.FPDFPageObj_GetType(item) in TEXT_HOLDERS for item in objects)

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
                yield from (pdfium_c.FPDFAnnot_GetFileAttachment(annotation) for _, annotation in _annotations(page))

    def _field(self, widget: Any) -> tuple[str, str]:
        """Its name for people, and what it shows."""
        field_type = pdfium_c.FPDFAnnot_GetFormFieldType(self._form, widget)
        # A widget that the form does not list has only its own entries.
        value = self._property(pdfium_c.FPDFAnnot_GetFormFieldValue, widget) or _entry(widget, "V")
        if field_type in CHOICES:
            value = ", ".join(self._chosen(widget)) or value
        self.field_values.add(value)
        if field_type in SWITCHES or (field_type == UNLISTED and _is_switch(widget)):
            # PDFium takes a box that has no appearance for a ticked one.
            value = check_box((_entry(widget, "AS") or _entry(widget, "V")) not in ("", "Off"))
            # The value that an XFA form gives an empty box.
            self.field_values.add("0")
        label = (
            self._property(pdfium_c.FPDFAnnot_GetFormFieldAlternateName, widget)
            or self._property(pdfium_c.FPDFAnnot_GetFormFieldName, widget)
            or _entry(widget, "T")
        )
        return label.rstrip(":"), value

    def _is_password(self, widget: Any) -> bool:
        is_text = pdfium_c.FPDFAnnot_GetFormFieldType(self._form, widget) == pdfium_c.FPDF_FORMFIELD_TEXTFIELD
        return is_text and bool(pdfium_c.FPDFAnnot_GetFormFieldFlags(self._form, widget) & PASSWORD_FLAG)

    def _chosen(self, widget: Any) -> Iterator[str]:
        for option in range(pdfium_c.FPDFAnnot_GetOptionCount(self._form, widget)):
            if pdfium_c.FPDFAnnot_IsOptionSelected(self._form, widget, option):
                yield self._property(pdfium_c.FPDFAnnot_GetOptionLabel, widget, option)

    def _property(self, getter: Any, *arguments: Any) -> str:
        return wide_string(getter, self._form, *arguments).strip()


def _annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, Any]]:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium_c.FPDFPage_GetAnnot(page, index):
            try:
                yield index, annotation
            finally:
                pdfium_c.FPDFPage_CloseAnnot(annotation)


def _is_switch(widget: Any) -> bool:
    return bool(_entry(widget, "AS")) or (_entry(widget, "FT") == "Btn" and bool(_entry(widget, "V")))


def _comment(annotation: Any) -> str:
    return _entry(annotation, "Contents") or _without_markup(_entry(annotation, "RC"))


def _box(annotation: Any) -> Box:
    pdfium_c.FPDFAnnot_GetRect(annotation, edges := pdfium_c.FS_RECTF())
    return around((edges.left, edges.right), (edges.bottom, edges.top))


def _quads(annotation: Any) -> Iterator[Box]:
    """The stretches of text that it marks."""
    for index in range(pdfium_c.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium_c.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := pdfium_c.FS_QUADPOINTSF())
        yield around((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4))


def _entry(annotation: Any, key: str) -> str:
    return wide_string(pdfium_c.FPDFAnnot_GetStringValue, annotation, key.encode() + b"\0").strip()


def _without_markup(rich_text: str) -> str:
    return html.unescape(re.sub("<[^<>]*>", "", re.sub("</p>|<br ?/>", "\n", rich_text))).strip()


def _open(attachment: Any) -> io.BytesIO:
    content = stream_content(pdfium_c.FPDFAttachment_GetFile, attachment)
    if content is None:
        raise Corrupt("the PDF names this file but does not hold it")
    return io.BytesIO(content)
