"""The listing of an S3 bucket, in both versions, as other object stores give it too."""

from urllib.parse import quote, unquote_plus, urlencode

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues.entries import date_of, list_file, query_of
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.links import Facts

POSITIONS = ("marker", "continuation-token", "start-after")


def read(root: Element, draft: Draft) -> None:
    def key_at(element: Element, name: str) -> str:
        key: str = element.findtext("{*}" + name) or ""
        return unquote_plus(key) if is_encoded else key

    catalogue = draft.record.catalogue = Catalogue("bucket")
    address, is_encoded = (draft.base_url or "").partition("?")[0], root.findtext("{*}EncodingType") == "url"
    last = ""
    for item in root.iterfind("{*}Contents"):
        last = key_at(item, "Key")
        # Consoles make an empty object for each folder.
        if last and not last.endswith("/"):
            facts = Facts(created=date_of(item.findtext("{*}LastModified")))
            list_file(draft, f"{address.removesuffix('/')}/{quote(last)}", facts)
    query = {name: value for name, value in query_of(draft).items() if name not in POSITIONS}
    for folder in root.iterfind("{*}CommonPrefixes"):
        last = max(last, prefix := key_at(folder, "Prefix"))
        draft.link(f"{address}?{urlencode(query | {'prefix': prefix}, quote_via=quote)}", prefix, "catalogue")
    if (root.findtext("{*}IsTruncated") or "").strip().lower() == "true":
        token = root.findtext("{*}NextContinuationToken")
        catalogue.next = {"continuation-token": token} if token else {"marker": key_at(root, "NextMarker") or last}
