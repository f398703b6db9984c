"""Tells which JSON and XML may be a catalogue, without parsing it, and where a page says that its site has one."""

import re
from urllib.parse import unquote

IIIF = re.compile(r'"(?:@context|protocol)"\s*+:[^{}]{0,500}?iiif\.io\\?/api\\?/(?:presentation|image)')
WORDPRESS_URL = re.compile(r"/wp/v2/media/?(?:[?&]|$)")
MEDIAWIKI_LIST = (
    "action=query&format=json&generator=allimages&gailimit=50&prop=imageinfo&iiprop=url|user|timestamp|extmetadata"
)
WORDPRESS_LIST = "per_page=100&orderby=id&order=asc&_embed=author"
CATALOGUE_RELATIONS = ("edituri", "https://api.w.org/")


def may_be_iiif(json_text: str) -> bool:
    return "iiif.io" in json_text and bool(IIIF.search(json_text))


def is_wordpress_list(url: str | None) -> bool:
    """Only its address tells, since a page of it may be empty."""
    return bool(WORDPRESS_URL.search(unquote(url or "")))


def media_list_behind(relation: str, target: str) -> str | None:
    """The address of a site's media list, from the <link> that names its API."""
    if relation == "edituri":
        return target.removesuffix("action=rsd") + MEDIAWIKI_LIST if target.endswith("api.php?action=rsd") else None
    return f"{target.rstrip('/')}/wp/v2/media{'&' if '?' in target else '?'}{WORDPRESS_LIST}" if target else None
