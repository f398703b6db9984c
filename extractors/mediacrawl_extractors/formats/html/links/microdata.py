"""Reads what microdata and RDFa say of media, in the shape that JSON-LD has."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.dom.pictures import picture_of
from mediacrawl_extractors.formats.html.links.candidate import is_file
from mediacrawl_extractors.formats.html.links.words import paragraphs_of, shown_text
from mediacrawl_extractors.formats.html.metadata.json_ld import Thing

MEDIA_TYPE = re.compile("Object|Photograph|Episode|Artwork|Recording|Download")
ADDRESSES = frozenset({"contentUrl", "contentURL", "url", "embedUrl", "thumbnailUrl", "thumbnail", "image", "audio"})
WORDS = frozenset({
    "name", "headline", "description", "caption", "creator", "author", "byArtist", "creditText", "keywords", "license",
    "copyrightNotice", "dateCreated", "datePublished", "uploadDate", "transcript",
})  # fmt: skip
RDFA_PROPERTIES = {"title": "name", "attributionName": "creator", "creator": "creator", "description": "description"}
# How far above a property its item is looked for, and how many properties may lie in one another.
MAX_DEPTH, MOST_NESTED = 32, 4


def read_items(page: LexborHTMLParser, elements: list[Tagged]) -> list[Thing]:
    has_media = any(
        MEDIA_TYPE.search(attributes.get("itemtype") or "") or attributes.get("itemprop") == "contentUrl"
        for _, _, attributes in elements
    )
    return (_microdata(elements) if has_media else []) + _rdfa(page, elements)


def _microdata(elements: list[Tagged]) -> list[Thing]:
    scopes = [node for node, _, attributes in elements if "itemscope" in attributes]
    things: dict[int, Thing] = {node.mem_id: {"@type": node.attributes.get("itemtype") or ""} for node in scopes}
    tops = dict(things)
    worded: set[int] = set()
    for node, _, attributes in elements:
        if not (names := attributes.get("itemprop")):
            continue
        holders = _holders(node, things)
        if not holders or holders[-1] not in things:
            continue
        thing = things[holders[-1]]
        for name in names.split():
            value: Thing | str | None = None
            if node.mem_id in things:
                # Under a second name it would be walked twice, and so would all that it holds.
                value = tops.pop(node.mem_id, None)
            elif name in ADDRESSES:
                value = _address(node)
            elif name in WORDS and len(worded.intersection(holders)) < MOST_NESTED:
                value = _value(node, name)
                worded.add(node.mem_id)
            if value:
                thing.setdefault(name, []).append(value)
    for node in scopes:
        thing = things[node.mem_id]
        # An item that names no file is about the one that it shows.
        if "ImageObject" in thing["@type"] and ADDRESSES.isdisjoint(thing) and (image := node.css_first("img")):
            thing["contentUrl"] = _address(image)
    return list(tops.values())


def _holders(node: LexborNode, things: dict[int, Thing]) -> list[int]:
    """Up to its item."""
    holders: list[int] = []
    holder = node.parent
    while holder and len(holders) < MAX_DEPTH and not (holders and holders[-1] in things):
        holders.append(holder.mem_id)
        holder = holder.parent
    return holders


def _address(node: LexborNode) -> str | None:
    attributes = node.attributes
    if node.tag == "img":
        return attributes.get("content") or picture_of(node, attributes)
    return next(filter(None, map(attributes.get, ("content", "href", "src", "data"))), None)


def _value(node: LexborNode, name: str) -> str | None:
    attributes = node.attributes
    if (
        stated := attributes.get("content")
        or attributes.get("datetime")
        or (name == "license" and attributes.get("href"))
    ):
        return stated
    return paragraphs_of(node.html or "") if name == "transcript" else shown_text(node)


def _rdfa(page: LexborHTMLParser, elements: list[Tagged]) -> list[Thing]:
    """Creative Commons' way to mark one file on a page: `<div about="a.jpg"><a rel="license" …>`."""
    things: dict[int, Thing] = {
        node.mem_id: {"contentUrl": about}
        for node, _, attributes in elements
        if (about := attributes.get("about")) and is_file(about)
    }
    for node in page.css('[rel~="license"], [property]') if things else ():
        attributes = node.attributes
        owner = node.mem_id if node.mem_id in things else next(reversed(_holders(node, things)), 0)
        is_licence = "license" in (attributes.get("rel") or "").split()
        name = "license" if is_licence else RDFA_PROPERTIES.get((attributes.get("property") or "").rpartition(":")[2])
        if owner in things and name and name not in things[owner]:
            things[owner][name] = _value(node, name)
    return list(things.values())
