"""RSS 0.9x, 1.0 and 2.0 and Atom, with the podcast and Media RSS extensions."""

import html
import re
from base64 import b64decode
from contextlib import suppress

from lxml import etree

from mediacrawl_extractors import blocks
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.facts import channel_facts
from mediacrawl_extractors.formats.feeds.fields import Fields, stated_base, usual_name
from mediacrawl_extractors.formats.feeds.links import link_channel, link_item, pages_of
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely, text_of
from mediacrawl_extractors.formats.html.content import fragments
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.formats.html.links import read_embedded
from mediacrawl_extractors.formats.text import xml_text
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model.blocks import PARAGRAPH
from mediacrawl_extractors.model.links import Facts
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.decoding import decode_text

XML = "{http://www.w3.org/XML/1998/namespace}"
BODIES = (
    "content:encoded", "content", "yandex:full-text", "description", "summary", "itunes:summary", "dc:description",
)  # fmt: skip
DATES = (
    "pubdate", "published", "issued", "dc:date", "prism:publicationdate", "dc:issued", "dc:created", "updated",
    "modified", "dc:modified",
)  # fmt: skip
# Only a whole entity: in a URL, `&copy=1` is a parameter.
ENTITY = re.compile(r"&#?\w++;")
TAG = re.compile(r"</[a-z][a-z0-9]*>|<(?:br|p|img|hr|li)\b[^<>]*+>", re.IGNORECASE)
# A title may be about a tag, as in "The <img> element".
TAG_IN_TITLE = re.compile(r"</[a-z][a-z0-9]*>|<br\s*+/?>|<img\s", re.IGNORECASE)
# RSS spells an author as "address (Name)".
ADDRESS_AND_NAME = re.compile(r"[^\s@]++@\S++\s++\((.+)\)")


def read(source: Source, draft: Draft) -> None:
    text = decode_text(source.read(), source.declared_type)
    root = parse_loosely(text, draft)
    if not read_tree(root, draft):
        xml_text.write(text, draft)
    elif "\ufffd" in text:
        draft.missing("encoding", "some of its characters were lost in its encoding")


def read_tree(root: Element, draft: Draft) -> bool:
    """False if it is no feed: other vocabularies call their root "feed" too."""
    channel = Fields(next(root.iter("{*}channel"), root))
    items = [Fields(item) for item in root.iter("{*}item", "{*}entry") if not _is_nested(item)]
    if not items and not channel.text("title"):
        return False
    _describe(channel, root, draft)
    record, shared = draft.record, channel_facts(channel)
    record.authors, record.license = record.authors or shared.authors, record.license or shared.license
    address = draft.base_url
    draft.base_url = stated_base(channel.element, address) or address
    link_channel(channel, draft)
    for item in items:
        _read_item(item, shared, address, draft)
        draft.allow()
    return True


def _is_nested(item: Element) -> bool:
    """An extension may use the same name for its own lists."""
    return usual_name(item.tag).startswith("other:") and bool(list(item.iterancestors("{*}item", "{*}entry")))


def _describe(channel: Fields, root: Element, draft: Draft) -> None:
    record = draft.record
    record.title = _plain(channel.first("title", "dc:title"), draft)
    record.description = _plain(channel.first("description", "subtitle", "tagline", "itunes:summary"), draft, TAG)
    people = channel.all("author", "dc:creator", "itunes:author") or channel.all("managingeditor")
    record.authors = [_person(person) for person in people]
    topics = channel.all("category", "dc:subject", "itunes:category")
    record.keywords = [
        topic.get("label") or topic.get("term") or topic.get("text") or text_of(topic) for topic in topics
    ]
    record.keywords += channel.text("itunes:keywords").split(",")
    record.language = channel.text("language", "dc:language") or root.get(XML + "lang")
    record.created = iso_date(channel.text("pubdate", "dc:date"))
    record.modified = iso_date(channel.text("lastbuilddate", "updated", "modified"))
    licence = next((link.get("href") for link in channel.related("license")), None)
    record.license = licence or channel.text("license", "podcast:license", "copyright", "rights", "dc:rights")
    record.raw = channel.plain_values()


def _read_item(item: Fields, channel: Facts, address: str | None, draft: Draft) -> None:
    draft.base_url = stated_base(item.element, address) or address
    title = _plain(item.first("title", "dc:title", "itunes:title", "media:title"), draft)
    date = next(filter(None, (iso_date(text_of(stated)) for stated in item.all(*DATES))), None)
    link_item(item, title, date, channel, draft)
    # Its content was written for its page, and feed readers resolve it so.
    page = next(filter(None, map(draft.resolve, pages_of(item))), "")
    bodies = []
    for body in item.all(*BODIES) or item.within("media:description"):
        draft.base_url = stated_base(body, address) or (page if page.startswith("http") else address)
        bodies.append(_parts(body, draft))
    by_text = {" ".join(fragments.text_of(body).split()): body for body in bodies}
    # A summary is often the opening of the full text, or a copy of it.
    whole = max(by_text, key=len, default="")
    kept = [text for text in by_text if text[:60] not in whole] + [whole]
    with draft.segment("section", name=title):
        draft.add(blocks.Element("heading", title, level=1))
        for part in (part for text in kept if text != title for part in by_text.get(text, ())):
            # The item's own headings come under its title.
            if isinstance(part, blocks.Element) and part.kind == "heading":
                part.level = max(part.level or 1, 2)
            draft.add(part)


def _plain(element: Element | None, draft: Draft, markup: re.Pattern[str] = TAG_IN_TITLE) -> str:
    return "" if element is None else fragments.text_of(_parts(element, draft, markup))


def _parts(element: Element, draft: Draft, markup: re.Pattern[str] = TAG) -> list[Part]:
    """Its content, whether that came as text, as escaped HTML or as XHTML. The links in it are listed."""
    text = text_of(element)
    if element.get("mode") == "base64":
        with suppress(ValueError):
            text = b64decode(text).decode()
    if len(element):
        for inner in element.iter("{*}*"):
            inner.tag = str(inner.tag).rpartition("}")[2].rpartition(":")[2]
        element.tag = "div"
        text = etree.tostring(element, encoding="unicode", method="html", with_tail=False)
    elif element.get("type") in ("text", "text/plain"):
        return _paragraphs(text)
    elif not markup.search(text):
        return _paragraphs(ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    page = parse(text)
    read_embedded(page, draft)
    return fragments.read_fragment(page, draft, draft.base_url).parts


def _paragraphs(text: str) -> list[Part]:
    return [blocks.Element("paragraph", paragraph) for paragraph in PARAGRAPH.findall(text)]


def _person(element: Element) -> str:
    name = Fields(element).text("name") or text_of(element)
    return found[1] if (found := ADDRESS_AND_NAME.fullmatch(name)) else name
