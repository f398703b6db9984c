"""The media that a page declares in OpenGraph, Twitter and citation tags, and where it refreshes to."""

import html
import re
from collections.abc import Iterator

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.links.candidate import Candidate
from mediacrawl_extractors.formats.html.links.decoration import is_named_as_decoration
from mediacrawl_extractors.formats.html.links.players import declared_role
from mediacrawl_extractors.model.links import Facts, LinkRole
from mediacrawl_extractors.text.dates import iso_date

TAG_ROLES: dict[str, LinkRole] = {
    "og:image": "image", "og:video": "video", "og:audio": "audio", "twitter:image": "image",
    "twitter:player": "frame", "twitter:player:stream": "video", "citation_pdf_url": "download",
}  # fmt: skip
ADDRESS_DETAILS = ("url", "secure_url", "src")
PLAYER_TYPES = ("text/html", "application/x-shockwave-flash")
# On such a page the title is not that of a video in it.
OTHER_SUBJECTS = ("article", "product", "book", "profile")
REFRESH = re.compile(
    r"""\s*+(?:[\d.]++[\s;,]*+(?:url\s*+[=:]\s*+)?|[\s;,]*+url\s*+=\s*+)(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE
)

Tags = dict[str, list[str]]


def in_meta_tags(elements: list[Tagged], base: str | None) -> Iterator[Candidate]:
    # A tag such as og:image:alt adds a detail to the latest og:image.
    groups: list[tuple[str, dict[str, str]]] = []
    latest: dict[str, dict[str, str]] = {}
    tags: Tags = {}
    for _, _, attributes in elements:
        name = (attributes.get("property") or attributes.get("name") or "").strip().lower()
        if not (content := attributes.get("content") or attributes.get("value")):
            continue
        if (attributes.get("http-equiv") or "").strip().lower() == "refresh" and (found := REFRESH.match(content)):
            yield Candidate(found[1] or found[2] or found[3], "refresh")
        tags.setdefault(name, []).append(content)
        tag, _, detail = (name, "", "url") if name in TAG_ROLES else name.rpartition(":")
        if tag in TAG_ROLES:
            if tag not in latest or (detail in ADDRESS_DETAILS and latest[tag].get(detail, content) != content):
                latest[tag] = {}
                groups.append((tag, latest[tag]))
            latest[tag][detail] = content
    subjects = {role: _facts(role, tags) for role in {TAG_ROLES[tag] for tag in latest}}
    for tag, details in groups:
        target, role = next(filter(None, map(details.get, ADDRESS_DETAILS)), ""), TAG_ROLES[tag]
        facts = Facts(details.get("title"), details.get("alt"), _given(details.get("artist"))) | subjects[role]
        role = "frame" if details.get("type", "").lower().startswith(PLAYER_TYPES) else role
        candidate = Candidate(target, declared_role(target, role, base), details.get("alt"), facts=facts or None)
        candidate.decoration = role == "image" and is_named_as_decoration(target)
        yield candidate


def _facts(role: LinkRole, tags: Tags) -> Facts | None:
    """What the page says of itself, where the file is what the page is about."""

    def first(*names: str) -> str | None:
        return next((html.unescape(tags[name][0]) for name in names if name in tags), None)

    if role == "download":
        date = iso_date(first("citation_publication_date", "citation_date"))
        return Facts(first("citation_title"), first("citation_abstract"), tags.get("citation_author", []), created=date)
    subject = (first("og:type") or "").lower()
    if role == "image" and not ("photo" in subject or "image" in subject or first("twitter:card") == "photo"):
        return None
    if role != "image" and subject.startswith(OTHER_SUBJECTS):
        return None
    return Facts(
        first("og:title", "twitter:title"),
        first("og:description", "twitter:description"),
        keywords=tags.get("video:tag") or tags.get("og:video:tag", []),
        created=iso_date(first("video:release_date", "og:video:release_date", "music:release_date")),
    )


def _given(value: str | None) -> list[str]:
    return [value] if value else []
