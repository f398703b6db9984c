"""Finds text in the colour of its background. Wherever something else may lie behind it, it counts as shown."""

import re
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.looks import WHITE, colour_of, look_of

# These put a picture or another element behind the letters, or outline them.
LAYERING = re.compile(r"url\(|gradient|shadow|stroke|blend|transform|absolute|fixed|relative|fill-color|[:\s]-\.?\d")
DEFINITE = re.compile("[0-9a-f]{6}")
PAINTERS = "link[rel~=stylesheet i], script, meta[name=color-scheme i]"
# Sheets seldom give these a background by their tag alone.
UNPAINTED = frozenset({"span", "font", "p", "div", "b", "i", "strong", "em"})
MAX_DEPTH = 60


class Backdrops:
    def __init__(self, page: LexborHTMLParser, sheets: list[str], is_on_white: bool) -> None:
        """A page or a mail is on white unless it says otherwise. What lies behind a feed's item is not known."""
        self._page, self._sheets, self._is_on_white = page, sheets, is_on_white

    def conceal(self, node: LexborNode, colour: str) -> bool:
        if not DEFINITE.fullmatch(colour) or self._behind(node) != colour:
            return False
        # A link has a colour of its own, and any attribute may give one.
        has_others = any(it.tag not in UNPAINTED or it.attributes for it in islice(node.traverse(), 1, None))
        return not has_others and bool(node.text(strip=True))

    @cached_property
    def _may_be_painted(self) -> bool:
        paints = any(word in sheet for sheet in self._sheets for word in ("background", "color-scheme", "@import"))
        return paints or self._page.css_first(PAINTERS) is not None

    def _behind(self, node: LexborNode | None) -> str | None:
        for _ in range(MAX_DEPTH):
            if node is None:
                return WHITE if self._is_on_white and not self._may_be_painted else None
            attributes = node.attributes
            style = (attributes.get("style") or "").lower()
            if "background" in attributes or node.tag in ("button", "mark") or LAYERING.search(style):
                return None
            if stated := look_of(style).background:
                return stated
            if ("class" in attributes or "id" in attributes) and self._may_be_painted:
                return None
            if stated := attributes.get("bgcolor") or "":
                return colour_of(stated) if node.tag in ("td", "th", "tr", "table", "body") else None
            if node.tag not in UNPAINTED and self._may_be_painted:
                return None
            node = node.parent
        return None
