"""What a feed's item says of a file that it offers."""

import re

from lxml import etree

from mediacrawl_extractors.formats.feeds.fields import Fields
from mediacrawl_extractors.formats.feeds.loose_xml import text_of
from mediacrawl_extractors.formats.html.links.words import paragraphs_of
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.links import Facts, LinkRole
from mediacrawl_extractors.text.normalize import clean_line, clean_lines

NOTES = ("content:encoded", "content", "description", "summary", "itunes:summary", "dc:description", "itunes:subtitle")
# RSS spells an author as "address (Name)", or as the address alone.
ADDRESS = re.compile(r"[^\s@]++@\S++(?:\s++\((.+)\))?")


def facts_of(file: Element, role: LinkRole, item: Fields, heading: Facts, channel: Facts, feed: Record) -> Facts | None:
    """Media RSS may describe the file, its group, the item or the channel, and the nearest counts.

    An item is about its recording or its document. A picture may only illustrate it, and be someone else's work.
    """
    holder = file.getparent()
    group = [Fields(holder)] if holder is not None and holder is not item.element else []
    facts = Facts()
    for fields in (Fields(file), *group, item):
        facts |= _in_media_rss(fields)
    licence = _licence(item.related("license") + item.all("license", "podcast:license", "dc:rights", "rights"))
    facts |= Facts(clean_line(heading.title), created=heading.created, license=licence)
    if role == "image":
        return facts | channel or None
    notes = max((_words(body) or "" for body in item.all(*NOTES)), key=len, default="")
    authors = _people(item.all("itunes:author") or item.all("dc:creator") or item.all("author"))
    facts |= Facts(None, notes or None, authors, clean_lines(item.text("itunes:keywords").split(",")))
    return facts | channel | Facts(authors=clean_lines(feed.authors), license=clean_line(feed.license)) or None


def channel_facts(channel: Fields) -> Facts:
    """What Media RSS says there holds for every file, but for the title and the description."""
    stated = _in_media_rss(channel)
    return Facts(authors=stated.authors, keywords=stated.keywords, license=stated.license)


def _in_media_rss(fields: Fields) -> Facts:
    return Facts(
        clean_line(_words(fields.first("media:title"))),
        _words(fields.first("media:description")),
        _people(fields.all("media:credit")),
        clean_lines(fields.text("media:keywords").split(",")),
        license=_licence(fields.all("media:license", "media:copyright")),
    )


def _licence(elements: list[Element]) -> str | None:
    stated = (element.get("href") or element.get("url") or text_of(element) for element in elements)
    return next(filter(None, map(clean_line, stated)), None)


def _people(elements: list[Element]) -> list[str]:
    names = (Fields(element).text("name") or text_of(element) for element in elements)
    return clean_lines((found[1] or "") if (found := ADDRESS.fullmatch(name)) else name for name in names)


def _words(element: Element | None) -> str | None:
    if element is None:
        return None
    return paragraphs_of(
        etree.tostring(element, encoding="unicode", with_tail=False) if len(element) else text_of(element)
    )
