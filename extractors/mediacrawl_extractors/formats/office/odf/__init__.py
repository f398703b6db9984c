"""OpenDocument text, spreadsheets, presentations and drawings."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.odf.names import DRAW, OFFICE, PRESENTATION, STYLE, TEXT
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.odf.sheets import Workbook
from mediacrawl_extractors.formats.office.odf.story import Story
from mediacrawl_extractors.formats.office.word import write_margin, write_sections
from mediacrawl_extractors.model import Document, SegmentKind
from mediacrawl_extractors.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

THUMBNAIL = "Thumbnails/thumbnail.png"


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
            write = _write_text if body.tag == OFFICE + "text" else _write_pages
            write(body, Story(package, root), draft)
        if THUMBNAIL in package:
            with package.surviving_damage():
                draft.attach("thumbnail", package.read(THUMBNAIL), "image/png")


def _write_text(body: Element, story: Story, draft: Draft) -> None:
    """The body in sections, each from a heading to the next. Then notes, comments, headers and footers."""
    pages = draft.record.raw["meta"].get("page-count", "")
    draft.record.document = Document(pages=int(pages) or None if pages.isdecimal() else None)
    write_sections(story.blocks(body), draft)
    margins = {kind: _margin_texts(story, kind) for kind in ("Header", "Footer")}
    for kind, texts in (story.asides | margins).items():
        write_margin(kind, texts, draft)


def _margin_texts(story: Story, kind: str) -> list[str]:
    return [
        story.text(margin)
        for master in story.package.master_pages.values()
        for margin in master
        if local_name(margin).startswith(kind.lower()) and margin.get(STYLE + "display") != "false"
    ]


def _write_pages(body: Element, story: Story, draft: Draft) -> None:
    pages = body.findall(DRAW + "page")
    draft.record.document = Document(pages=len(pages))
    kind: SegmentKind = "slide" if body.tag == OFFICE + "presentation" else "page"
    for number, page in enumerate(pages, 1):
        titles = [shape for shape in page if shape.get(PRESENTATION + "class") == "title"]
        others = [shape for shape in page if shape.get(PRESENTATION + "class") != "title"]
        title = story.text(*titles)
        texts = [title, *map(story.text, others), *story.asides["Comments"]]
        story.asides["Comments"].clear()
        draft.write("\n".join(filter(None, texts)), kind, number=number, name=title)
    draft.write("\n".join(dict.fromkeys(filter(None, _background_texts(body, pages, story)))))


def _background_texts(body: Element, pages: list[Element], story: Story) -> list[str]:
    """What many pages show: headers, footers, and the shapes on their masters other than prompts."""
    texts = [each.text or "" for each in body.iterchildren(PRESENTATION + "header-decl", PRESENTATION + "footer-decl")]
    for name in dict.fromkeys(page.get(DRAW + "master-page-name") for page in pages):
        for shape in story.package.master_pages.get(name, ()):
            is_shown = shape.get(PRESENTATION + "class") in (None, "header", "footer")
            if is_shown and shape.tag != PRESENTATION + "notes" and shape.find(f".//{TEXT}page-number") is None:
                texts.append(story.text(shape))
    return texts
