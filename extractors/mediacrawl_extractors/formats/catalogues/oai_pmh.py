"""OAI-PMH 2.0. An item's facts are taken from Dublin Core, which every repository must offer."""

import re
from collections import defaultdict
from urllib.parse import urlencode, urlsplit

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues.entries import date_of, line, lines, list_file, prose, query_of
from mediacrawl_extractors.formats.feeds.loose_xml import text_of
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.links import Facts
from mediacrawl_extractors.urls.addresses import role_by_name

ADDRESS = re.compile(r"https?://[\w.:-]+(?:/\S*)?")
# Beside the identifier, these name an item's files in one repository or another, and other works too.
RELATED = ("relation", "source", "format", "description", "references", "hasPart", "hasFormat", "URI")


def read(root: Element, draft: Draft) -> None:
    catalogue = Catalogue("oai-pmh", as_of=text_of(root.find("{*}responseDate")) or None)
    query, address = query_of(draft), (draft.base_url or "").partition("?")[0]
    for record in root.iterfind("{*}*/{*}record"):
        _read_item(record, catalogue, draft)
        draft.allow()
    is_harvest = query.get("verb") == "ListRecords" or root.find("{*}ListRecords") is not None
    if is_harvest:
        draft.record.catalogue = catalogue
        if (error := root.find("{*}error")) is not None and error.get("code") != "noRecordsMatch":
            catalogue.refusal = f"{error.get('code')}: {text_of(error)}"[:200].removesuffix(": ")
        # The last page has an empty token, or in pycsw a zero.
        if (token := text_of(root.find("{*}ListRecords/{*}resumptionToken"))) not in ("", "0"):
            catalogue.next = {"verb": "ListRecords", "resumptionToken": token}
    # Any other answer, such as that to Identify, leads to the harvest.
    if address and not (is_harvest and query.get("metadataPrefix", "oai_dc") == "oai_dc"):
        kept = {name: value for name, value in query.items() if name not in ("identifier", "resumptionToken")}
        harvest = urlencode(kept | {"verb": "ListRecords", "metadataPrefix": "oai_dc"})
        draft.link(f"{address}?{harvest}", None, "catalogue")


def _read_item(record: Element, catalogue: Catalogue, draft: Draft) -> None:
    identifier = text_of(record.find("{*}header/{*}identifier"))
    if record.find("{*}header[@status='deleted']") is not None:
        catalogue.items[identifier] = []
        return
    fields: dict[str, list[str]] = defaultdict(list)
    for element in record.iterfind("{*}metadata//{*}*"):
        if not len(element) and (text := text_of(element)):
            fields[local_name(element)].append(text)
    if listed := _list_addresses(fields, draft):
        catalogue.items[identifier] = listed
    else:
        catalogue.unlinked += 1


def _list_addresses(fields: dict[str, list[str]], draft: Draft) -> list[str]:
    """Returns those that are the item's own."""
    host = urlsplit(draft.base_url or "").hostname
    own = list(filter(ADDRESS.fullmatch, fields["identifier"]))
    related = [text for name in RELATED for text in fields[name] if ADDRESS.fullmatch(text)]
    if not any(map(_is_file, own)):
        own += filter(_is_file, related)
    # A handle or a DOI may lead back to the repository. It is asked only if nothing else leads to the item.
    is_placed = any(_is_file(url) or url.split("/")[2].partition(":")[0] == host for url in own)
    facts = _facts(fields)
    links = [list_file(draft, url, facts, "link" if is_placed and not _is_file(url) else None) for url in own]
    for url in related:
        if url not in own:
            draft.link(url)
    return [link.url for link in links if link]


def _is_file(url: str) -> bool:
    return role_by_name(url) not in (None, "link")


def _facts(fields: dict[str, list[str]]) -> Facts:
    descriptions = (text for text in fields["abstract"] + fields["description"] if not ADDRESS.fullmatch(text))
    dates = filter(None, map(date_of, fields["created"] + fields["issued"] or fields["date"]))
    # "info:eu-repo/semantics/openAccess" is no licence.
    rights = sorted(fields["license"] + fields["rights"], key=lambda text: (text[:4] != "http", text[:5] == "info:"))
    return Facts(
        line(next(iter(fields["title"]), None)),
        prose(next(descriptions, None)),
        lines(*fields["creator"]),
        lines(*fields["subject"]),
        # The other dates tell when the repository took it in.
        min(dates, default=None),
        line(next(iter(rights), None)),
    )
