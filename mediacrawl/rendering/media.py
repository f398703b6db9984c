"""Tells which of a page's requests are for media or documents, which the crawl fetches as resources of their own."""

import mimetypes
import re

from mediacrawl import urls
from mediacrawl_extractors import LinkRole

# Python's own table, which is the same on every machine, and what it lacks.
TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".webp": "image/webp", ".m4a": "audio/mp4", ".ogg": "audio/ogg", ".flac": "audio/flac", ".mkv": "video/x-matroska",
    ".m4v": "video/mp4", ".ts": "video/mp2t", ".m4s": "video/iso.segment", ".vtt": "text/vtt",
    **dict.fromkeys((".docx", ".xlsx", ".pptx"), "application/vnd.openxmlformats"),
}  # fmt: skip
ROLES: dict[LinkRole, re.Pattern[str]] = {
    "video": re.compile(r"video/|.*mpegurl|application/dash\+xml"),
    "audio": re.compile(r"audio/"),
    "image": re.compile(r"image/"),
    "track": re.compile(r"text/vtt"),
    "download": re.compile(r"application/(pdf|msword|epub|vnd\.(ms-(excel|powerpoint)|openxmlformats|oasis))"),
}
SEGMENT = re.compile(r"(\.(ts|m4s|cmf[av])|\b(seg(ment)?|chunk|frag(ment)?)[-_]?\d+\.\w+|\binit\.mp4)$", re.IGNORECASE)
SEGMENT_TYPES = ("video/mp2t", "video/iso.segment")
PIXEL = re.compile(
    r"/_*(pixel|px|beacon|track(ing|er)?|collect|spacer|blank|1x1|utm)(\.\w+)?(\?|$)|\.gif\?.*=", re.IGNORECASE
)


def type_by_name(url: str) -> str:
    return TYPES.get("." + urls.split(url).filename.rpartition(".")[2].lower(), "")


def role_of(mime: str) -> LinkRole | None:
    return next((role for role, pattern in ROLES.items() if pattern.match(mime)), None)


def is_resource(url: str, mime: str) -> bool:
    """False for a stream's segment, and for a picture that only counts visitors."""
    if mime.startswith("image/"):
        return not PIXEL.search(url)
    return mime not in SEGMENT_TYPES and not SEGMENT.search(urls.split(url).filename)
