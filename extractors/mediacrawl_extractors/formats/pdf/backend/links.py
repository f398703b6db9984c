"""A page's link annotations, and the words that each lies over."""

import ctypes
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.strings import narrow_string
from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked
from mediacrawl_extractors.formats.pdf.page.geometry import Box, around, rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun

FILE_ACTIONS = (pdfium_c.PDFACTION_REMOTEGOTO, pdfium_c.PDFACTION_LAUNCH)
# On a page with more links, the rest go without their text.
MAX_PLACED_LINKS = 500
# In points: the height of a strip, and the farthest that a page reaches.
STRIP, FARTHEST = 32, 15_000

_next_link = unchecked(pdfium_c.FPDFLink_Enumerate)


class LinkArea(NamedTuple):
    target: str
    box: Box


def count_links(page: pdfium.PdfPage) -> int:
    """Far quicker than opening each annotation to learn its type."""
    step = partial(_next_link, page.raw, ctypes.byref(ctypes.c_int(0)), ctypes.byref(pdfium_c.FPDF_LINK()))
    return sum(iter(step, 0))


def read_links(page: pdfium.PdfPage) -> list[LinkArea]:
    position, link = ctypes.c_int(0), pdfium_c.FPDF_LINK()
    areas = []
    while pdfium_c.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        if target := _target(page.pdf, link):
            areas += [LinkArea(target, box) for box in _boxes(link)]
    return areas


def with_links(runs: list[TextRun], areas: list[LinkArea]) -> list[TextRun]:
    """Cuts the runs at the edges of links, and gives those within a link its address."""
    if not areas:
        return runs
    # The areas that reach into each strip of the page, for each direction of writing.
    strips: defaultdict[tuple[int, float], list[LinkArea]] = defaultdict(list)
    for turns, (target, box) in product({run.turns for run in runs}, areas[:MAX_PLACED_LINKS]):
        area = LinkArea(target, rotated(box, turns))
        low, high = (min(max(y, -FARTHEST), FARTHEST) // STRIP for y in area.box[1::2])
        for strip in range(int(low), int(high) + 1) if low <= high else ():
            strips[turns, strip].append(area)
    linked = []
    for run in runs:
        parts, middle = [run], (run.top + run.bottom) / 2
        for target, (left, bottom, right, top) in strips.get((run.turns, middle // STRIP), ()):
            if bottom < middle < top:
                parts = [it for part in parts for it in ([part] if part.url else _linked(part, left, right, target))]
        linked += parts
    return linked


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
