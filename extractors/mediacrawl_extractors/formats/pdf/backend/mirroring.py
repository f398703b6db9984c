"""Pages that are printed in mirror image, as for a transfer or a film. Their lines would come in reverse order."""

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects

# The unseen text of a scan is mirrored so that it runs from the right.
INVISIBLE = pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE


def is_mirrored(objects: TextObjects) -> bool:
    """Whether all its text is. A font without a name draws its own glyphs, and may mirror them back."""
    matrix = pdfium_c.FS_MATRIX()
    for holder in objects.holders:
        a, b, c, d, _, _ = holder.matrix.get() if holder.matrix else (1, 0, 0, 1, 0, 0)
        for item in objects.items[holder.texts]:
            pdfium_c.FPDFPageObj_GetMatrix(item, matrix)
            if (matrix.a * matrix.d - matrix.b * matrix.c) * (a * d - b * c) >= 0:
                return False
    return bool(objects.items) and all(objects.font_names.values()) and INVISIBLE not in objects.modes


def mirror(page: pdfium.PdfPage) -> None:
    left, _, right, _ = page.get_bbox()
    for index in range(pdfium_c.FPDFPage_CountObjects(page)):
        item = pdfium_c.FPDFPage_GetObject(page, index)
        pdfium_c.FPDFPageObj_Transform(item, -1, 0, 0, 1, left + right, 0)
        pdfium_c.FPDFPageObj_TransformClipPath(item, -1, 0, 0, 1, left + right, 0)
