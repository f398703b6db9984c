"""Flattens a page into the blocks of text that a reader sees, and notes which elements hold which blocks."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

UNSEEN = frozenset({
    "script", "style", "template", "title", "svg", "canvas", "iframe", "object", "audio", "video",
    "select", "datalist", "textarea", "noframes", "noembed", "rt", "rp",
})  # fmt: skip
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CONTAINERS = frozenset({"body", "main", "article", "section", "div", "form", "center", "table"})
BLOCKS = HEADINGS | CONTAINERS | {
    "p", "pre", "blockquote", "address", "hr", "ul", "ol", "li", "dl", "dt", "dd", "tr", "caption", "figure",
    "figcaption", "details", "summary", "fieldset", "legend", "header", "footer", "nav", "aside", "dialog", "noscript",
}  # fmt: skip
FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "dialog", "button", "noscript"})
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
# Words that authors commonly use in a class or id for what surrounds the content.
FURNITURE_NAME = re.compile(
    r"(?<![a-z])(nav|navbar|menu|sidebar|footer|breadcrumbs?|comments?|related|share|social|cookies?|newsletter"
    r"|ads?|advert\w*|promo)(?![a-z])"
)
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
SPACES = re.compile(r"\s+")
SPACES_AT_BREAK = re.compile(r" ?([\n\t]) ?")
REPEATED_SPACES = re.compile(r"  +")


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item or table row. Sizes are in UTF-8 bytes, which evens out dense scripts."""

    text: str
    size: int
    linked_size: int
    heading: bool


@dataclass(slots=True)
class Region:
    """An element, as the run of blocks from `start` up to `end`."""

    tag: str
    start: int
    end: int = 0
    # Marked up as navigation or the like.
    furniture: bool = False
    # Only named so, which is weaker evidence.
    suspect: bool = False


@dataclass
class Layout:
    blocks: list[Block] = field(default_factory=list)
    # Inner elements come before those that hold them.
    regions: list[Region] = field(default_factory=list)


def lay_out(page: LexborHTMLParser) -> Layout:
    walker = _Walker()
    # An explicit stack, since pages nest deeper than Python recurses.
    pending: list[LexborNode | Region] = [page.body] if page.body else []
    while pending:
        step = pending.pop()
        if isinstance(step, Region):
            walker.leave(step)
        elif step.is_text_node:
            walker.add(step.text_content or "")
        elif step.is_element_node and (region := walker.enter(step)):
            pending.append(region)
            pending.extend(reversed(list(step.iter(include_text=True))))
    return walker.layout


class _Walker:
    def __init__(self) -> None:
        self.layout = Layout()
        self.pieces: list[str] = []
        self.linked_size = 0
        self.open = dict.fromkeys(("a", "pre", *HEADINGS), 0)

    def enter(self, node: LexborNode) -> Region | None:
        tag, attributes = node.tag or "", node.attributes
        if tag in UNSEEN or "hidden" in attributes or HIDING_STYLE.search(attributes.get("style") or ""):
            return None
        if tag == "a" and "href" not in attributes:
            tag = "span"
        region = Region(tag, 0, furniture=tag in FURNITURE_TAGS or attributes.get("role") in FURNITURE_ROLES)
        if tag in BLOCKS or region.furniture:
            self._end_block()
            region.suspect = bool(FURNITURE_NAME.search(f"{attributes.get('class')} {attributes.get('id')}".lower()))
        elif tag == "br":
            self.pieces.append("\n")
        if tag in self.open:
            self.open[tag] += 1
        region.start = len(self.layout.blocks)
        return region

    def leave(self, region: Region) -> None:
        if region.tag in BLOCKS or region.furniture:
            self._end_block()
            region.end = len(self.layout.blocks)
            if region.end > region.start:
                self.layout.regions.append(region)
        elif region.tag in ("td", "th") and len(self.layout.blocks) == region.start:
            self.pieces.append("\t")
        if region.tag in self.open:
            self.open[region.tag] -= 1

    def add(self, text: str) -> None:
        self.pieces.append(text if self.open["pre"] else SPACES.sub(" ", text))
        if self.open["a"]:
            self.linked_size += len(self.pieces[-1].strip().encode())

    def _end_block(self) -> None:
        text = "".join(self.pieces)
        if text.strip():
            if not self.open["pre"]:
                text = SPACES_AT_BREAK.sub(r"\1", REPEATED_SPACES.sub(" ", text)).lstrip(" ")
            heading = any(self.open[tag] for tag in HEADINGS)
            self.layout.blocks.append(Block(text, len(text.strip().encode()), self.linked_size, heading))
        self.pieces.clear()
        self.linked_size = 0
