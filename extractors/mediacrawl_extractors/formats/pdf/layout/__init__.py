"""Layout analysis: pages go in as plain data, and labelled regions come out.

    layouts = [segment(page) for page in pages]
    label(layouts, bookmarks)

There are two steps so that a long document's text runs need not all be in memory. `segment` decides what one page can
tell: reading order, paragraphs, tables and figures. `label` decides what takes the whole document, such as which
paragraphs are headings or running heads. Code outside this package uses only the names below.
"""

from mediacrawl_extractors.formats.pdf.layout.labels import label
from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region, TableRegion
from mediacrawl_extractors.formats.pdf.layout.segmentation import segment
from mediacrawl_extractors.formats.pdf.layout.title import title_of

__all__ = ["Figure", "PageLayout", "Paragraph", "Region", "TableRegion", "label", "segment", "title_of"]
