"""The slides of a presentation and the pages of a drawing."""

import re
from collections.abc import Iterator, Sequence

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.odf.names import DRAW, FO, OFFICE, PRESENTATION, STYLE, SVG, TEXT
from mediacrawl_extractors.formats.office.odf.story import Story
from mediacrawl_extractors.formats.office.pictures import POINTS, figure
from mediacrawl_extractors.formats.office.reading_order import Box, Placed
from mediacrawl_extractors.formats.office.slides import Slide, is_off_slide
from mediacrawl_extractors.formats.office.tables import words_of
from mediacrawl_extractors.formats.office.word import margin_parts
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model import Document

LENGTH = re.compile(rf"(-?\d{{1,9}}(?:\.\d+)?)({'|'.join(POINTS)})")
MARGINS = ("header", "footer", "date-time")
MOVEMENTS = ("{*}animateMotion", "{*}animateTransform", "{*}animate", PRESENTATION + "animations")


def write_pages(body: Element, story: Story, draft: Draft) -> None:
    pages = body.findall(DRAW + "page")
    draft.record.document = Document(pages=len(pages))
    for number, page in enumerate(pages, 1):
        slide = Slide(is_hidden=page.get(DRAW + "style-name") in story.styles.hiding)
        # A drawing is often larger than its page, and is seen whole.
        is_still = body.tag == OFFICE + "presentation" and all(False for _ in page.iter(*MOVEMENTS))
        size = _page_size(page, story) if is_still else (0, 0)
        for shape in _shapes(page):
            role = shape.get(PRESENTATION + "class")
            parts: list[Part]
            parts = story.parts(shape) if shape.tag != DRAW + "g" else [figure(shape.findtext(SVG + "desc", ""))]
            if not role and _is_off_slide(shape, size, story):
                draft.hide(words_of(parts))
            elif role == "title":
                slide.titles += parts
            elif role in MARGINS:
                slide.margins += parts
            elif shape.tag == PRESENTATION + "notes":
                slide.notes += parts
            else:
                slide.shapes.append(Placed(_box(shape), parts))
        slide.notes += (part for comment in story.asides["Comments"] for part in comment)
        story.asides["Comments"].clear()
        slide.write(draft, number, "slide" if body.tag == OFFICE + "presentation" else "page")
    draft.add(*margin_parts("Footer", _backgrounds(body, pages, story)))


def _page_size(page: Element, story: Story) -> Sequence[float]:
    name = story.package.master_pages.get(page.get(DRAW + "master-page-name"), {}).get(STYLE + "page-layout-name")
    for each in (each for root in story.package.styles for each in root.iter(STYLE + "page-layout-properties")):
        size = _points(f"{each.get(FO + 'page-width')} {each.get(FO + 'page-height')}")
        if each.getparent().get(STYLE + "name") == name and len(size) == 2:
            return size
    return 0, 0


def _is_off_slide(shape: Element, size: Sequence[float], story: Story) -> bool:
    if shape.getparent().tag != DRAW + "page" or shape.get(DRAW + "transform") or not (box := _box(shape)):
        return False
    if shape.tag != DRAW + "custom-shape" and shape.find(DRAW + "text-box") is None:
        return False
    wrap, anchor = (
        story.styles.graphic_setting(shape.get(DRAW + "style-name"), name)
        for name in (FO + "wrap-option", DRAW + "textarea-vertical-align")
    )
    return is_off_slide(box, size, wrap != "no-wrap", anchor in (None, "top"))


def _shapes(parent: Element) -> Iterator[Element]:
    """Each shape, out of its groups, and each group that has alt text."""
    for shape in parent:
        if shape.tag != DRAW + "g" or shape.find(SVG + "desc") is not None:
            yield shape
        if shape.tag == DRAW + "g":
            yield from _shapes(shape)


def _box(shape: Element) -> Box | None:
    """A link or a group lies where its first shape does."""
    for each in shape.iter(DRAW + "*"):
        # A shape that is turned has its corner in its transform.
        corner = f"{each.get(SVG + 'x')} {each.get(SVG + 'y')} {each.get(DRAW + 'transform')}"
        match _points(corner)[:2], _points(f"{each.get(SVG + 'width')} {each.get(SVG + 'height')}"):
            case [left, top], [width, height]:
                return Box(left, top, left + width, top + height)
        if len(ends := _points(" ".join(each.get(SVG + name, "") for name in ("x1", "y1", "x2", "y2")))) == 4:
            return Box(*ends)
    return None


def _points(lengths: str) -> list[float]:
    return [float(number) * POINTS[unit] for number, unit in LENGTH.findall(lengths[:1000])]


def _backgrounds(body: Element, pages: list[Element], story: Story) -> Iterator[list[Part]]:
    """What many pages show: headers, footers, and the shapes on their masters other than prompts."""
    for each in body.iterchildren(PRESENTATION + "header-decl", PRESENTATION + "footer-decl"):
        yield [Block("running", each.text or "")]
    for name in dict.fromkeys(page.get(DRAW + "master-page-name") for page in pages):
        for shape in story.package.master_pages.get(name, ()):
            is_shown = shape.get(PRESENTATION + "class") in (None, "header", "footer")
            if is_shown and shape.tag != PRESENTATION + "notes" and shape.find(f".//{TEXT}page-number") is None:
                yield story.parts(shape)
