"""What can be told of a resource before all of it has come."""

from collections.abc import Set

import aiohttp

from mediacrawl_extractors import (
    OLE_SIGNATURE,
    STREAMED,
    ZIP_SIGNATURES,
    Source,
    detect_type,
    formats_by_mime,
    is_textual,
    size_limit,
)

ZIP_KINDS = frozenset({"archive", "document", "spreadsheet", "presentation", "diagram", "other"})
OLE_KINDS = frozenset({"email", "document", "spreadsheet", "presentation", "diagram", "other"})
# Other sound is in containers whose list of tracks may come late.
ONLY_SOUND = ("audio/mpeg", "audio/aac", "audio/flac", "audio/wav", "audio/aiff", "audio/amr")
LIVE_TYPES = ("multipart/x-mixed-replace", "text/event-stream")


def is_live(response: aiohttp.ClientResponse) -> bool:
    """Whether its headers are those of a camera, an event stream or a radio station."""
    if response.content_length is not None:
        return False
    declared = response.headers.get("Content-Type", "").lower()
    return declared.startswith(LIVE_TYPES) or any(name in response.headers for name in ("icy-name", "icy-br"))


def limit_for(head: Source) -> int:
    """A ZIP file's start does not tell which format it is, so it gets the largest of their limits."""
    return STREAMED if head.read(4) in ZIP_SIGNATURES else size_limit(detect_type(head), None)


def possible_kinds(head: Source) -> Set[str] | None:
    """None if it may be anything, or may lead to more: text of any sort, and gzip, which may hold a sitemap."""
    start = head.read()
    if start.startswith(ZIP_SIGNATURES):
        return ZIP_KINDS
    if start.startswith(OLE_SIGNATURE):
        return OLE_KINDS
    mime = detect_type(head)
    format = formats_by_mime().get(mime)
    # A type that only the name or the server suggests is not certain.
    if not format or is_textual(mime) or mime == "application/gzip" or mime != detect_type(Source(head.name, start)):
        return None
    return {"audio", "video"} if format.kind in ("audio", "video") and mime not in ONLY_SOUND else {format.kind}
