"""Reads microdata and RDFa, in one walk, into the shape that JSON-LD has."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.dom.pictures import Attributes, picture_of
from mediacrawl_extractors.formats.html.links.candidate import is_file
from mediacrawl_extractors.formats.html.links.words import paragraphs_of, shown_text
from mediacrawl_extractors.formats.html.metadata.json_ld import Thing, local_name, types
from mediacrawl_extractors.model.links import MOST_SAID

MEDIA_TYPE = re.compile("Object|Photograph|Episode|Artwork|Recording|Download")
ADDRESSES = frozenset({"contentUrl", "contentURL", "url", "embedUrl", "thumbnailUrl", "thumbnail", "image", "audio"})
# On a link, these mean its words. The standards would take its address.
WORDS = frozenset({
    "name", "headline", "title", "description", "caption", "creator", "author", "byArtist", "creditText", "keywords",
    "copyrightNotice", "dateCreated", "datePublished", "uploadDate", "transcript", "attributionName", "brand", "genre",
})  # fmt: skip
CREATIVE_COMMONS = {
    "title": "name", "attributionName": "creator", "creator": "creator", "description": "description",
    "license": "license",
}  # fmt: skip
# MediaWiki marks its own markup with such types.
INTERNAL = "mw:"


class Syntax(NamedTuple):
    selector: str
    # The attributes that make an element an item, give its types, and give its id.
    scopes: tuple[str, ...]
    type: str
    ids: tuple[str, ...]


MICRODATA = Syntax(":is([itemscope], [itemprop])", ("itemscope",), "itemtype", ("itemid",))
RDFA = Syntax(
    ":is([typeof], [about], [resource], [property], [rel])", ("typeof", "about"), "typeof", ("about", "resource")
)


class Items(NamedTuple):
    # Those that are no other's property.
    tops: list[Thing]
    # Those of them that describe media.
    media: list[Thing]
    is_whole: bool = True


def read_items(page: LexborHTMLParser, marked: list[Tagged]) -> Items:
    """`marked` tells whether the page has any, so that most pages are not searched."""
    has_microdata = any("itemscope" in attributes for _, _, attributes in marked)
    has_rdfa = any(_is_item(attributes, RDFA) for _, _, attributes in marked)
    walks = [_Walk(page, syntax) for syntax, is_used in ((MICRODATA, has_microdata), (RDFA, has_rdfa)) if is_used]
    media = [thing for walk in walks for thing in walk.media()]
    return Items([top for walk in walks for top in walk.tops.values()], media, all(it.said < MOST_SAID for it in walks))


def _is_item(attributes: Attributes, syntax: Syntax) -> bool:
    return any(name in attributes for name in syntax.scopes) and INTERNAL not in (attributes.get("typeof") or "")


class _Walk:
    def __init__(self, page: LexborHTMLParser, syntax: Syntax) -> None:
        self.syntax, self.said = syntax, 0
        elements = [(node, node.attributes) for node in page.css(syntax.selector)]
        # By their element.
        self.things: dict[int, Thing] = {}
        # The items that `itemref` lends an element to, by its id.
        self._borrowers: dict[str | None, list[Thing]] = {}
        self._owners: dict[int, list[Thing]] = {}
        for node, attributes in elements:
            self._open(node, attributes)
        self.tops = dict(self.things)
        for node, attributes in elements:
            self._add_property(node, attributes)
        for node, _ in elements:
            thing = self.things.get(node.mem_id, {})
            # An item that names no file is about the one that it shows.
            if "ImageObject" in types(thing) and ADDRESSES.isdisjoint(thing) and (image := node.css_first("img")):
                thing["contentUrl"] = _address(image, image.attributes)

    def media(self) -> list[Thing]:
        """With Creative Commons' way to mark one file on a page: `<div about="a.jpg"><a rel="license" …>`."""
        has_media = any(MEDIA_TYPE.search(types(it)) or "contentUrl" in it for it in self.things.values())
        files = [it for it in self.things.values() if self.syntax is RDFA and is_file(it.get("@id"))]
        return list(self.tops.values()) * has_media + [
            {"contentUrl": it["@id"], **{ours: it[name][0] for name, ours in CREATIVE_COMMONS.items() if name in it}}
            for it in files
        ]

    def _open(self, node: LexborNode, attributes: Attributes) -> None:
        # In RDFa, an element that only names a resource says more of it.
        if _is_item(attributes, self.syntax) or ("resource" in attributes and not self._names(node, attributes)):
            thing: Thing = {"@type": (attributes.get(self.syntax.type) or "").split()}
            self.things[node.mem_id] = thing
            if id := next(filter(None, map(attributes.get, self.syntax.ids)), None):
                thing["@id"] = id
            for id in set((attributes.get("itemref") or "").split()):
                self._borrowers.setdefault(id, []).append(thing)

    def _names(self, node: LexborNode, attributes: Attributes) -> list[str]:
        if self.syntax is MICRODATA:
            stated = (attributes.get("itemprop") or "").split()
        else:
            relations = attributes.get("rel") or ""
            # A relation without a target of its own leads to the items within.
            if "typeof" in attributes and not relations and node.parent and "href" not in node.parent.attributes:
                relations = node.parent.attributes.get("rel") or ""
            has_target = not attributes.keys().isdisjoint(("href", "src", "resource", "typeof"))
            stated = (attributes.get("property") or "").split()
            stated += [
                it
                for it in relations.split()
                if has_target and (":" in it or it == "license" or "href" not in attributes)
            ]
        return [local_name(name) for name in dict.fromkeys(stated) if not name.startswith((INTERNAL, "@"))]

    def _add_property(self, node: LexborNode, attributes: Attributes) -> None:
        if self.said >= MOST_SAID or not (names := self._names(node, attributes)):
            return
        inner = self.things.get(node.mem_id)
        if inner and self.syntax is RDFA and "about" in attributes:
            owners, inner = [inner], None
        else:
            owners = self._lent(node) + self._owners_within(node.parent)
        for name in names if owners else ():
            value = None if inner else _value(node, attributes, name)
            for owner in owners:
                self.said += 100 + len(value or "")
                if inner and owner is not inner:
                    # It stands in one place and is referred to from any other, so that the items form a tree.
                    own = self.tops.pop(node.mem_id, None) or {"@id": inner.setdefault("@id", f"_:{node.mem_id}")}
                    owner.setdefault(name, []).append(own)
                elif value:
                    owner.setdefault(name, []).append(value)

    def _lent(self, node: LexborNode) -> list[Thing]:
        return self._borrowers.get(node.id, []) if self._borrowers else []

    def _owners_within(self, node: LexborNode | None) -> list[Thing]:
        """The items that the properties in an element belong to. No element is climbed past twice."""
        climbed = []
        while node and node.mem_id not in self.things and node.mem_id not in self._owners:
            climbed.append(node)
            node = node.parent
        owners = (
            [] if not node else [self.things[node.mem_id]] if node.mem_id in self.things else self._owners[node.mem_id]
        )
        for each in reversed(climbed):
            lent = [thing for thing in self._lent(each) if not any(thing is it for it in owners[:1])]
            owners = self._owners[each.mem_id] = owners + lent if lent else owners
        return owners


def _address(node: LexborNode, attributes: Attributes) -> str | None:
    if node.tag == "img":
        return attributes.get("content") or picture_of(node, attributes)
    return next(filter(None, map(attributes.get, ("content", "resource", "href", "src", "data"))), None)


def _value(node: LexborNode, attributes: Attributes, name: str) -> Thing | str | None:
    if name in ADDRESSES:
        image = node.css_first("img") if name == "image" else None
        return _address(node, attributes) or (image and _address(image, image.attributes)) or None
    if stated := attributes.get("content") or attributes.get("datetime"):
        return stated
    if node.tag in ("data", "meter", "input") and (stated := attributes.get("value")):
        return stated
    words = (paragraphs_of(node.html or "") if name == "transcript" else shown_text(node)) if name in WORDS else None
    if words or not (address := _address(node, attributes)):
        return words or shown_text(node)
    return {"@id": address} if "resource" in attributes or address.startswith("#") else address
