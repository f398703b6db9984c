"""Reads what a page says about itself: JSON-LD, microdata, OpenGraph, Dublin Core, meta tags and bylines."""

import html
import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.formats.html.bylines import shown_authors, shown_date, stated_names
from mediacrawl_extractors.formats.html.json_ld import Graph, read_documents
from mediacrawl_extractors.formats.html.titles import choose_title
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.normalize import clean_lines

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


def read_metadata(page: LexborHTMLParser, record: Record) -> None:
    tags, documents = _meta_tags(page), read_documents(page)
    graph = Graph(documents)
    known = {DUBLIN_CORE.sub("dc.", name): values for name, values in tags.items()}

    def meta(*names: str) -> list[str]:
        return [value for name in names for value in known.get(name, ())]

    window = _first(node.text() for node in page.css("title:not(svg title)")) or ""
    sites = meta("og:site_name", "application-name") + graph.site_names()
    titles = graph.says("headline")[:1] + [html.unescape(title) for title in meta(*TITLES)]
    record.title = choose_title(titles, window, _heading(page), sites)
    root = page.root.attributes if page.root else {}
    record.language = _first([root.get("lang"), root.get("xml:lang")], meta(*LANGUAGES), graph.says("inLanguage"))
    credits = [graph.says("author") or graph.says("creator"), *map(meta, AUTHORS)]
    record.authors = meta("citation_author") or _authors(page, credits, sites, record.language or "")
    record.description = _first(map(html.unescape, meta(*DESCRIPTIONS)), graph.says("description"))
    keywords = next(filter(None, map(meta, KEYWORDS)), graph.says("keywords"))
    record.keywords = [keyword for line in keywords for keyword in KEYWORD_SEPARATOR.split(line)]
    record.created = (
        _date(graph.says("datePublished"), meta(*CREATED), graph.says("uploadDate"), graph.says("dateCreated"))
        or shown_date(page, ['[itemprop~="datePublished"]'])
        or shown_date(page)
    )
    record.modified = _date(graph.says("dateModified"), meta(*MODIFIED)) or shown_date(
        page, ['[itemprop~="dateModified"], time.updated']
    )
    licences = (node.attributes.get("href") for node in page.css('[rel~="license" i]'))
    record.license = _first(licences, graph.says("license"), meta(*LICENCES))
    plain_tags = {name: values[0] if len(values) == 1 else values for name, values in tags.items()}
    robots = re.split(r"[,;\s]+", re.sub(r":\s+", ":", ",".join(meta("robots", "mediacrawl")).lower()))
    record.robots = clean_lines(robots)
    raw = {"title": window, "meta": plain_tags, "json_ld": documents}
    record.raw = {name: value for name, value in raw.items() if value}


def _meta_tags(page: LexborHTMLParser) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for node in page.css("meta[content]"):
        attributes = node.attributes
        if content := (attributes["content"] or "").strip():
            names = filter(None, map(attributes.get, ("property", "name", "http-equiv", "itemprop")))
            for name in dict.fromkeys(" ".join(names).lower().split()):
                tags.setdefault(name, []).append(content)
    return tags


def _heading(page: LexborHTMLParser) -> str:
    """The first main heading, passing over a masthead that links to the home page."""
    headings = (node for node in page.css("h1") if not node.css_first('a[href="/"], a[rel~="home"]'))
    return _first(node.text() for node in headings) or ""


def _authors(page: LexborHTMLParser, credits: list[list[str]], sites: list[str], language: str) -> list[str]:
    """A site that names itself as the author is believed only if no person is named."""
    stated = list(filter(None, map(stated_names, credits)))
    people = next((names for names in stated if not set(names) <= set(sites)), None)
    return people or shown_authors(page, language) or next(iter(stated), [])


def _first(*choices: Iterable[str | None]) -> str | None:
    return next((value for values in choices for value in values if value and value.strip()), None)


def _date(*choices: Iterable[str]) -> str | None:
    return next((date for values in choices for value in values if (date := iso_date(value))), None)
