"""Catalogues in JSON or XML. Their text is read as any other's. These modules add their links and facts."""

import json
import re
from collections.abc import Callable

from mediacrawl_extractors.detect.catalogues import is_wordpress_list, may_be_iiif
from mediacrawl_extractors.detect.textual import root_name
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues import bucket, iiif, mediawiki, oai_pmh, wordpress
from mediacrawl_extractors.formats.feeds.links import link_outlines
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely

XML_READERS = {"oai-pmh": oai_pmh.read, "listbucketresult": bucket.read, "opml": link_outlines}
MEDIAWIKI = re.compile(r'\s*\{\s*"(?:batchcomplete|continue|query|warnings|limits)"')


def read_json(text: str, draft: Draft) -> None:
    """Sets the record's `catalogue` if it is one."""
    read: Callable[[object, Draft], None]
    if may_be_iiif(text):
        read = iiif.read
    elif is_wordpress_list(draft.base_url) or '"wp\\/v2"' in text:
        read = wordpress.read
    elif MEDIAWIKI.match(text):
        read = mediawiki.read
    else:
        return
    try:
        data = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        draft.missing("corrupt", "it is not well-formed JSON, so what it says of its files is left out")
    else:
        read(data, draft)


def read_xml(text: str, draft: Draft) -> None:
    if read := XML_READERS.get(root_name(text)):
        read(parse_loosely(text, draft), draft)
