"""Reads what a page says about itself: JSON-LD, microdata, OpenGraph, Dublin Core and other meta tags."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.boxes import LayoutBlock
from mediacrawl_extractors.formats.html.dom.inventory import Inventory
from mediacrawl_extractors.formats.html.metadata.authors import stated_names
from mediacrawl_extractors.formats.html.metadata.json_ld import Graph, read_documents
from mediacrawl_extractors.formats.html.metadata.ownership import is_elsewhere, is_of_other_item, is_of_picture
from mediacrawl_extractors.formats.html.metadata.titles import choose_title, key_of, shown_site_names
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import clean_lines
from mediacrawl_extractors.text.opt_outs import opt_outs_among, tdm_directives

KEYWORD_SEPARATOR = re.compile("[,;，、；]")
DUBLIN_CORE = re.compile(r"\A(?:dc|dcterms?)[.:]")
# Names of meta tags, the most trusted first. "dc." stands for every spelling of Dublin Core's prefix.
TITLES = ("citation_title", "og:title", "dc.title", "twitter:title", "parsely-title")
AUTHORS = ("dc.creator", "author", "parsely-author", "sailthru.author", "byl", "article:author", "og:article:author")
DESCRIPTIONS = ("description", "og:description", "dc.description", "dc.abstract", "twitter:description")
KEYWORDS = ("keywords", "citation_keywords", "news_keywords", "article:tag", "dc.subject")
CREATED = (
    "article:published_time", "citation_publication_date", "citation_date", "dc.issued", "dc.date.issued",
    "dc.created", "dc.date.created", "datepublished", "parsely-pub-date", "og:published_time", "article:published",
    "dc.date", "date", "pubdate", "publishdate", "publish-date", "publish_date", "sailthru.date", "uploaddate",
    "ms.date", "datecreated", "publication_date", "published_time", "published_at", "article.published",
)  # fmt: skip
MODIFIED = (
    "article:modified_time",
    "og:updated_time",
    "dc.modified",
    "dc.date.modified",
    "datemodified",
    "last-modified",
)
LICENCES = ("dc.license", "license", "dc.rights")
LANGUAGES = ("content-language", "dc.language", "citation_language", "language", "og:locale")
# Microdata gives these of a page's pictures and comments too.
OWN_PROPERTIES = ("license", "author", "description", "datePublished", "dateCreated", "dateModified", "uploadDate")
# A day, or a month with a name or an id after it: without one it is an archive's page.
DATED_PATH = re.compile(r"/((?:19|20)\d\d)[/-]([01]\d)(?:[/-]([0-3]\d)[/_-]|/)(?!page/)[^/?#]*(?:[^\W\d]|\d{3})")
MAX_MARKED = 12


class Declared(NamedTuple):
    """What a page declares beyond the record's fields."""

    site_names: list[str]
    json_ld: list[Any]
    # The types of page that its JSON-LD and OpenGraph tags name.
    types: list[str]
    is_paid: bool


def read_metadata(
    page: LexborHTMLParser, inventory: Inventory, blocks: list[LayoutBlock], record: Record, url: str | None = None
) -> Declared:
    tags, documents = _meta_tags(inventory), read_documents(inventory)
    graph = Graph(documents)
    known = {DUBLIN_CORE.sub("dc.", name): values for name, values in tags.items()}

    def meta(*names: str) -> list[str]:
        return [value for name in names for value in known.get(name, ())]

    window = _first(node.text() for node, _, _ in inventory.by_tag["title"] if not _is_drawn(node)) or ""
    sites = meta("og:site_name", "application-name") + graph.site_names()
    titles = graph.says("headline")[:1] + [html.unescape(title) for title in meta(*TITLES)]
    record.title = choose_title(titles, window, blocks, sites + shown_site_names(blocks, _addresses(inventory, url)))
    root = page.root.attributes if page.root else {}
    record.language = _first([root.get("lang"), root.get("xml:lang")], meta(*LANGUAGES), graph.says("inLanguage"))
    credits = [graph.says("author") or graph.says("creator"), *map(meta, AUTHORS)]
    if meta("twitter:label1") == ["Written by"]:
        credits.append(meta("twitter:data1"))
    record.authors = meta("citation_author") or _authors(credits, sites)
    record.description = _first(map(html.unescape, meta(*DESCRIPTIONS)), graph.says("description"))
    keywords = next(filter(None, map(meta, KEYWORDS)), graph.says("keywords"))
    record.keywords = [keyword for line in keywords for keyword in KEYWORD_SEPARATOR.split(line)]
    record.created = _date(
        graph.says("datePublished"),
        meta(*CREATED),
        graph.says("uploadDate"),
        graph.says("dateCreated"),
        _marked_dates(_published(inventory)),
    )
    record.modified = _date(
        graph.says("dateModified"),
        meta(*MODIFIED),
        _marked_dates(node for node, _, _ in inventory.with_property("dateModified")),
    )
    licences = (
        attributes.get("href") for node, _, attributes in inventory.related("license") if not is_of_picture(node)
    )
    record.license = _first(licences, graph.licences(), meta(*LICENCES))
    plain_tags = {name: values[0] if len(values) == 1 else values for name, values in tags.items()}
    robots = re.split(r"[,;\s]+", re.sub(r":\s+", ":", ",".join(meta("robots", "mediacrawl")).lower()))
    record.robots = clean_lines(robots + tdm_directives(meta("tdm-reservation")))
    record.opt_out = opt_outs_among(record.robots)
    raw = {"title": window, "meta": plain_tags, "json_ld": documents}
    record.raw = {name: value for name, value in raw.items() if value}
    return Declared(sites, documents, [graph.types(), *meta("og:type")], graph.is_paid_article())


def date_in_address(inventory: Inventory, url: str | None) -> str | None:
    found = (DATED_PATH.search(address) for address in _addresses(inventory, url))
    return _date("-".join(filter(None, match.groups())) for match in found if match)


def _addresses(inventory: Inventory, url: str | None) -> list[str]:
    canonical = [attributes.get("href") for _, tag, attributes in inventory.related("canonical") if tag == "link"]
    shared = [each.get("content") for _, _, each in inventory.by_tag["meta"] if each.get("property") == "og:url"]
    return list(filter(None, [url, *canonical, *shared]))


def _is_drawn(title: LexborNode) -> bool:
    """Whether it is that of an SVG picture."""
    holder = title.parent
    while holder and holder.tag != "svg":
        holder = holder.parent
    return holder is not None


def _published(inventory: Inventory) -> Iterator[LexborNode]:
    yield from (node for node, _, _ in inventory.with_property("datePublished"))
    for node, _, attributes in inventory.by_tag["time"] + inventory.by_tag["abbr"]:
        if "pubdate" in attributes or "dt-published" in (attributes.get("class") or ""):
            yield node


def _marked_dates(nodes: Iterable[LexborNode]) -> Iterator[str]:
    for node in islice(nodes, MAX_MARKED):
        if not is_elsewhere(node):
            yield from filter(None, (*map(node.attributes.get, ("datetime", "content", "title")), node.text()))


def _meta_tags(inventory: Inventory) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for node, _, attributes in inventory.by_tag["meta"]:
        if (content := (attributes.get("content") or "").strip()) and not (
            attributes.get("itemprop") in OWN_PROPERTIES and is_of_other_item(node)
        ):
            names = filter(None, map(attributes.get, ("property", "name", "http-equiv", "itemprop")))
            for name in dict.fromkeys(" ".join(names).lower().split()):
                tags.setdefault(name, []).append(content)
    return tags


def _authors(credits: list[list[str]], sites: list[str]) -> list[str]:
    """A site that names itself as the author is believed only if no person is named."""
    stated, own = list(filter(None, map(stated_names, credits))), set(map(key_of, sites))
    people = next((names for names in stated if not set(map(key_of, names)) <= own), None)
    return people or next(iter(stated), [])


def _first(*choices: Iterable[str | None]) -> str | None:
    return next((value for values in choices for value in values if value and value.strip()), None)


def _date(*choices: Iterable[str]) -> str | None:
    return next((date for values in choices for value in values if (date := iso_date(value))), None)
