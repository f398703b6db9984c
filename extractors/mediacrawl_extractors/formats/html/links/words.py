"""The words of a link, a caption or a description."""

import html
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.text.normalize import clean_line, clean_text

BLOCKS = frozenset({
    "p", "div", "br", "li", "dt", "dd", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre",
    "section", "header", "footer", "figcaption", "address",
})  # fmt: skip
# Side by side, these are the parts of a card or a caption. Others, such as <b> and <sub>, may split one word.
PARTS = BLOCKS | {"span", "time", "small", "cite", "a", "label"}
UNSEEN = ("style", "script")
# Elements that lie in one another are each walked, so a long one is parted wherever a tag stands.
LONGEST_PARTED = 1500
TOUCHING = re.compile(r"\0(?<=\S\0)\S")
MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(?:br|p|img|hr|li)\b[^<>]*+>", re.IGNORECASE)
BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(BLOCKS)})\b[^<>]*+>", re.IGNORECASE)


def shown_text(node: LexborNode) -> str:
    """With a space between its parts."""
    text = node.text(separator="\0")
    # Only a walk can leave out a style or a script, and they are rare.
    may_hold_code = "{" in text or "<" in text or ";" in text
    if not may_hold_code and ("\0" not in text or not TOUCHING.search(text)):
        return text.replace("\0", "").strip()
    if len(text) > LONGEST_PARTED and not (may_hold_code and node.css_first(", ".join(UNSEEN))):
        return text.replace("\0", " ").strip()
    pieces = []
    for inner in node.traverse(include_text=True):
        tag, before = inner.tag, inner.prev
        follows = before.tag if before else None
        if tag in BLOCKS or follows in BLOCKS or (follows and follows != "-text" and _are_parts(before, inner)):
            pieces.append(" ")
        if tag == "-text" and inner.parent and inner.parent.tag not in UNSEEN:
            pieces.append(inner.text_content or "")
    return "".join(pieces).strip()


def paragraphs_of(text: str) -> str | None:
    """Plain text from text that may be HTML."""
    if not MARKUP.search(text):
        return clean_text(html.unescape(text)).strip() or None
    fragment = LexborHTMLParser(BLOCK_TAG.sub("\u2029\\g<0>", text))
    fragment.strip_tags(list(UNSEEN))
    return "\n\n".join(filter(None, map(clean_line, fragment.text().split("\u2029")))) or None


def _are_parts(first: LexborNode | None, second: LexborNode) -> bool:
    """A word that is set letter by letter, or with an initial, is still one word."""
    if first is None or (first.tag not in PARTS and second.tag not in PARTS) or second.tag == "-text":
        return False
    inner = first.child
    return not (inner and inner.tag == "-text" and inner.next is None and len(inner.text_content or "") == 1)
