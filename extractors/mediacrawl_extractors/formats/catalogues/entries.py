"""What the readers of catalogues share: listing a file, and reading JSON whose shape cannot be trusted."""

import re
from typing import Any
from urllib.parse import parse_qsl

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.links.words import paragraphs_of
from mediacrawl_extractors.model.links import Facts, Link, LinkRole
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import clean_line, clean_lines
from mediacrawl_extractors.urls.addresses import role_by_name

Node = dict[str, Any]
YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")


def list_file(draft: Draft, url: object, facts: Facts, role: LinkRole | None = None) -> Link | None:
    """What is said of a file first stands."""
    if not isinstance(url, str) or not (link := draft.link(url, facts.title, role or role_by_name(url) or "download")):
        return None
    if not link.facts:
        link.facts, link.date = facts or None, facts.created
        link.caption = clean_line(facts.description)
    return link


def node(value: object, *path: str) -> Node:
    """The object at the path, or an empty one."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def each(value: object) -> list[Any]:
    """One value and a list of them are written alike."""
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: object) -> list[Node]:
    return [item for item in each(value) if isinstance(item, dict)]


def prose(value: object) -> str | None:
    """Plain paragraphs, from a string that may hold HTML."""
    return paragraphs_of(value) if isinstance(value, str) else None


def line(value: object) -> str | None:
    return clean_line(prose(value))


def lines(*values: object) -> list[str]:
    return clean_lines(filter(None, map(prose, values)))


def date_of(value: object) -> str | None:
    """Catalogues write "ca. 1890" and "1890-1895" too, which give their first year."""
    text = line(value) or ""
    return iso_date(text) or (found[0] if (found := YEAR.search(text)) else None)


def query_of(draft: Draft) -> dict[str, str]:
    return dict(parse_qsl((draft.base_url or "").partition("?")[2], keep_blank_values=True))
