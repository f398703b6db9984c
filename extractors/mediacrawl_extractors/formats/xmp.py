"""XMP, the metadata packet that PDFs and pictures share."""

from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.licences import best_licence
from mediacrawl_extractors.text.normalize import KEYWORD_GAP
from mediacrawl_extractors.text.opt_outs import opt_outs_in_xmp

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# A file may give these any prefix, and older ones do.
PREFIXES = {
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/xap/1.0/rights/": "xmpRights",
    "http://ns.adobe.com/pdf/1.3/": "pdf",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://creativecommons.org/ns#": "cc",
    "http://ns.useplus.org/ldf/xmp/1.0/": "plus",
    "http://www.w3.org/ns/tdmrep/": "tdm",
    "http://www.w3.org/ns/tdmrep#": "tdm",
}
RIGHTS = ("cc:license", "dc:rights", "xmpRights:UsageTerms", "xmpRights:WebStatement")
# What some programs write where there is no title or author.
PLACEHOLDERS = ("untitled", "'untitled'", "unknown", "()")


def read_xmp(packet: bytes, record: Record) -> None:
    """Fills in what the record lacks, and keeps the properties in `raw`. Raises Corrupt for a malformed packet."""
    if b"<" not in packet:
        return
    try:
        # Padding may follow the packet.
        properties = _properties(safe_xml.parse(packet[: packet.rfind(b">") + 1].lstrip()))
    except ExtractionError as error:
        raise Corrupt("its XMP metadata is damaged") from error
    record.raw.update({name: values[0] if len(values) == 1 else values for name, values in properties.items()})
    record.opt_out = opt_outs_in_xmp(record.raw)

    def every(*names: str) -> list[str]:
        return [value for name in names for value in properties.get(name, ()) if value.lower() not in PLACEHOLDERS]

    def first(*names: str) -> str | None:
        return next(iter(every(*names)), None)

    record.title = record.title or first("dc:title", "pdf:Title")
    record.description = record.description or first("dc:description")
    record.license = record.license or best_licence(every(*RIGHTS))
    record.created = record.created or iso_date(first("photoshop:DateCreated", "xmp:CreateDate"))
    record.modified = record.modified or iso_date(first("xmp:ModifyDate"))
    if not record.keywords:
        record.keywords = keywords_in(every("dc:subject")) + keywords_in(every("pdf:Keywords"))
    creators = [name for value in every("dc:creator") for name in value.split(";")]
    # The format's own field often holds only the first author, or all of them in one string.
    if len(creators) > len(record.authors):
        record.authors = creators


def keywords_in(values: list[str]) -> list[str]:
    """A list is split already, and a keyword in it may hold a comma."""
    return KEYWORD_GAP.split(values[0]) if len(values) == 1 else values


def _properties(root: Element) -> dict[str, list[str]]:
    """The simple values and lists. Structures, such as editing history and previews, are left out."""
    properties = {}
    for description in (found for rdf in root.iter(f"{RDF}RDF") for found in rdf.iterchildren(f"{RDF}Description")):
        prefixes = {uri: prefix for prefix, uri in description.nsmap.items()}
        for tag, value in description.items():
            if tag.startswith("{") and not tag.startswith(RDF) and value.strip():
                properties[_name(tag, prefixes)] = [value.strip()]
        for element in description:
            if values := _values(element):
                properties[_name(element.tag, prefixes, element.prefix)] = values
    return properties


def _name(tag: str, prefixes: dict[str, str], own_prefix: str | None = None) -> str:
    uri, _, name = tag.lstrip("{").rpartition("}")
    prefix = PREFIXES.get(uri) or own_prefix or prefixes.get(uri)
    return f"{prefix}:{name}" if prefix else name


def _values(element: Element) -> list[str]:
    items = sorted(element.iterfind(f"*/{RDF}li"), key=lambda item: item.get(LANGUAGE) != "x-default")
    return [text for item in items or [element] if (text := (item.text or item.get(f"{RDF}resource", "")).strip())]
