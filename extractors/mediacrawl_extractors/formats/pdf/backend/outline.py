"""A PDF's bookmarks."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.strings import wide_string
from mediacrawl_extractors.model import Heading
from mediacrawl_extractors.text.normalize import clean_line


def read_outline(document: pdfium.PdfDocument) -> Iterator[Heading]:
    pending = [(pdfium_c.FPDFBookmark_GetFirstChild(document, None), 1)]
    # A damaged outline can run in a circle.
    seen = set()
    while pending:
        bookmark, level = pending.pop()
        if not bookmark or (address := ctypes.addressof(bookmark.contents)) in seen:
            continue
        seen.add(address)
        if title := clean_line(wide_string(pdfium_c.FPDFBookmark_GetTitle, bookmark)):
            index = pdfium_c.FPDFDest_GetDestPageIndex(document, pdfium_c.FPDFBookmark_GetDest(document, bookmark))
            yield Heading(title, level, index + 1 if index >= 0 else None)
        pending.append((pdfium_c.FPDFBookmark_GetNextSibling(document, bookmark), level))
        pending.append((pdfium_c.FPDFBookmark_GetFirstChild(document, bookmark), level + 1))
