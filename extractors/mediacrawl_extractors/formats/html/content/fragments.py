"""All that is visible in HTML that is not a web page, such as a mail's body, a book's chapter or some Markdown."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.blocks import Element, Part, Picture, Table, plain
from mediacrawl_extractors.blocks.writer import Writer
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.content.parts import Converter
from mediacrawl_extractors.formats.html.dom.layout import lay_out
from mediacrawl_extractors.formats.html.dom.linked_sheets import FindSheet
from mediacrawl_extractors.formats.html.dom.parsing import parse

ABSOLUTE_URL = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)


class Fragment(NamedTuple):
    parts: list[Part]
    title: str | None


def html_parts(markup: str, draft: Draft | None = None) -> list[Part]:
    """The blocks of a piece of HTML. Addresses stay as they are written, for the draft to resolve."""
    return list(Converter(draft).parts(lay_out(parse(markup))))


def read_fragment(
    page: LexborHTMLParser,
    draft: Draft,
    base_url: str | None = None,
    picture: Callable[[str], Picture | None] | None = None,
    find_sheet: FindSheet | None = None,
    is_on_white: bool = False,
) -> Fragment:
    """Also lists its links. Relative ones point inside the container, and are left out unless there is a base.

    `picture` finds a picture in the container. Without a base, none on the web is listed: in mail they are trackers.
    """

    def resolved(target: str) -> str | None:
        if target.startswith("#"):
            return None if target.startswith(("#/", "#!")) else target
        if base_url:
            with suppress(ValueError):
                return join_url(base_url, target.strip())
        return target if ABSOLUTE_URL.match(target) else None

    for anchor in page.css("a[href], area[href]"):
        if target := resolved(anchor.attributes["href"] or ""):
            draft.link(target, anchor.text(separator=" " if anchor.css_first("p, div, br") else ""))
    converter = Converter(draft, resolved, picture or (resolved if base_url else lambda _: None))
    title = page.css_first("head > title")
    layout = lay_out(page, find_sheet=find_sheet, is_on_white=is_on_white)
    return Fragment(list(converter.parts(layout)), title.text() if title else None)


def text_of(parts: Iterable[Part]) -> str:
    """The text that a draft would make of them."""
    writer = Writer(lambda url, text: None)
    for part in parts:
        if isinstance(part, Table):
            writer.add_table(part)
        else:
            writer.add_element(part)
    return writer.text()


def first_heading(parts: Iterable[Part]) -> str | None:
    return next((plain(part.content) for part in parts if isinstance(part, Element) and part.kind == "heading"), None)
