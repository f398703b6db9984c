"""A page's link annotations, and the words that each lies over."""

import ctypes
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.strings import narrow_string
from mediacrawl_extractors.formats.pdf.page.geometry import Box, around, rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun

FILE_ACTIONS = (pdfium_c.PDFACTION_REMOTEGOTO, pdfium_c.PDFACTION_LAUNCH)
# Finding a link's text scans the whole page, so on a page with more links the rest go without.
MAX_PLACED_LINKS = 500


class LinkArea(NamedTuple):
    target: str
    box: Box


def read_links(page: pdfium.PdfPage) -> list[LinkArea]:
    position, link = ctypes.c_int(0), pdfium_c.FPDF_LINK()
    areas = []
    while pdfium_c.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        if target := _target(page.pdf, link):
            areas += [LinkArea(target, box) for box in _boxes(link)]
    return areas


def with_links(runs: list[TextRun], areas: list[LinkArea]) -> list[TextRun]:
    """Cuts the runs at the edges of links, and gives those within a link its address."""
    for target, box in areas[:MAX_PLACED_LINKS]:
        turned = [rotated(box, turns) for turns in range(4)]
        for index in reversed([
            index
            for index, run in enumerate(runs)
            if turned[run.turns][1] < (run.top + run.bottom) / 2 < turned[run.turns][3] and not run.url
        ]):  # fmt: skip
            left, _, right, _ = turned[runs[index].turns]
            runs[index : index + 1] = _linked(runs[index], left, right, target)
    return runs


def _linked(run: TextRun, left: float, right: float, target: str) -> list[TextRun]:
    if run.right <= left or right <= run.left:
        return [run]
    if not run.starts:
        run.url = target if min(right, run.right) - max(left, run.left) > run.width / 2 else None
        return [run]
    middles = [(start + end) / 2 for start, end in zip(run.starts, [*run.starts[1:], run.right], strict=True)]
    start, end = bisect_left(middles, left), bisect_left(middles, right)
    if not run.text[start:end].strip():
        return [run]
    parts = run.cut([start, end])
    parts[bool(run.text[:start].strip())].url = target
    # A space that was cut out may be too narrow to be found again.
    for part, cut in ((parts[0], start), (parts[-2] if len(parts) > 1 else parts[0], end)):
        if 0 < cut < len(run.text) and " " in run.text[cut - 1 : cut + 1] and part is not parts[-1]:
            part.right = min(part.right, parts[parts.index(part) + 1].left - run.height / 5)
    return parts


def _target(document: pdfium.PdfDocument, link: Any) -> str | None:
    """The URL or file that the link opens. None for a jump within the document."""
    action = pdfium_c.FPDFLink_GetAction(link)
    action_type = pdfium_c.FPDFAction_GetType(action)
    if action_type == pdfium_c.PDFACTION_URI:
        return narrow_string(pdfium_c.FPDFAction_GetURIPath, document, action)
    if action_type in FILE_ACTIONS:
        return narrow_string(pdfium_c.FPDFAction_GetFilePath, action)
    return None


def _boxes(link: Any) -> Iterator[Box]:
    """A link that runs over the end of a line may have a box for each line."""
    quad, whole = pdfium_c.FS_QUADPOINTSF(), pdfium_c.FS_RECTF()
    count = pdfium_c.FPDFLink_CountQuadPoints(link)
    for index in range(count if count > 1 else 0):
        pdfium_c.FPDFLink_GetQuadPoints(link, index, quad)
        yield around((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4))
    if count <= 1:
        pdfium_c.FPDFLink_GetAnnotRect(link, whole)
        yield around((whole.left, whole.right), (whole.bottom, whole.top))
