"""The words of a stamp or a signature, which the file holds only in the drawing of its annotation."""

from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.overlays import Overlay


def appearance_words(page: pdfium.PdfPage, index: int, boxes: dict[int, Box]) -> list[Overlay]:
    """`boxes` is by the annotations' indexes. PDFium reads only a page's text, so they are flattened into a copy."""
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(page.pdf, [index])
        with closing(copy[0]) as own:
            for number in reversed(range(pdfium_c.FPDFPage_GetAnnotCount(own))):
                if number not in boxes:
                    pdfium_c.FPDFPage_RemoveAnnot(own, number)
            if pdfium_c.FPDFPage_Flatten(own, pdfium_c.FLAT_NORMALDISPLAY) != pdfium_c.FLATTEN_SUCCESS:
                return []
        with closing(copy[0]) as own:
            for number in range(pdfium_c.FPDFPage_CountObjects(page)):
                pdfium_c.FPDFPageObj_SetIsActive(pdfium_c.FPDFPage_GetObject(own, number), False)
            with closing(own.get_textpage()) as textpage:
                return [Overlay(textpage.get_text_bounded(*box), box) for box in boxes.values()]
