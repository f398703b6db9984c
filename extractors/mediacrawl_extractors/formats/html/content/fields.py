"""Fills a record's `fields` from named CSS selectors."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.dom.tags import BLOCKS
from mediacrawl_extractors.text.normalize import clean_line

# Scrapy's endings, after each selector of a list.
ENDING = re.compile(r"""::(?:text|attr\(\s*["']?([^\s"'()]+)["']?\s*\))\s*(?=,|$)""")
CODE = frozenset({"script", "style"})
SPACED = BLOCKS | {"br", "option"}
# Matches that lie inside one another repeat their content, so it can far outgrow the page.
MOST_NODES, MOST_CHARACTERS = 2_000_000, 50_000_000


def is_css(selector: str) -> bool:
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, ValueError):
        return False
    return True


def split_selector(selector: str) -> tuple[str, str | None]:
    """The plain CSS, and the attribute that is wanted in place of the text."""
    attributes = {found[1] for found in ENDING.finditer(selector)}
    if len(attributes) > 1:
        raise ValueError("it mixes different endings; give each a field of its own")
    css = ENDING.sub("", selector)
    if not is_css(css):
        raise ValueError("it is not a CSS selector")
    attribute = attributes.pop() if attributes else None
    return css, attribute and attribute.lower()


def read_fields(page: LexborHTMLParser, selectors: Mapping[str, str], draft: Draft) -> None:
    for name, selector in selectors.items():
        css, attribute = split_selector(selector)
        # An element that matches two selectors of a list is found twice.
        matches = {node.mem_id: node for node in page.css(css)}.values()
        values = draft.record.fields[name] = []
        nodes = characters = 0
        for match in matches:
            pieces = list(_attribute(match, attribute) if attribute else _text(match))
            nodes, characters = nodes + len(pieces), characters + sum(map(len, pieces))
            if nodes > MOST_NODES or characters > MOST_CHARACTERS:
                draft.missing("too_large", f"the field {name!r} matches too much, and was cut off")
                break
            if value := clean_line("".join(pieces)):
                values.append(value)


def _attribute(element: LexborNode, wanted: str) -> Iterator[str]:
    return (value or "" for name, value in element.attributes.items() if name.lower() == wanted)


def _text(element: LexborNode) -> Iterator[str]:
    """At least one piece for each node, with a space where a block begins or ends."""
    stack = [(element.iter(include_text=True), "")]
    while stack:
        node = next(stack[-1][0], None)
        if node is None:
            yield stack.pop()[1]
        elif node.tag == "-text":
            yield node.text_content or ""
        elif node.tag in CODE:
            yield ""
        else:
            gap = " " if node.tag in SPACED else ""
            stack.append((node.iter(include_text=True), gap))
            yield gap
