"""The PDF reader: `reader` makes plain pages of a file, `layout` makes labelled regions of those, and each region
becomes a block.
"""

from contextlib import closing

from mediacrawl_extractors.blocks import Element, Part, Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.backend.document import PdfFile
from mediacrawl_extractors.formats.pdf.hyphens import Compounds
from mediacrawl_extractors.formats.pdf.layout import (
    Figure,
    PageLayout,
    Paragraph,
    Region,
    TableRegion,
    label,
    segment,
    title_of,
)
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.reader import PageReader
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

# Where the head of a page starts, from its foot.
HEAD = 0.75


def read(source: Source, draft: Draft) -> None:
    with source.open() as stream, closing(PdfFile(source, stream, draft.options.password)) as file:
        draft.record.document = Document(file.page_count, file.outline())
        file.read_metadata(draft)
        if not file.is_complete:
            draft.missing("corrupt", "the PDF is cut short")
        reader, compounds, layouts, furniture = PageReader(source, file, draft), Compounds(), [], []
        try:
            with closing(reader.pages()) as pages:
                for page in pages:
                    compounds.add(page)
                    layouts.append(segment(page))
                    furniture.append(_furniture(page))
        finally:
            # The pages before a failure are kept.
            label(layouts, draft.record.document.outline)
            draft.record.title = title_of(draft.record.title, layouts)
            has_content = any(layout.has_text for layout in layouts)
            for layout, regions in zip(layouts, furniture, strict=False):
                _add_furniture(layout, regions, has_content)
                _add_page(layout, file, compounds, draft)
        for target in reader.link_targets:
            draft.link(target)
        reader.report_problems(
            blank_pages=[layout.number for layout in layouts if not layout.has_text],
            scrambled_pages=[layout.number for layout in layouts if layout.has_scrambled_formula],
            pages_with_icons=[layout.number for layout in layouts if layout.has_icon_cells],
        )
        with closing(file.attachments()) as members:
            for member in members:
                draft.embed(member)


def _furniture(page: Page) -> list[Region]:
    return segment(Page(page.number, page.box, page.rotation, page.furniture)).regions if page.furniture else []


def _add_furniture(page: PageLayout, regions: list[Region], is_running: bool) -> None:
    """Heads come first, and the rest last. In a file that has nothing else, they are its content."""
    for region in regions:
        if isinstance(region, Paragraph) and is_running:
            region.kind = "running"
    heads = [region for region in regions if page.vertical_position(region)[0] > HEAD]
    page.regions = [*heads, *page.regions, *(region for region in regions if region not in heads)]


def _add_page(page: PageLayout, file: PdfFile, compounds: Compounds, draft: Draft) -> None:
    draft.allow()
    with draft.segment("page", number=page.number, name=file.page_label(page.number)):
        draft.add(*(_block_of(region, page, file, compounds) for region in page.regions))
        draft.write("\n".join(page.annotations))


def _block_of(region: Region, page: PageLayout, file: PdfFile, compounds: Compounds) -> Part:
    box = page.viewer_box(region)
    if isinstance(region, TableRegion):
        rows = compounds.mended_rows(region.rows, page.number)
        return Table(rows, header_rows=region.header_rows, box=box, continues=region.continues)
    if isinstance(region, Figure):
        picture = file.picture(page.number - 1, region.image, f"page-{page.number}-figure-{region.number}")
        if caption := region.caption:
            box = union([page.viewer_box(caption), box])
        return Element("figure", caption.content.inline() if caption else region.image.alt, box=box, picture=picture)
    content = compounds.mended(region.content.inline(), page.number)
    block = Element(region.kind, content, level=region.level, marker=region.marker, box=box)
    block.continues, block.latex = region.continues, region.latex if region.kind == "formula" else None
    return block
