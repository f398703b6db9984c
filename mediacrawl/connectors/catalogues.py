"""Catalogues in pages: OAI-PMH, the media lists of MediaWiki and WordPress, and buckets."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from urllib.parse import parse_qsl, quote, urlencode

from msgspec.structs import replace

from mediacrawl.connectors.base import Connector, Cursor, Listing
from mediacrawl_extractors import Catalogue, Record

log = logging.getLogger(__name__)

PROTOCOLS = ("oai-pmh", "mediawiki", "wordpress", "bucket")
# OAI-PMH allows none of these beside a resumption token.
SELECTION = ("metadataPrefix", "set", "from", "until")
DAY = len("2000-01-01")


class Catalogues(Connector):
    name = "catalogue"
    is_inventory = True
    failure = "catalogue"

    def recognizes(self, records: Sequence[Record]) -> bool:
        return records[0].catalogue is not None and records[0].catalogue.protocol in PROTOCOLS

    def read(self, records: Sequence[Record], cursor: Cursor) -> Listing:
        record = records[0]
        if (page := record.catalogue) is None or page.refusal:
            return _after_refusal(record.source, cursor, page.refusal if page else None)
        if page.unlinked:
            log.warning(
                "%s: %d of the items on a page give no address, and get no record", record.source, page.unlinked
            )
        mark = hashlib.sha256(repr([link.url for link in record.links] or page.next).encode()).hexdigest()[:16]
        if page.next and mark == cursor.landmark:
            return Listing([], Cursor(cursor.first_url, cursor.first_url), fault="its pages run in a circle")
        if record.error:
            # A page may be cut short, unless it ends with OAI-PMH's token. One bad item must not end a harvest.
            if not (page.next and page.protocol == "oai-pmh"):
                return Listing(record.links, cursor, fault=record.error.message, items=page.items)
            log.warning("%s: a page may have lost items: %s", record.source, record.error.message)
        began = cursor.began if cursor.pages else page.as_of
        if not page.next:
            start = _asking_for_changes(record.source, page, began)
            return Listing(record.links, Cursor(start, start), items=page.items)
        pages = cursor.pages + 1
        is_token_alone = page.protocol == "oai-pmh" and not cursor.repeats_query
        url = _with(cursor.first_url or record.source, page.next, without=SELECTION if is_token_alone else ())
        # Moving the landmark at each power of two finds a circle of any length.
        landmark = mark if pages.bit_count() == 1 else cursor.landmark
        cursor = replace(cursor, url=url, pages=pages, began=began, landmark=landmark)
        return Listing(record.links, cursor, has_more=True, items=page.items)


def _after_refusal(url: str, cursor: Cursor, refusal: str | None) -> Listing:
    if refusal and refusal.startswith("badArgument") and cursor.url and cursor.pages and not cursor.repeats_query:
        again = _with(cursor.first_url or url, dict(parse_qsl(cursor.url.partition("?")[2])))
        return Listing([], replace(cursor, url=again, repeats_query=True), has_more=True)
    if restarted := cursor.restarted():
        return Listing([], restarted, has_more=True)
    # The next run tries the same place again, and may then start anew.
    return Listing([], replace(cursor, furthest=0), fault=refusal or "its answer is no catalogue")


def _asking_for_changes(url: str, page: Catalogue, since: str | None) -> str | None:
    """Every repository takes a day for `from`, but not every one a time."""
    if page.protocol != "oai-pmh" or not since or "resumptionToken=" in url or "until=" in url:
        return None
    return _with(url, {"from": since[:DAY]})


def _with(url: str, parameters: Mapping[str, str], without: Sequence[str] = ()) -> str:
    address, _, query = url.partition("?")
    kept = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in (*parameters, *without)]
    return f"{address}?{urlencode([*kept, *parameters.items()], quote_via=quote)}"
