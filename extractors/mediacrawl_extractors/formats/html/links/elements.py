"""What each kind of element points to."""

import re
from collections.abc import Callable
from functools import cached_property
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.detect.catalogues import CATALOGUE_RELATIONS, media_list_behind
from mediacrawl_extractors.formats.html.dom.inventory import Inventory
from mediacrawl_extractors.formats.html.dom.pictures import SPECK, Attributes, lazy_source, picture_of
from mediacrawl_extractors.formats.html.links.backgrounds import backgrounds
from mediacrawl_extractors.formats.html.links.candidate import (
    ALT_OF_THUMBNAIL,
    SHOWN,
    Candidate,
    is_file,
    kind_by_name,
    label_of,
)
from mediacrawl_extractors.formats.html.links.captions import caption_in, find_captions, words_in
from mediacrawl_extractors.formats.html.links.decoration import (
    DRAWINGS,
    holds_decoration,
    is_decoration,
    is_named_as_decoration,
)
from mediacrawl_extractors.formats.html.links.players import frame_role
from mediacrawl_extractors.formats.html.links.scripts import in_handler
from mediacrawl_extractors.formats.html.links.words import shown_text
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.urls.addresses import MEDIA_ROLES, ending_of, is_player, role_by_name

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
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
TOOLBAR_PICTURES = "[role=toolbar] img, figure :is(.toolbar, .controls) img"
LIGHTBOXES = frozenset({"data-lightbox", "data-fancybox", "data-fslightbox", "data-pswp-width", "data-lg-size"})


class Elements:
    """The candidates of a page's elements, in the page's order."""

    def __init__(self, page: LexborHTMLParser, inventory: Inventory, base: str | None) -> None:
        self.page, self.base = page, base
        self.candidates: list[Candidate] = []
        self.captions = find_captions(inventory.captions)
        # The first candidate of each link and picture.
        self.by_node: dict[int, Candidate] = {}
        for node, tag, attributes in inventory.elements:
            if tag in READERS:
                READERS[tag](self, node, attributes)

    @cached_property
    def _in_margins(self) -> set[int]:
        return {image.mem_id for image in self.page.css("nav img, footer img")}

    @cached_property
    def _in_toolbars(self) -> set[int]:
        """Only a figure can give its caption to a viewer's buttons."""
        return {image.mem_id for image in self.page.css(TOOLBAR_PICTURES)} if self.captions else set()

    def describe(self, candidate: Candidate, node: LexborNode) -> Candidate:
        """Gives it the caption of the figure that holds the node."""
        if not self.captions:
            return candidate
        holder: LexborNode | None = node
        for _ in range(FIGURE_DEPTH):
            # A caption's own links lead to its people and sources, unless they offer the file.
            if holder is None or (
                holder.tag == "figcaption" and (node.tag != "a" or not kind_by_name(candidate.target or ""))
            ):
                break
            if caption := self.captions.get(holder.mem_id):
                candidate.caption, candidate.facts = caption.text or candidate.caption, caption.facts
                break
            holder = holder.parent
        return candidate

    def _anchor(self, node: LexborNode, attributes: Attributes) -> None:
        target = attributes.get("href") or attributes.get("xlink:href")
        if not target or (target[0] == "#" and not target.startswith(("#/", "#!"))):
            return
        text = shown_text(node)
        if target[0] in "jJ " and target.lstrip()[:11].lower() == "javascript:":
            self.candidates += in_handler(target, text or label_of(attributes))
            return
        candidate = Candidate(target, "link", text, SHOWN) if text else Candidate(target, "link", label_of(attributes))
        if "type" in attributes or "download" in attributes:
            candidate.role = _declared_role(attributes)
        if (target[-1] != "/" and is_file(target)) or candidate.role == "download":
            candidate.caption = caption_in(attributes) if kind_by_name(target) else None
            self.describe(candidate, node)
        self.candidates.append(candidate)
        self.by_node[node.mem_id] = candidate

    def _image(self, node: LexborNode, attributes: Attributes) -> None:
        target = picture_of(node, attributes)
        picture = Candidate(target, "image", label_of(attributes), work=node.mem_id)
        picture.alias = source if (source := attributes.get("src")) != target else None
        if "data-caption" in attributes or "data-image-caption" in attributes or "data-description" in attributes:
            picture.caption = caption_in(attributes)
        if node.mem_id in self._in_toolbars:
            picture.decoration = True
        else:
            self.describe(picture, node)
        anchor, is_logo, holder = None, False, node.parent
        for depth in range(FIGURE_DEPTH):
            if holder is None or (tag := holder.tag) == "body" or (anchor and depth >= LOGO_DEPTH):
                break
            is_logo = is_logo or (depth < LOGO_DEPTH and holds_decoration(tag, holder.attributes))
            anchor = anchor or (holder if tag == "a" else None)
            holder = holder.parent
        if target and not (picture.caption or picture.decoration) and not target.startswith("data:"):
            picture.decoration = is_logo or is_decoration(target, attributes)
            picture.decoration = picture.decoration or (
                ending_of(target) in DRAWINGS and node.mem_id in self._in_margins
            )
        if not (picture.caption or picture.decoration) and " " in (title := attributes.get("title") or ""):
            # Beside an alt text, as Markdown writes them, a title says what a caption would.
            picture.caption = words_in(title) if title != picture.text else None
        if anchor and (link := self.by_node.get(anchor.mem_id)):
            _lead(picture, link, anchor)
        self.candidates.append(picture)
        self.by_node[node.mem_id] = picture

    def _drawn_image(self, node: LexborNode, attributes: Attributes) -> None:
        target = attributes.get("href") or attributes.get("xlink:href")
        self.candidates.append(self.describe(Candidate(target, "image"), node))

    def _player(self, node: LexborNode, attributes: Attributes) -> None:
        role, label = MEDIA_ROLES["audio" if "audio" in (node.tag or "") else "video"], label_of(attributes)
        inside = [(each.tag, each.attributes) for child in node.iter() for each in (child, *child.iter())]
        tracks = [track for tag, track in inside if tag == "track" and track.get("src")]
        spoken = [track for track in tracks if (track.get("kind") or "subtitles").lower() in ("captions", "subtitles")]
        # Captions are in the language that is spoken; subtitles may be a translation.
        best = max(spoken, key=lambda track: ("default" in track, track.get("kind") == "captions"), default={})
        offers = [attributes, *(source for tag, source in inside if tag == "source")]
        # One without a source has a candidate too, for the recording that a script may attach.
        for offer in [offer for offer in offers if lazy_source(offer) or offer.get("src")] or [attributes]:
            target = lazy_source(offer) or offer.get("src")
            is_site = is_player(target or "") or (offer.get("type") or "").endswith(("/youtube", "/vimeo"))
            candidate = Candidate(target, "player" if is_site else role, label, track=best.get("src"), work=node.mem_id)
            self.candidates.append(self.describe(candidate, node))
        poster = attributes.get("data-poster") or attributes.get("poster")
        self.candidates.append(self.describe(Candidate(poster, "image", label), node))
        self.candidates += (Candidate(track.get("src"), "track", track.get("label")) for track in spoken)

    def _frame(self, node: LexborNode, attributes: Attributes) -> None:
        if attributes.get("width") not in SPECK or attributes.get("height") not in SPECK:
            target = lazy_source(attributes) or attributes.get("src")
            candidate = Candidate(target, frame_role(target, self.base, attributes), label_of(attributes))
            self.candidates.append(self.describe(candidate, node))

    def _plug_in(self, node: LexborNode, attributes: Attributes) -> None:
        label = label_of(attributes)
        parameters = (child.attributes for child in node.iter() if child.tag == "param")
        settings = {(each.get("name") or "").lower(): each.get("value") or "" for each in parameters}
        own = attributes.get("data") or lazy_source(attributes) or attributes.get("src")
        for target in filter(None, (own, *map(settings.get, FILE_PARAMETERS))):
            self.candidates.append(
                self.describe(Candidate(target, "player" if is_player(target) else "embed", label), node)
            )
        self._add_parameters(settings.get("flashvars") or attributes.get("flashvars") or "", label)

    def _add_parameters(self, query: str, label: str | None) -> None:
        for _, value in parse_qsl(query) if "." in query else ():
            role = role_by_name(value)
            if role and role not in ("link", "image") and not value.startswith(("{", "[")):
                self.candidates.append(Candidate(value, role, label))

    def _relation(self, _: LexborNode, attributes: Attributes) -> None:
        for relation in (attributes.get("rel") or "").lower().split():
            if relation in RELATIONS:
                self.candidates.append(Candidate(attributes.get("href"), RELATIONS[relation]))
            elif relation in CATALOGUE_RELATIONS:
                target = media_list_behind(relation, attributes.get("href") or "")
                self.candidates.append(Candidate(target, "catalogue", guessed=True))
            elif relation in ("alternate", "feed") and _names_feed(attributes):
                self.candidates.append(Candidate(attributes.get("href"), "feed", label_of(attributes)))
            elif relation == "alternate" and attributes.get("hreflang"):
                self.candidates.append(Candidate(attributes.get("href"), "link"))

    def _sheet(self, node: LexborNode, _: Attributes) -> None:
        targets = backgrounds(node.text())
        self.candidates += (Candidate(target, "image", decoration=is_named_as_decoration(target)) for target in targets)


def _names_feed(attributes: Attributes) -> bool:
    """The first version of JSON Feed had no type of its own."""
    declared = (attributes.get("type") or "").lower()
    is_json_feed = (
        declared == "application/json" and "feed" in f"{attributes.get('href')} {label_of(attributes)}".lower()
    )
    return is_json_feed or declared.startswith(FEED_TYPES)


def _declared_role(attributes: Attributes) -> LinkRole:
    declared = (attributes.get("type") or "").strip().lower()
    if declared.startswith(FEED_TYPES):
        return "feed"
    return (
        "download" if "download" in attributes or ("/" in declared and not declared.startswith(PAGE_TYPES)) else "link"
    )


def _lead(picture: Candidate, link: Candidate, anchor: LexborNode) -> None:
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
