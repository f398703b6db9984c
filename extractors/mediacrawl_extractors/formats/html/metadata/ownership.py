"""Tells what a page says of itself from what it says of a picture, a comment or another page."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

OTHER_TYPE = re.compile(r"(?:Image|Video|Audio|Media)Object|Photograph|Comment\b|/Review")
OF_A_PICTURE = re.compile(r"caption|credit|figure|photo|thumb|gallery|attribution", re.IGNORECASE)
CREDIT = re.compile(r"\W*(?:\w+ )?(?:photo|image|picture|illustration|foto|bild|video|music|audio)", re.IGNORECASE)
ELSEWHERE = re.compile(
    r"(?<![a-z-])comment(?!ary)|related|recommend|sidebar-|teaser|testimonial|(?<![a-z])review(?!ed|er)|authori[sz]",
    re.IGNORECASE,
)
# How many levels above an element are searched: for anything, and for a picture's wrapper.
MAX_DEPTH, PICTURE_DEPTH = 40, 4


def is_of_other_item(node: LexborNode) -> bool:
    """Whether it is a property of an item of microdata such as a picture or a review."""
    return any(OTHER_TYPE.search(holder.attributes.get("itemtype") or "") for holder in _holders(node.parent))


def is_of_picture(node: LexborNode) -> bool:
    for holder in islice(_holders(node), PICTURE_DEPTH):
        attributes = holder.attributes
        if holder.tag in ("figure", "figcaption") or attributes.get("about"):
            return True
        if holder.tag not in ("article", "section") and OF_A_PICTURE.search(attributes.get("class") or ""):
            return True
    line = next(_holders(node.parent), None)
    return is_of_other_item(node) or bool(line and line.tag != "head" and CREDIT.match(line.text()))


def is_elsewhere(node: LexborNode) -> bool:
    """Whether a name or a date in it belongs to something else than the page."""
    return is_of_picture(node) or any(
        holder.tag in ("aside", "nav") or ELSEWHERE.search(f"{holder.id} {holder.attributes.get('class')}")
        for holder in _holders(node)
    )


def _holders(node: LexborNode | None) -> Iterator[LexborNode]:
    """The node and those around it, within the page's main part."""
    for _ in range(MAX_DEPTH):
        if node is None or node.tag in ("main", "body", "html"):
            return
        yield node
        node = node.parent
