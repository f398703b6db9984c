"""Turns a page's bytes into a tree, in time that grows no faster than the page."""

import html
import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

# An HTML parser takes XHTML's <title/> or <script/> for a start tag, which then swallows the page.
SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)(\s[^<>]*)?/>")
# So would a frame that is left open in a <noscript>, which our parser reads and a browser that runs scripts skips.
LEFT_OPEN = re.compile(r"<(script|title|style|textarea|iframe)(\s[^<>]*)?(?:/>(?![^<]*+</\1)|>(?=\s*+</noscript>))")
# An HTML parser takes CDATA for a comment that ends at the first ">". In scripts and sheets it does no harm.
CDATA = re.compile(
    r"<(script|style)\b[^<>]*+(?<!/)>.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL
)
XHTML = re.compile(r"\s*<\?xml")
OPENING, CLOSING = re.compile(r"<html\b", re.IGNORECASE), re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
TAG = re.compile(r"<(?:(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][\w:-]*+))", re.IGNORECASE | re.DOTALL)
# These need no end tag, or nest without cost.
NEVER_DEEP = frozenset({
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr", "p",
    "li", "dt", "dd", "option", "optgroup", "table", "tr", "td", "th", "tbody", "thead", "tfoot", "colgroup", "caption",
})  # fmt: skip
# The parser searches all open elements at each tag. With fewer tags than this, that is quick at any depth.
MANY_TAGS = 15_000
MAX_DEPTH = 512


def decode_page(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    return encoding_and_markup(data, content_type, url)[1]


def encoding_and_markup(data: bytes, content_type: str | None, url: str | None) -> tuple[str, str]:
    """As a browser decides, except that a page saved again as UTF-8 may still declare its old encoding."""
    if not data.isascii():
        try:
            return "utf-8", data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    return html_to_unicode(content_type, data, url=url)


def parse(markup: str, is_xhtml: bool = False) -> LexborHTMLParser:
    if is_xhtml or XHTML.match(markup):
        if "<![CDATA[" in markup:
            markup = CDATA.sub(lambda found: found[0] if found[2] is None else html.escape(found[2]), markup)
        markup = SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    markup = LEFT_OPEN.sub(r"<\1\2></\1>", markup)
    if len(markup) > 3 * MANY_TAGS and markup.count("<") > MANY_TAGS:
        markup = _flattened(markup)
    # With events, each <option> costs as much as all before it.
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def is_unclosed(markup: str) -> bool:
    """Whether it opens as a whole document, and never ends as one."""
    return bool(OPENING.search(markup)) and not CLOSING.search(markup)


def _flattened(markup: str) -> str:
    """Elements of one name that nest past the limit become siblings, as they do in a browser."""
    depths: Counter[str] = Counter()
    pieces, at = [], 0
    for tag in TAG.finditer(markup):
        if not tag[3] or (name := tag[3].lower()) in NEVER_DEEP:
            continue
        if tag[2]:
            depths[name] = max(depths[name] - 1, 0)
        elif depths[name] < MAX_DEPTH:
            depths[name] += 1
        else:
            pieces += [markup[at : tag.start()], f"</{name}>"]
            at = tag.start()
    return "".join(pieces) + markup[at:]
