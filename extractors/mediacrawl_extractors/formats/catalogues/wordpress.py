"""The media library in WordPress's REST API. Its next page is named in a header, which the crawler reads."""

from contextlib import suppress
from datetime import UTC, datetime

from mediacrawl_extractors.detect.catalogues import is_wordpress_list, media_list_behind
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues.entries import (
    Node,
    date_of,
    each,
    line,
    lines,
    list_file,
    node,
    nodes,
    prose,
)
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.links import Facts


def read(data: object, draft: Draft) -> None:
    if isinstance(data, list) and is_wordpress_list(draft.base_url):
        draft.record.catalogue = Catalogue("wordpress")
        for item in nodes(data):
            url, original = item.get("source_url"), node(item, "media_details").get("original_image")
            # It serves a smaller copy in place of a large upload.
            if isinstance(url, str) and isinstance(original, str):
                url = f"{url.rpartition('/')[0]}/{original}"
            list_file(draft, url, _facts(item))
    elif draft.base_url and "wp/v2" in each(node(data).get("namespaces")):
        draft.link(media_list_behind("https://api.w.org/", draft.base_url) or "", None, "catalogue")


def _facts(item: Node) -> Facts:
    embedded = node(item, "media_details", "image_meta")
    uploaders = [person.get("name") for person in nodes(node(item, "_embedded").get("author"))]
    return Facts(
        line(node(item, "title").get("rendered")),
        prose(node(item, "caption").get("rendered")) or prose(item.get("alt_text")),
        lines(embedded.get("credit")) or lines(*uploaders),
        lines(*each(embedded.get("keywords"))),
        _taken(embedded) or date_of(item.get("date")),
        line(embedded.get("copyright")),
    )


def _taken(embedded: Node) -> str | None:
    """The camera's clock, which has no time zone."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        if seconds := int(embedded.get("created_timestamp", 0)):
            return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat()
    return None
