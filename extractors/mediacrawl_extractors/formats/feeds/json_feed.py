"""JSON Feed 1 and 1.1. It is turned into the Atom feed that says the same."""

import json

from lxml import etree

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.catalogues.entries import Node, each, nodes
from mediacrawl_extractors.formats.feeds.feed import read_tree
from mediacrawl_extractors.formats.feeds.loose_xml import FORBIDDEN
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text

TEXTS = {
    "title": "title", "description": "subtitle", "language": "language", "summary": "summary", "tags": "category",
    "content_text": "content", "date_published": "published", "date_modified": "updated", "id": "guid",
    "icon": "image", "image": "image", "banner_image": "image",
}  # fmt: skip
RELATIONS = {"url": "alternate", "home_page_url": "alternate", "external_url": "alternate", "next_url": "next"}


def read(source: Source, draft: Draft) -> None:
    try:
        feed = json.loads(decode_text(source.read(), source.declared_type), strict=False)
    except (ValueError, RecursionError) as error:
        raise Corrupt(f"it is not well-formed JSON: {error}") from None
    root = _fill(etree.Element("feed"), feed)
    for item in nodes(feed.get("items")):
        _fill(etree.SubElement(root, "entry"), item)
    read_tree(root, draft)


def _fill(element: Element, fields: Node) -> Element:
    if markup := _text(fields.get("content_html")):
        etree.SubElement(element, "content", type="html").text = markup
        fields = fields | {"content_text": None}
    for key, tag in TEXTS.items():
        for text in filter(None, map(_text, each(fields.get(key)))):
            etree.SubElement(element, tag, type="text").text = text
    for key, relation in RELATIONS.items():
        if address := _text(fields.get(key)):
            etree.SubElement(element, "link", rel=relation, href=address)
    for author in nodes(fields.get("authors") or fields.get("author")):
        etree.SubElement(element, "author").text = _text(author.get("name"))
    for file in nodes(fields.get("attachments")):
        etree.SubElement(element, "enclosure", url=_text(file.get("url")), type=_text(file.get("mime_type")))
    return element


def _text(value: object) -> str:
    return FORBIDDEN.sub("", value) if isinstance(value, str) else ""
