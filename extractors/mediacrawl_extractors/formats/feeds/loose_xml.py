"""Parses XML that templates wrote, such as feeds and sitemaps, mending the faults that they commonly have."""

import re
from html.entities import html5

from lxml import etree

from mediacrawl_extractors.detect.textual import WARNINGS_BEFORE_LISTING
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element

DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
SLIP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<(?=[\s\d=])|&(?!(?:amp|lt|gt|quot|apos|#\d++|#x[0-9a-fA-F]++);)(?P<entity>\w++;)?"
    r"|(?P<void><(?:(?:br|hr)\s*+|img\s++src=[^<>]*+))(?<!/)>(?!\s*+</(?:br|hr|img)>)",
    re.DOTALL,
)


def parse_loosely(text: str, draft: Draft) -> Element:
    """The root element. What cannot be mended is read as far as it goes, and makes the record `partial`."""
    if "<!ENTITY" in text:
        draft.missing("entities", "it declares XML entities, which are never resolved")
    text = WARNINGS_BEFORE_LISTING.sub("", text, count=1)
    # The declaration names the encoding that the text no longer has.
    text = DECLARATION.sub("", FORBIDDEN.sub("", text), count=1).lstrip("\ufeff \t\r\n")
    data = SLIP.sub(_mend, text).encode()
    try:
        return safe_xml.parse(data)
    except Corrupt as error:
        root = etree.fromstring(data, etree.XMLParser(recover=True, **safe_xml.SETTINGS)) if data else None
        if root is None:
            raise
        draft.missing(error.code, str(error))
        return root


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def _mend(slip: re.Match[str]) -> str:
    if slip["void"]:
        return SLIP.sub(_mend, slip["void"]) + "/>"
    if slip[0].startswith("<"):
        return "&lt;" if slip[0] == "<" else slip[0]
    if characters := html5.get(slip["entity"] or ""):
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&amp;" + slip[0][1:]
