"""What each kind of element points to."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.pictures import SPECK, Attributes, lazy_source, picture_of
from mediacrawl_extractors.formats.html.pointer import MEDIA_ROLES, Pointer, kind_by_name
from mediacrawl_extractors.model.links import LinkRole

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
PAGE_TYPES = ("text/html", "application/xhtml+xml")
RELATIONS: dict[str, LinkRole] = {
    "canonical": "canonical", "next": "link", "prev": "link", "previous": "link", "sitemap": "sitemap",
    "image_src": "image", "enclosure": "download",
}  # fmt: skip
FILE_PARAMETERS = ("movie", "src", "url", "filename", "file")
REFRESH = re.compile(
    r"""\s*+(?:[\d.]++[\s;,]*+(?:url\s*+[=:]\s*+)?|[\s;,]*+url\s*+=\s*+)(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE
)


def _anchor(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    declared = (attributes.get("type") or "").strip().lower()
    role: LinkRole = "link"
    if declared.startswith(FEED_TYPES):
        role = "feed"
    elif "download" in attributes or ("/" in declared and not declared.startswith(PAGE_TYPES)):
        role = "download"
    if text := _shown_text(node):
        yield Pointer(attributes.get("href"), role, text, is_shown=True)
    else:
        image = node.css_first("img[alt]")
        yield Pointer(attributes.get("href"), role, (_label(image.attributes) if image else None) or _label(attributes))


def _shown_text(node: LexborNode) -> str:
    first = node.child
    if first is None or (first.next is None and first.tag == "-text"):
        return node.text().strip()
    pieces = []
    for inner in node.traverse(include_text=True):
        if inner.tag in ("br", "p", "div", "li", "h1", "h2", "h3", "h4"):
            pieces.append(" ")
        elif inner.tag == "-text" and inner.parent and inner.parent.tag not in ("style", "script"):
            pieces.append(inner.text_content or "")
    return "".join(pieces).strip()


def _image(node: LexborNode) -> Iterator[Pointer]:
    yield Pointer(picture_of(node), "image", _label(node.attributes))


def _player(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    role, label = MEDIA_ROLES[(node.tag or "").removeprefix("amp-")], _label(attributes)
    tracks = [track.attributes for track in node.css("track[src]")]
    spoken = [track for track in tracks if (track.get("kind") or "subtitles").lower() in ("captions", "subtitles")]
    # Captions are in the language that is spoken; subtitles may be a translation.
    best = max(spoken, key=lambda track: ("default" in track, track.get("kind") == "captions"), default={})
    for offer in (attributes, *(source.attributes for source in node.css("source"))):
        yield Pointer(lazy_source(offer) or offer.get("src"), role, label, track=best.get("src"))
    yield Pointer(attributes.get("data-poster") or attributes.get("poster"), "image", label)
    yield from (Pointer(track.get("src"), "track", track.get("label")) for track in spoken)


def _frame(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    if attributes.get("width") not in SPECK or attributes.get("height") not in SPECK:
        yield Pointer(lazy_source(attributes) or attributes.get("src"), "frame", _label(attributes))


def _plug_in(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    label = _label(attributes)
    yield Pointer(attributes.get("data") or lazy_source(attributes) or attributes.get("src"), "embed", label)
    parameters = (child.attributes for child in node.iter() if child.tag == "param")
    settings = {(each.get("name") or "").lower(): each.get("value") or "" for each in parameters}
    yield from (Pointer(settings.get(name), "embed", label) for name in FILE_PARAMETERS)
    for _, value in parse_qsl(settings.get("flashvars") or attributes.get("flashvars") or ""):
        if (role := kind_by_name(value)) in ("audio", "video") and not value.startswith(("{", "[")):
            yield Pointer(value, role, label)


def _relation(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    for relation in (attributes.get("rel") or "").lower().split():
        if relation in RELATIONS:
            yield Pointer(attributes.get("href"), RELATIONS[relation])
        elif relation in ("alternate", "feed") and (attributes.get("type") or "").lower().startswith(FEED_TYPES):
            yield Pointer(attributes.get("href"), "feed", _label(attributes))


def _refresh(node: LexborNode) -> Iterator[Pointer]:
    attributes = node.attributes
    is_refresh = (attributes.get("http-equiv") or "").strip().lower() == "refresh"
    if is_refresh and (found := REFRESH.match(attributes.get("content") or "")):
        yield Pointer(found[1] or found[2] or found[3], "refresh")


def _label(attributes: Attributes) -> str | None:
    labels = map(attributes.get, ("alt", "title", "aria-label"))
    return next((label for label in labels if label and not label.isspace()), None)


READERS: dict[str, Callable[[LexborNode], Iterator[Pointer]]] = {
    "a": _anchor, "area": _anchor, "img": _image, "amp-img": _image, "video": _player, "audio": _player,
    "amp-video": _player, "amp-audio": _player, "iframe": _frame, "frame": _frame, "object": _plug_in,
    "embed": _plug_in, "link": _relation, "meta": _refresh,
}  # fmt: skip
