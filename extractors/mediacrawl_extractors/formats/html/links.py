"""Finds what a page links to and what it embeds."""

import re
from contextlib import suppress

from ada_url import join_url, normalize_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import LinkRole

# For each element that embeds something: the attribute that names it, and its role.
EMBEDS: dict[str, tuple[str, LinkRole]] = {
    "img": ("src", "image"),
    "audio": ("src", "audio"),
    "video": ("src", "video"),
    "track": ("src", "track"),
    "iframe": ("src", "frame"),
    "frame": ("src", "frame"),
    "embed": ("src", "embed"),
    "object": ("data", "embed"),
}
POINTERS = ", ".join(["a[href]", "area[href]", "link[href]", "meta[http-equiv]", "source[src]", *EMBEDS])
FEED_TYPES = ("application/rss+xml", "application/atom+xml")
REFRESH = re.compile(r"""\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE)


def read_links(page: LexborHTMLParser, draft: Draft) -> None:
    if base := page.css_first("base[href]"):
        _set_base(_attribute(base, "href"), draft)
    for node in page.css(POINTERS):
        match node.tag:
            case "a" | "area":
                role: LinkRole = "download" if "download" in node.attributes else "link"
                draft.link(_attribute(node, "href"), _anchor_text(node), role)
            case "link":
                _read_relation(node, draft)
            case "meta":
                _read_refresh(node, draft)
            case _:
                _read_embed(node, draft)


def _set_base(href: str, draft: Draft) -> None:
    with suppress(ValueError):
        base = join_url(draft.base_url, href) if draft.base_url else normalize_url(href)
        if base.startswith(("http:", "https:")):
            draft.base_url = base


def _read_embed(node: LexborNode, draft: Draft) -> None:
    # A <source> is one of the files on offer for the player around it.
    holder = node.parent if node.tag == "source" and node.parent else node
    if holder.tag in EMBEDS:
        attribute, role = EMBEDS[holder.tag]
        draft.link(_attribute(node, attribute), _label(holder), role)
    if node.tag == "video":
        draft.link(_attribute(node, "poster"), _label(node), "image")


def _read_relation(node: LexborNode, draft: Draft) -> None:
    relations = _attribute(node, "rel").lower().split()
    if "canonical" in relations:
        draft.link(_attribute(node, "href"), role="canonical")
    elif "alternate" in relations and _attribute(node, "type").lower() in FEED_TYPES:
        draft.link(_attribute(node, "href"), _label(node), "feed")


def _read_refresh(node: LexborNode, draft: Draft) -> None:
    if _attribute(node, "http-equiv").lower() == "refresh" and (found := REFRESH.match(_attribute(node, "content"))):
        draft.link(found[1] or found[2] or found[3] or "", role="refresh")


def _anchor_text(node: LexborNode) -> str:
    if text := node.text().strip():
        return text
    image = node.css_first("img[alt]")
    return (_label(image) if image else "") or _label(node)


def _label(node: LexborNode) -> str:
    attributes = node.attributes
    return next(filter(None, map(attributes.get, ("alt", "aria-label", "title", "label"))), "")


def _attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip()
