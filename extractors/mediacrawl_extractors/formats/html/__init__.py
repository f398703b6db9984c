"""Web pages, and HTML inside other formats."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    # Mail and books use this package too, and need not wait for numpy to load.
    from mediacrawl_extractors.formats.html import page

    page.read(source, draft)
