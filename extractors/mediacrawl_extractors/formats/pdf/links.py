"""A page's link annotations."""

import ctypes
from contextlib import ExitStack, closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.strings import narrow_string

FILE_ACTIONS = (pdfium_c.PDFACTION_REMOTEGOTO, pdfium_c.PDFACTION_LAUNCH)
# Finding a link's text scans the whole page, so on a page with more links the rest go without.
MAX_LABELLED_LINKS = 500


def read_links(page: pdfium.PdfPage, draft: Draft) -> None:
    position, link = ctypes.c_int(0), pdfium_c.FPDF_LINK()
    count = 0
    with ExitStack() as stack:
        while pdfium_c.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
            if target := _target(page.pdf, link):
                if not count:
                    characters = stack.enter_context(closing(page.get_textpage()))
                count += 1
                draft.link(target, _label(link, characters) if count <= MAX_LABELLED_LINKS else None)


def _target(document: pdfium.PdfDocument, link: Any) -> str | None:
    """The URL or file that the link opens. None for a jump within the document."""
    action = pdfium_c.FPDFLink_GetAction(link)
    action_type = pdfium_c.FPDFAction_GetType(action)
    if action_type == pdfium_c.PDFACTION_URI:
        return narrow_string(pdfium_c.FPDFAction_GetURIPath, document, action)
    if action_type in FILE_ACTIONS:
        return narrow_string(pdfium_c.FPDFAction_GetFilePath, action)
    return None


def _label(link: Any, characters: pdfium.PdfTextPage) -> str | None:
    box = pdfium_c.FS_RECTF()
    if not pdfium_c.FPDFLink_GetAnnotRect(link, box):
        return None
    left, right = sorted((box.left, box.right))
    bottom, top = sorted((box.bottom, box.top))
    # A link's box often grazes the lines above and below it.
    margin = (top - bottom) / 4
    return str(characters.get_text_bounded(left, bottom + margin, right, top - margin))
