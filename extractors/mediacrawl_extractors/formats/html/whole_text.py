"""All the visible text of an HTML document that is not a web page, such as a mail body or a book's chapter."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.layout import join_blocks, lay_out

ABSOLUTE_URL = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)


class WholeText(NamedTuple):
    text: str
    title: str | None
    first_heading: str | None


def whole_text(markup: str, draft: Draft, base_url: str | None = None) -> WholeText:
    """Also lists its links. Relative ones point inside the container, and are left out unless there is a base."""
    page = LexborHTMLParser(markup)
    _read_links(page, draft, base_url)
    layout = lay_out(page)
    lines = [join_blocks(layout.blocks), *(drawn.text().strip() for drawn in page.css("svg text"))]
    title = page.css_first("head > title")
    heading = next((block.text for block in layout.blocks if block.heading), None)
    return WholeText("\n".join(filter(None, lines)), title.text() if title else None, heading)


def _read_links(page: LexborHTMLParser, draft: Draft, base_url: str | None) -> None:
    outer, draft.base_url = draft.base_url, base_url
    for anchor in page.css("a[href], area[href]"):
        target = anchor.attributes["href"] or ""
        if base_url or ABSOLUTE_URL.match(target):
            draft.link(target, anchor.text())
    draft.base_url = outer
