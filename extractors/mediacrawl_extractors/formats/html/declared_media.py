"""The media that a page declares in OpenGraph, Twitter and citation tags, and in JSON-LD."""

import html
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.formats.html.json_ld import Thing, listed, types, walk
from mediacrawl_extractors.formats.html.pointer import Pointer, kind_by_name
from mediacrawl_extractors.model.links import LinkRole

TAG_ROLES: dict[str, LinkRole] = {
    "og:image": "image", "og:video": "video", "og:audio": "audio", "twitter:image": "image",
    "twitter:player": "frame", "twitter:player:stream": "video", "citation_pdf_url": "download",
}  # fmt: skip
ADDRESS_DETAILS = ("url", "secure_url", "src")
PLAYER_TYPES = ("text/html", "application/x-shockwave-flash")
PLAYER_PATHS = ("/embed", "/player", "//player.", ".swf")
TYPE_ROLES: dict[str, LinkRole] = {"Video": "video", "Audio": "audio", "Image": "image"}
PROPERTY_ROLES: dict[str, LinkRole] = {
    "image": "image", "thumbnail": "image", "thumbnailUrl": "image", "embedUrl": "frame", "audio": "audio",
}  # fmt: skip


def tagged_media(page: LexborHTMLParser) -> Iterator[Pointer]:
    # A tag such as og:image:alt adds a detail to the latest og:image.
    groups: list[tuple[str, dict[str, str]]] = []
    latest: dict[str, dict[str, str]] = {}
    for node in page.css("meta"):
        attributes = node.attributes
        name = (attributes.get("property") or attributes.get("name") or "").strip().lower()
        tag, _, detail = (name, "", "url") if name in TAG_ROLES else name.rpartition(":")
        content = attributes.get("content") or attributes.get("value")
        if tag in TAG_ROLES and content:
            if tag not in latest or (detail in ADDRESS_DETAILS and latest[tag].get(detail, content) != content):
                latest[tag] = {}
                groups.append((tag, latest[tag]))
            latest[tag][detail] = content
    for tag, details in groups:
        target = next(filter(None, map(details.get, ADDRESS_DETAILS)), "")
        role = TAG_ROLES[tag]
        is_player = details.get("type", "").lower().startswith(PLAYER_TYPES)
        yield Pointer(target, "frame" if is_player else _file_or_player(target, role), details.get("alt"))


def linked_media(documents: list[Any]) -> Iterator[Pointer]:
    for thing in walk(documents):
        kind = types(thing)
        role = next((role for word, role in TYPE_ROLES.items() if word + "Object" in kind), None)
        files = _strings(thing, "contentUrl") or _strings(thing, "contentURL")
        # The `url` of a video or a recording is usually its page.
        files = files or [url for url in _strings(thing, "url") if role and role in ("image", kind_by_name(url))]
        name = _words(thing, "name") if role or files else None
        for target in files:
            date, caption = iso_date(thing.get("uploadDate")), _words(thing, "caption")
            file_role = _file_or_player(target, role or kind_by_name(target) or "download")
            yield Pointer(target, file_role, name, caption=caption, date=date)
        for key, role in PROPERTY_ROLES.items():
            # A list holds one picture in several shapes, and a file makes its player needless.
            if key in thing and not (files and key == "embedUrl"):
                yield from (Pointer(target, role, name) for target in _pictures(thing, key)[:1])


def _pictures(thing: Thing, key: str) -> list[str]:
    untyped = [inner for inner in listed(thing[key]) if isinstance(inner, dict) and not types(inner)]
    return _strings(thing, key) + [url for inner in untyped for url in _strings(inner, "url")]


def _file_or_player(target: str, role: LinkRole) -> LinkRole:
    if role in ("video", "audio") and not kind_by_name(target) and any(part in target for part in PLAYER_PATHS):
        return "frame"
    return role


def _strings(thing: Thing, key: str) -> list[str]:
    return [value for value in listed(thing.get(key)) if isinstance(value, str) and value]


def _words(thing: Thing, key: str) -> str | None:
    return next(map(html.unescape, _strings(thing, key)), None)
