"""Reads what a page says about itself: JSON-LD, OpenGraph, Dublin Core and plain meta tags."""

import html
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.model import Record

# The schema.org types that describe the page itself, the most telling first. Others describe its site or publisher.
SUBJECT_TYPES = (re.compile("Article|Posting|Report|Recipe"), re.compile("Page"))
KEYWORD_SEPARATOR = re.compile("[,;，、；]")


def read_metadata(page: LexborHTMLParser, record: Record) -> None:
    tags, documents = _meta_tags(page), _json_ld(page)
    subject = _subject(documents)

    def meta(*names: str) -> list[str]:
        return next((tags[name] for name in names if name in tags), [])

    def linked(name: str) -> list[str]:
        return _names(subject.get(name))

    title = _text(page, "title:not(svg title)")
    record.title = _first(meta("og:title"), linked("headline"), title, meta("dc.title")) or _first(_text(page, "h1"))
    authors = linked("author") or meta("citation_author", "author", "dc.creator", "dcterms.creator", "article:author")
    record.authors = [author for author in authors if not author.startswith(("http://", "https://"))]
    record.description = _first(meta("description", "og:description", "dc.description"), linked("description"))
    keywords = meta("keywords", "article:tag", "dc.subject") or linked("keywords")
    record.keywords = [keyword for line in keywords for keyword in KEYWORD_SEPARATOR.split(line)]
    record.created = _date(
        linked("datePublished"), meta("article:published_time", "dcterms.created", "dc.date", "date")
    )
    record.modified = _date(linked("dateModified"), meta("article:modified_time", "dcterms.modified"))
    record.license = _first(_values(page, "[rel~=license]", "href"), linked("license"), meta("dcterms.license"))
    record.language = _first(
        _values(page, "html", "lang"), _values(page, "html", "xml:lang"), meta("content-language", "og:locale")
    )
    plain_tags = {name: values[0] if len(values) == 1 else values for name, values in tags.items()}
    raw = {"title": _first(title), "meta": plain_tags, "json_ld": documents}
    record.raw = {name: value for name, value in raw.items() if value}


def _meta_tags(page: LexborHTMLParser) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for node in page.css("meta[content]"):
        attributes = node.attributes
        content = (attributes["content"] or "").strip()
        names = filter(None, map(attributes.get, ("property", "name", "http-equiv", "itemprop")))
        for name in dict.fromkeys(name.strip().lower() for name in names if content):
            tags.setdefault(name, []).append(content)
    return tags


def _json_ld(page: LexborHTMLParser) -> list[Any]:
    documents = []
    for script in page.css('script[type="application/ld+json" i]'):
        # Broken JSON-LD is common, and takes nothing from the page that a reader sees.
        with suppress(ValueError, RecursionError):
            documents.append(json.loads(script.text(), strict=False))
    return documents


def _subject(documents: list[Any]) -> dict[str, Any]:
    tops = [top for document in documents for top in _listed(document) if isinstance(top, dict)]
    things = [thing for top in tops for thing in (top, *_listed(top.get("@graph"))) if isinstance(thing, dict)]
    matches = (
        thing for types in SUBJECT_TYPES for thing in things if types.search(" ".join(_names(thing.get("@type"))))
    )
    return next(matches, {})


def _names(value: Any) -> list[str]:
    """A JSON-LD value is a string, a thing with a name, or a list of either."""
    names = (item.get("name") if isinstance(item, dict) else item for item in _listed(value))
    return [html.unescape(name) for name in names if isinstance(name, str)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(page: LexborHTMLParser, selector: str) -> list[str]:
    node = page.css_first(selector)
    return [node.text()] if node else []


def _values(page: LexborHTMLParser, selector: str, attribute: str) -> list[str]:
    node = page.css_first(selector)
    return [node.attributes.get(attribute) or ""] if node else []


def _first(*choices: Iterable[str]) -> str | None:
    return next((value for values in choices for value in values if value.strip()), None)


def _date(*choices: Iterable[str]) -> str | None:
    return next((date for values in choices for value in values if (date := iso_date(value))), None)
