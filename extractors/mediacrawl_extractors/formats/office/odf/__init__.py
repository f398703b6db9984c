"""OpenDocument text, spreadsheets, presentations and drawings."""

from collections.abc import Iterator

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.inline import PLAIN
from mediacrawl_extractors.formats.office.odf.charts import format_numbers
from mediacrawl_extractors.formats.office.odf.names import DRAW, OFFICE, STYLE, TEXT
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.odf.pages import write_pages
from mediacrawl_extractors.formats.office.odf.sheets import Workbook
from mediacrawl_extractors.formats.office.odf.story import Story
from mediacrawl_extractors.formats.office.odf.styles import is_backed
from mediacrawl_extractors.formats.office.word import hide, write_body, write_margin
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

THUMBNAIL = "Thumbnails/thumbnail.png"
GROUNDS = tuple(f"{STYLE}{name}-properties" for name in ("page-layout", "section", "drawing-page"))


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        package = Package(content, draft)
        package.read_properties()
        if draft.record.kind == "spreadsheet":
            Workbook(package).read()
        else:
            root = package.tree("content.xml")
            body = root.find(f"{OFFICE}body/*")
            if body is None:
                raise Corrupt("content.xml holds no document")
            if body.tag == OFFICE + "chart":
                format_numbers(root)
            write = _write_text if body.tag in (OFFICE + "text", OFFICE + "chart") else write_pages
            write(body, Story(package, root), draft)
        if THUMBNAIL in package:
            with package.surviving_damage():
                draft.attach("thumbnail", package.read(THUMBNAIL), "image/png")


def _write_text(body: Element, story: Story, draft: Draft) -> None:
    """The body in sections, each from a heading to the next. Then notes, comments, headers and footers."""
    draft.record.document = Document(pages=story.package.pages)
    write_body(story.parts(body, font=PLAIN.backed(_has_backdrop(body, story.package))), draft)
    used = _used_pages(body, story.package)
    margins = {kind: list(_margin_stories(story, kind, used)) for kind in ("Header", "Footer")}
    for kind, stories in (story.asides | margins).items():
        write_margin(kind, stories, draft)


def _has_backdrop(body: Element, package: Package) -> bool:
    """Whether something may lie behind any text: a floating shape, or the colour of a page or a section."""
    roots = body.getroottree(), *package.styles
    if any(each.get(TEXT + "anchor-type", "as-char") != "as-char" for root in roots for each in root.iter(DRAW + "*")):
        return True
    return any(is_backed(each.getparent()) for root in roots for each in root.iter(*GROUNDS))


def _margin_stories(story: Story, kind: str, used: set[str]) -> Iterator[list[Part]]:
    for name, master in story.package.master_pages.items():
        for margin in master:
            if local_name(margin).startswith(kind.lower()) and margin.get(STYLE + "display") != "false":
                if name in used:
                    yield story.parts(margin)
                else:
                    hide(story.parts(margin), story.package.draft)


def _used_pages(body: Element, package: Package) -> set[str]:
    """The page styles that the text starts with, or that another style asks for."""
    styles = (each for root in (body.getroottree(), *package.styles) for each in root.iter(STYLE + "style"))
    following = (page.get(STYLE + "next-style-name") for page in package.master_pages.values())
    asked = (each.get(STYLE + "master-page-name") for each in styles)
    return {"Standard", *list(package.master_pages)[:1], *asked, *following}
