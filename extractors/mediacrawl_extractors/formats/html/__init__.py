"""Web pages."""

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.layout import lay_out
from mediacrawl_extractors.formats.html.links import read_links
from mediacrawl_extractors.formats.html.main_text import main_blocks
from mediacrawl_extractors.formats.html.metadata import read_metadata
from mediacrawl_extractors.formats.html.shell import is_shell
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    # A rendered page still carries the <meta charset> of the bytes that it came from.
    content_type = "text/html; charset=utf-8" if source.rendered else source.declared_type
    _, markup = html_to_unicode(content_type, source.read())
    page = LexborHTMLParser(markup)
    read_metadata(page, draft.record)
    read_links(page, draft)
    layout = lay_out(page)
    for block in main_blocks(layout):
        draft.write(block.text)
    if not source.rendered and is_shell(page, layout):
        draft.missing("needs_rendering", "its content is built by script, and it was not rendered")
