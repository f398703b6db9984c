"""Reads a page's JSON-LD, and finds things in it."""

import html
import json
import re
from typing import Any

from mediacrawl_extractors.formats.html.dom.inventory import Inventory

Thing = dict[str, Any]

# The schema.org types that describe the page itself, the most telling first. Others describe its site or publisher.
SUBJECT_TYPES = (
    re.compile("Article|Posting|Report|Recipe"),
    re.compile("VideoObject|AudioObject|Episode|Dataset|Book|Movie|Course|HowTo|Review|Product|CreativeWork"),
    re.compile("Page"),
)
MEDIA_TYPE = re.compile("(?:Image|Video|Audio|Media)Object|Photograph")
NAME_PARTS = ("givenName", "additionalName", "familyName")
HELD_BY_ROLE = ("author", "creator", "contributor", "byArtist", "publisher")
# It may stand inside a CDATA section or a comment, and be followed by a semicolon.
OPENING = re.compile(r"\{|\[(?=\s*\{)")
DECODER = json.JSONDecoder(strict=False)
# A string, or else what people add to JSON as if it were a script: a comment, or a comma after the last value.
STRING_OR_SLIP = re.compile(r"""("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])""", re.DOTALL)


def read_documents(inventory: Inventory) -> list[Any]:
    """Broken JSON-LD is common. What cannot be repaired is kept as its text."""
    documents = []
    for script, _, attributes in inventory.by_tag["script"]:
        if "ld+json" not in (attributes.get("type") or "").lower():
            continue
        text, at = script.text().replace("CDATA[", "CDATA ", 1), 0
        while opening := OPENING.search(text, at):
            try:
                document, at = DECODER.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                document, at = _repaired(text[opening.start() :].strip()), len(text)
            documents.append(document)
    return documents


def _repaired(text: str) -> Any:
    """Twice, since a comment may stand between the comma and the end."""
    try:
        return DECODER.raw_decode(STRING_OR_SLIP.sub(r"\1", STRING_OR_SLIP.sub(r"\1", text)))[0]
    except (ValueError, RecursionError):
        return text


class Graph:
    """The things at the top of a page's documents, which may refer to one another by `@id`."""

    def __init__(self, documents: list[Any]) -> None:
        tops = [top for document in documents for top in listed(document) if isinstance(top, dict)]
        self._things = [thing for top in tops for thing in (top, *listed(top.get("@graph"))) if isinstance(thing, dict)]
        self._things += [main for thing in self._things if isinstance(main := thing.get("mainEntity"), dict)]
        self._by_id = {thing["@id"]: thing for thing in self._things if isinstance(thing.get("@id"), str)}
        firsts = (next((thing for thing in self._things if kind.search(types(thing))), None) for kind in SUBJECT_TYPES)
        self._subjects = list(filter(None, firsts))

    def says(self, name: str) -> list[str]:
        """The values that the page's subject has for a property."""
        return next(filter(None, (self._names(subject.get(name)) for subject in self._subjects)), [])

    def licences(self) -> list[str]:
        """That of a file which the page shows is not the page's."""
        own = (subject for subject in self._subjects if not MEDIA_TYPE.search(types(subject)))
        return [
            name for subject in own for name in self._names(subject.get("license"), ("name", "@value", "url", "@id"))
        ]

    def is_paid_article(self) -> bool:
        articles = (subject for subject in self._subjects if "Article" in types(subject))
        return any(article.get("isAccessibleForFree") in (False, "false", "False") for article in articles)

    def types(self) -> str:
        return " ".join(map(types, self._things))

    def site_names(self) -> list[str]:
        sites = [thing for thing in self._things if "WebSite" in types(thing)]
        return self._names(sites) + self.says("publisher")

    def _names(self, value: Any, keys: tuple[str, ...] = ("name", "@value", "url")) -> list[str]:
        return names_of(value, keys, self._by_id)


def names_of(value: Any, keys: tuple[str, ...], by_id: dict[str, Thing]) -> list[str]:
    """A property's values as words. For a thing, that is the first of `keys` that it has."""
    names = []
    for item in listed(value):
        is_role = isinstance(item, dict) and types(item).endswith("Role")
        # A role holds the person under the name of the property once more.
        held = [inner for key in HELD_BY_ROLE if key in item for inner in listed(item[key])] if is_role else []
        for each in held or [item]:
            names += listed(_name(each, keys, by_id) if isinstance(each, dict) else each)
    return [html.unescape(name) for name in names if isinstance(name, str) and name.strip()]


def _name(item: Thing, keys: tuple[str, ...], by_id: dict[str, Thing]) -> Any:
    thing = by_id.get(str(item.get("@id")), {})
    parts = (part for key in NAME_PARTS for part in listed(item.get(key) or thing.get(key)) if isinstance(part, str))
    made = {"name": " ".join(parts)}
    values = (item.get(key) or thing.get(key) or made.get(key) for key in keys)
    # Such an id only points within the page.
    return next((it for it in values if it and not (it == item.get("@id") and str(it).startswith(("#", "_:")))), None)


def local_name(term: str) -> str:
    """Without its vocabulary, which is an address or a prefix."""
    return re.split("[/#:]", term.rstrip("/"))[-1]


def types(thing: Thing) -> str:
    return " ".join(name for name in listed(thing.get("@type")) if isinstance(name, str))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
