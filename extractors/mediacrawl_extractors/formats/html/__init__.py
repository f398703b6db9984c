"""Web pages."""

import re

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.clues import read_clues
from mediacrawl_extractors.formats.html.fields import read_fields
from mediacrawl_extractors.formats.html.layout import Block, join_blocks, lay_out
from mediacrawl_extractors.formats.html.links import read_links
from mediacrawl_extractors.formats.html.main_text import main_blocks
from mediacrawl_extractors.formats.html.metadata import read_metadata
from mediacrawl_extractors.formats.html.shell import is_shell
from mediacrawl_extractors.source import Source

# HTML under such a name is a report that some program exported. All of it is content.
EXPORT_SUFFIXES = (".xls", ".xlsx", ".doc")
# A browser that runs scripts skips a <noscript>. Our parser reads it, and an open frame there would swallow the page.
UNCLOSED_FRAME = re.compile(r"<iframe\b[^<>]*>(?=\s*</noscript>)")


def read(source: Source, draft: Draft) -> None:
    # A rendered page still carries the <meta charset> of the bytes that it came from.
    content_type = "text/html; charset=utf-8" if source.rendered else source.declared_type
    _, markup = html_to_unicode(content_type, source.read(), url=source.url)
    page = LexborHTMLParser(UNCLOSED_FRAME.sub(r"\g<0></iframe>", markup))
    read_fields(page, source.selectors, draft)
    read_metadata(page, draft.record)
    read_links(page, draft)
    layout = lay_out(page)
    if source.suffix in EXPORT_SUFFIXES:
        _write_sections(layout.blocks, draft)
    else:
        _write_sections(main_blocks(layout, read_clues(page, draft.record.title, draft.record.description)), draft)
    if not source.rendered and is_shell(page, layout):
        draft.missing("needs_rendering", "its content is built by script, and it was not rendered")


def _write_sections(blocks: list[Block], draft: Draft) -> None:
    """A section runs from a heading to the next."""
    sections: list[list[Block]] = [[]]
    for block in blocks:
        if block.heading:
            sections.append([])
        sections[-1].append(block)
    draft.write(join_blocks(sections[0]))
    for section in sections[1:]:
        draft.write(join_blocks(section), "section", name=section[0].text)
