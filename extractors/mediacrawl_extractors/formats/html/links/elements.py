"""What each kind of element points to."""

import re
from collections.abc import Callable
from functools import cached_property
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.inventory import Inventory
from mediacrawl_extractors.formats.html.links.backgrounds import backgrounds
from mediacrawl_extractors.formats.html.links.captions import caption_in, find_captions, words_in
from mediacrawl_extractors.formats.html.links.decoration import (
    DRAWINGS,
    holds_decoration,
    is_decoration,
    is_named_as_decoration,
)
from mediacrawl_extractors.formats.html.links.players import frame_role
from mediacrawl_extractors.formats.html.links.pointer import (
    ALT_OF_THUMBNAIL,
    SHOWN,
    Pointer,
    is_file,
    kind_by_name,
    label_of,
)
from mediacrawl_extractors.formats.html.links.scripts import in_handler
from mediacrawl_extractors.formats.html.links.words import shown_text
from mediacrawl_extractors.formats.html.pictures import SPECK, Attributes, lazy_source, picture_of
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.urls.addresses import MEDIA_ROLES, ending_of, is_player, role_by_name

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
PAGE_TYPES = ("text/html", "application/xhtml+xml")
RELATIONS: dict[str, LinkRole] = {
    "canonical": "canonical", "next": "link", "prev": "link", "previous": "link", "sitemap": "sitemap",
    "image_src": "image", "enclosure": "download",
}  # fmt: skip
FILE_PARAMETERS = ("movie", "src", "url", "filename", "file")
# How many wrappers may stand between a picture and its figure or its link, and between a logo and what names it one.
FIGURE_DEPTH, LOGO_DEPTH = 8, 2
PLAYERS = (
    "video", "audio", "amp-video", "amp-audio", "video-js", "media-player", "mux-player", "mux-video", "hls-video",
    "dash-video",
)  # fmt: skip
VIDEO_PAGE = re.compile(r"youtu|vimeo|video|/maps")
LIGHTBOXES = frozenset({"data-lightbox", "data-fancybox", "data-fslightbox", "data-pswp-width", "data-lg-size"})


class Elements:
    """The pointers of a page's elements, in the page's order."""

    def __init__(self, page: LexborHTMLParser, inventory: Inventory, base: str | None) -> None:
        self.page, self.base = page, base
        self.pointers: list[Pointer] = []
        self.captions = find_captions(inventory.captions)
        # The first pointer of each link and picture.
        self.by_node: dict[int, Pointer] = {}
        for node, tag, attributes in inventory.elements:
            if tag in READERS:
                READERS[tag](self, node, attributes)

    @cached_property
    def _in_margins(self) -> set[int]:
        return {image.mem_id for image in self.page.css("nav img, footer img")}

    def describe(self, pointer: Pointer, node: LexborNode) -> Pointer:
        """Gives it the caption of the figure that holds the node."""
        if not self.captions:
            return pointer
        holder: LexborNode | None = node
        for _ in range(FIGURE_DEPTH):
            # A caption's own links lead to its people and sources, unless they offer the file.
            if holder is None or (
                holder.tag == "figcaption" and (node.tag != "a" or not kind_by_name(pointer.target or ""))
            ):
                break
            if caption := self.captions.get(holder.mem_id):
                pointer.caption, pointer.facts = caption.text or pointer.caption, caption.facts
                break
            holder = holder.parent
        return pointer

    def _anchor(self, node: LexborNode, attributes: Attributes) -> None:
        target = attributes.get("href") or attributes.get("xlink:href")
        if not target or (target[0] == "#" and not target.startswith(("#/", "#!"))):
            return
        text = shown_text(node)
        if target[0] in "jJ " and target.lstrip()[:11].lower() == "javascript:":
            self.pointers += in_handler(target, text or label_of(attributes))
            return
        pointer = Pointer(target, "link", text, SHOWN) if text else Pointer(target, "link", label_of(attributes))
        if "type" in attributes or "download" in attributes:
            pointer.role = _declared_role(attributes)
        if (target[-1] != "/" and is_file(target)) or pointer.role == "download":
            pointer.caption = caption_in(attributes) if kind_by_name(target) else None
            self.describe(pointer, node)
        self.pointers.append(pointer)
        self.by_node[node.mem_id] = pointer

    def _image(self, node: LexborNode, attributes: Attributes) -> None:
        target = picture_of(node, attributes)
        picture = Pointer(target, "image", label_of(attributes), work=node.mem_id)
        picture.alias = source if (source := attributes.get("src")) != target else None
        if "data-caption" in attributes or "data-image-caption" in attributes or "data-description" in attributes:
            picture.caption = caption_in(attributes)
        self.describe(picture, node)
        anchor, is_logo, holder = None, False, node.parent
        for depth in range(FIGURE_DEPTH):
            if holder is None or (tag := holder.tag) == "body" or (anchor and depth >= LOGO_DEPTH):
                break
            is_logo = is_logo or (depth < LOGO_DEPTH and holds_decoration(tag, holder.attributes))
            anchor = anchor or (holder if tag == "a" else None)
            holder = holder.parent
        if target and not picture.caption and not target.startswith("data:"):
            picture.decoration = is_logo or is_decoration(target, attributes)
            picture.decoration = picture.decoration or (
                ending_of(target) in DRAWINGS and node.mem_id in self._in_margins
            )
        if anchor and (link := self.by_node.get(anchor.mem_id)):
            _lead(picture, link, anchor)
        self.pointers.append(picture)
        self.by_node[node.mem_id] = picture

    def _drawn_image(self, node: LexborNode, attributes: Attributes) -> None:
        target = attributes.get("href") or attributes.get("xlink:href")
        self.pointers.append(self.describe(Pointer(target, "image"), node))

    def _player(self, node: LexborNode, attributes: Attributes) -> None:
        role, label = MEDIA_ROLES["audio" if "audio" in (node.tag or "") else "video"], label_of(attributes)
        inside = [(each.tag, each.attributes) for child in node.iter() for each in (child, *child.iter())]
        tracks = [track for tag, track in inside if tag == "track" and track.get("src")]
        spoken = [track for track in tracks if (track.get("kind") or "subtitles").lower() in ("captions", "subtitles")]
        # Captions are in the language that is spoken; subtitles may be a translation.
        best = max(spoken, key=lambda track: ("default" in track, track.get("kind") == "captions"), default={})
        for offer in (attributes, *(source for tag, source in inside if tag == "source")):
            if target := lazy_source(offer) or offer.get("src"):
                is_site = is_player(target) or (offer.get("type") or "").endswith(("/youtube", "/vimeo"))
                pointer = Pointer(target, "player" if is_site else role, label, track=best.get("src"), work=node.mem_id)
                self.pointers.append(self.describe(pointer, node))
        poster = attributes.get("data-poster") or attributes.get("poster")
        self.pointers.append(self.describe(Pointer(poster, "image", label), node))
        self.pointers += (Pointer(track.get("src"), "track", track.get("label")) for track in spoken)

    def _frame(self, node: LexborNode, attributes: Attributes) -> None:
        if attributes.get("width") not in SPECK or attributes.get("height") not in SPECK:
            target = lazy_source(attributes) or attributes.get("src")
            pointer = Pointer(target, frame_role(target, self.base, attributes), label_of(attributes))
            self.pointers.append(self.describe(pointer, node))
            # A viewer's address names its document.
            self._add_parameters((target or "").partition("?")[2].partition("#")[0], pointer.text, guessed=True)

    def _plug_in(self, node: LexborNode, attributes: Attributes) -> None:
        label = label_of(attributes)
        parameters = (child.attributes for child in node.iter() if child.tag == "param")
        settings = {(each.get("name") or "").lower(): each.get("value") or "" for each in parameters}
        own = attributes.get("data") or lazy_source(attributes) or attributes.get("src")
        for target in filter(None, (own, *map(settings.get, FILE_PARAMETERS))):
            self.pointers.append(
                self.describe(Pointer(target, "player" if is_player(target) else "embed", label), node)
            )
        self._add_parameters(settings.get("flashvars") or attributes.get("flashvars") or "", label, guessed=False)

    def _add_parameters(self, query: str, label: str | None, guessed: bool) -> None:
        for _, value in parse_qsl(query) if "." in query else ():
            role = role_by_name(value)
            if role and role not in ("link", "image") and not value.startswith(("{", "[")):
                self.pointers.append(Pointer(value, role, label, guessed=guessed))

    def _relation(self, _: LexborNode, attributes: Attributes) -> None:
        for relation in (attributes.get("rel") or "").lower().split():
            if relation in RELATIONS:
                self.pointers.append(Pointer(attributes.get("href"), RELATIONS[relation]))
            elif relation in ("alternate", "feed") and (attributes.get("type") or "").lower().startswith(FEED_TYPES):
                self.pointers.append(Pointer(attributes.get("href"), "feed", label_of(attributes)))

    def _sheet(self, node: LexborNode, _: Attributes) -> None:
        targets = backgrounds(node.text())
        self.pointers += (Pointer(target, "image", decoration=is_named_as_decoration(target)) for target in targets)


def _declared_role(attributes: Attributes) -> LinkRole:
    declared = (attributes.get("type") or "").strip().lower()
    if declared.startswith(FEED_TYPES):
        return "feed"
    return (
        "download" if "download" in attributes or ("/" in declared and not declared.startswith(PAGE_TYPES)) else "link"
    )


def _lead(picture: Pointer, link: Pointer, anchor: LexborNode) -> None:
    """The picture lies in the link. Unless it is an icon, it is a thumbnail of what the link leads to."""
    if link.thumbnail:
        return
    if picture.text and (link.text_worth != SHOWN or not link.text):
        link.text = picture.text
    if picture.decoration or not picture.target:
        return
    link.thumbnail = picture.target
    link.caption, link.facts = picture.caption or link.caption, picture.facts or link.facts
    target, attributes = link.target or "", anchor.attributes
    if not LIGHTBOXES.isdisjoint(attributes) and "." not in target.partition("?")[0].rpartition("/")[2]:
        link.caption = link.caption or caption_in(attributes)
        if attributes.get("data-type", "image") == "image" and not VIDEO_PAGE.search(target):
            link.role = "image"
    if link.role == "image" or kind_by_name(target) == "image":
        link.work = picture.work
        link.caption = picture.caption = link.caption or words_in(attributes.get("title"))
        if alt := words_in(picture.text):
            link.text, link.text_worth = alt, ALT_OF_THUMBNAIL


READERS: dict[str, Callable[[Elements, LexborNode, Attributes], None]] = {
    "a": Elements._anchor, "area": Elements._anchor, "img": Elements._image, "amp-img": Elements._image,
    "image": Elements._drawn_image, "iframe": Elements._frame, "frame": Elements._frame, "amp-iframe": Elements._frame,
    "object": Elements._plug_in, "embed": Elements._plug_in, "link": Elements._relation, "style": Elements._sheet,
    **dict.fromkeys(PLAYERS, Elements._player),
}  # fmt: skip
