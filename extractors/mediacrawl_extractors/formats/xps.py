"""XPS and OpenXPS: pages of placed letters, which are read in the order in which they are drawn."""

import io
import math
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.image import scans
from mediacrawl_extractors.formats.image.previews import attach_preview
from mediacrawl_extractors.formats.office.ooxml import Package, open_package
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

Matrix = tuple[float, ...]

IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
NUMBER = re.compile(r"[-+]?(?:\d{1,15}\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?")
# In ems: a letter whose width only its font knows, a gap that parts words or cells, and a step that parts paragraphs.
USUAL_WIDTH, WORD_GAP, CELL_GAP, PARAGRAPH_STEP = 0.5, 0.15, 2, 1.45


class GlyphRun(NamedTuple):
    text: str
    # Along the direction of writing.
    start: float
    end: float
    baseline: float
    size: float


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        sequences = package.related("", "fixedrepresentation")
        documents = [part for sequence in sequences for part in _listed(package, sequence, "DocumentReference")]
        if not (pages := [part for document in documents for part in _listed(package, document, "PageContent")]):
            raise Corrupt("it names no pages")
        draft.record.document = Document(len(pages))
        for number, part in enumerate(pages, 1):
            draft.allow()
            with package.surviving_damage(), draft.segment("page", number=number):
                _read_page(package, part, draft)
        for part in package.related("", "thumbnail")[:1]:
            if part in package:
                attach_preview(io.BytesIO(package.read(part)), draft)


def _listed(package: Package, part: str, name: str) -> list[str]:
    return [_resolved(part, each.get("Source", "")) for each in package.tree(part).iter("{*}" + name)]


def _resolved(part: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), reference))


def _read_page(package: Package, part: str, draft: Draft) -> None:
    page = package.tree(part)
    draft.add(*(Block("paragraph", text) for text in _paragraphs(list(_runs(page, IDENTITY, draft)))))
    for element in page.iter("{*}Path", "{*}Canvas", "{*}Glyphs"):
        if target := element.get("FixedPage.NavigateUri"):
            draft.link(target)
    for name in dict.fromkeys(brush.get("ImageSource", "") for brush in page.iter("{*}ImageBrush")):
        if (picture := _resolved(part, name)) in package:
            draft.add(*scans.read_if_scan(io.BytesIO(package.read(picture)), draft))


def _runs(element: Element, outer: Matrix, draft: Draft) -> Iterator[GlyphRun]:
    nested = element.find(f"{{*}}{local_name(element)}.RenderTransform/{{*}}MatrixTransform")
    own = _numbers(element.get("RenderTransform", "") if nested is None else nested.get("Matrix", ""))
    matrix = _product(own, outer) if len(own) == len(IDENTITY) else outer
    if local_name(element) != "Glyphs":
        for child in element.iterchildren("{*}*"):
            yield from _runs(child, matrix, draft)
    elif text := element.get("UnicodeString", "").removeprefix("{}"):
        yield _placed(text, element, matrix)
    elif element.get("Indices"):
        draft.missing("unsupported", "some of its text is stored only as the shapes of a font")


def _placed(text: str, glyphs: Element, matrix: Matrix) -> GlyphRun:
    x, y, size, level = (
        sum(_numbers(glyphs.get(name, ""))[:1]) for name in ("OriginX", "OriginY", "FontRenderingEmSize", "BidiLevel")
    )
    # Each glyph has "index,advance,…", any of which may be left out.
    advances = [sum(_numbers(f"{each},".split(",")[1])[:1]) / 100 for each in glyphs.get("Indices", "").split(";")]
    ems = sum(advance or USUAL_WIDTH for advance in advances) + max(len(text) - len(advances), 0) * USUAL_WIDTH
    a, b, *_, x, y = _product((1, 0, 0, 1, x, y), matrix)
    scale = math.hypot(a, b) or 1
    start = (a * x + b * y) / scale * (-1 if level % 2 else 1)
    return GlyphRun(text, start, start + ems * size * scale, (a * y - b * x) / scale, size * scale)


def _paragraphs(runs: list[GlyphRun]) -> Iterator[str]:
    pieces: list[str] = []
    for last, run in zip([None, *runs], runs, strict=False):
        if last:
            size, step, gap = max(last.size, run.size), run.baseline - last.baseline, run.start - last.end
            if abs(step) > size / 2 and not 0 < step <= min(last.size, run.size) * PARAGRAPH_STEP:
                yield _joined(pieces)
                pieces = []
            elif abs(step) > size / 2:
                pieces.append("\n")
            elif gap > size * WORD_GAP or run.start < last.start - size:
                pieces.append("\t" if gap > size * CELL_GAP else " ")
        pieces.append(run.text)
    yield _joined(pieces)


def _joined(pieces: list[str]) -> str:
    lines = ("\t".join(" ".join(cell.split()) for cell in line.split("\t")) for line in "".join(pieces).split("\n"))
    return "\n".join(filter(None, map(str.strip, lines)))


def _numbers(text: str) -> Matrix:
    return () if text.startswith("{") else tuple(map(float, NUMBER.findall(text)))


def _product(inner: Matrix, outer: Matrix) -> Matrix:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = inner, outer
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m
