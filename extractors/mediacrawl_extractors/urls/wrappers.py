"""Finds the file that the address of a viewer or a resizer names."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from mediacrawl_extractors.urls.addresses import is_whole, role_by_name
from mediacrawl_extractors.urls.resolving import resolve

SHOWS_FILES = re.compile(r"view|reader|player|embed|pdf|flip|image|img|thumb|resiz", re.IGNORECASE)
SOURCE_KEYS = ("url", "src", "file", "href", "u", "uri", "source", "image", "img", "document", "doc", "pdf")
ROOTED = ("/", "http://", "https://")
PICTURE = r"\.(?:jpe?g|png|gif|webp|avif|tiff?)"
# Each resizer's address, and its original's.
RESIZERS = [
    (re.compile(pattern, re.IGNORECASE), original)
    for pattern, original in (
        # Cloudinary's fetch, imgproxy, Thumbor, ImageKit and the like end in the whole address.
        (r"https?://[^?#]+?/(https?)://?([^?#]+).*", r"\1://\2"),
        # Cloudflare and Nuxt put their options first.
        (r"(https?://[^/]+)/(?:cdn-cgi/image|_ipx)/[^/]+/+(.+)", r"\1/\2"),
        # Jetpack, and Thumbor without the scheme.
        (r"https?://i\d\.wp\.com/([^?#]+).*", r"https://\1"),
        (r"https?://[^/]+/(?:unsafe|[\w-]{27}=)/(?:[^/.]+/|filters:[^/]+/)+([\w-]+\.[\w.-]+/[^?#]+).*", r"https://\1"),
        # Cloudinary's and ImageKit's own pictures.
        (r"(.+/image/upload)(?:/(?:[^/]*,)?[whcqf]_[^/]+)+(/.+)", r"\1\2"),
        (r"(https?://[^?#]+)/tr:[^/]+(/.+)", r"\1\2"),
        # Wix and Storyblok put their options last.
        (rf"([^?#]+{PICTURE})/(?:v1|m)/.*", r"\1"),
        # These take them in the query.
        (
            r"(https?://(?:[\w-]+\.imgix\.net|images\.(?:ctfassets\.net|squarespace-cdn\.com|prismic\.io|unsplash\.com)"
            r"|cdn\.(?:sanity\.io|shopify\.com)|[^/]+/cdn/shop)/[^?#]+)\?(?:.*&)?(?:w|h|width|height|format)=.*",
            r"\1",
        ),
    )
]
MAY_WRAP = re.compile(r"[?#]|./http|/(?:cdn-cgi|_ipx|unsafe|upload|v1|m)/|\.wp\.com/|=/|/tr:").search
# PDF.js shows the file that its address names, and nothing else.
BARE_VIEWER = (b'id="outerContainer"', b'class="pdfViewer"')
MOST_LAYERS = 3


def original_of(picture: str) -> str | None:
    """The picture that a resizer's address makes a copy of. Both are absolute."""
    url = picture
    for _ in range(MOST_LAYERS):
        if not (inner := _in_query(url, takes_any=True) or _in_path(url)):
            break
        url = inner
    return None if url == picture else url


def file_in(url: str, is_embedded: bool = False) -> str | None:
    """The file that a link or a frame shows. A link's address must say that it shows one, unlike a share button's."""
    parts = urlsplit(url)
    if role_by_name(url) == "image":
        return original_of(url)
    says_so = bool(SHOWS_FILES.search(parts.path.rpartition("/")[2] or parts.path) or "view" in parts.netloc)
    if not (says_so or is_embedded):
        return None
    if "/" in parts.fragment and "=" not in parts.fragment and _names_file(parts.fragment):
        return resolve(url, parts.fragment)
    return _in_query(url, takes_any=says_so)


def file_in_bare_viewer(url: str, page: bytes) -> str | None:
    """The file, if the page at this address does nothing but show it."""
    return _in_query(url, takes_any=True) if all(mark in page for mark in BARE_VIEWER) else None


def _in_query(url: str, takes_any: bool) -> str | None:
    """With `takes_any`, a parameter's name may speak for a value that has no ending."""
    parts = urlsplit(url)
    for key, value in parse_qsl(f"{parts.query}&{parts.fragment}".replace("+", "%2B")):
        is_source = takes_any and key.lower() in SOURCE_KEYS and value.startswith(ROOTED) and not role_by_name(value)
        if (_names_file(value) or is_source) and is_whole(value):
            return resolve(url, value)
    return None


def _in_path(url: str) -> str | None:
    before, escaped, after = re.sub("%3a%2f%2f", "%3A%2F%2F", url).partition("%3A%2F%2F")
    url = before + unquote(escaped + after.partition("?")[0])
    return next((found.expand(original) for form, original in RESIZERS if (found := form.fullmatch(url))), None)


def _names_file(value: str) -> bool:
    return "." in value and role_by_name(value) not in (None, "link") and not value.startswith(("{", "["))
