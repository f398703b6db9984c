"""Makes a link's target absolute, as a browser does."""

import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url, normalize_url

from mediacrawl_extractors.text.normalize import clean_line

# These carry their content, or code, in the URL itself: they point to nothing.
INLINE_SCHEMES = ("data:", "javascript:", "blob:", "about:", "vbscript:", "cid:")
# Most links need no respelling, and seeing that costs a quarter of what the URL parser does.
PLAIN = re.compile(
    r"(?:(https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++)|(?!//))(?:/(?![.%])[\w.~%,;=&+@:-]*+)++(?:\?[\w.~%,;=&+/:-]*+)?",
    re.ASCII,
)


def resolve(base: str | None, target: str, query_encoding: str = "utf-8") -> str | None:
    """None for a malformed target, and for one that leads nowhere else. Without a base, a relative one stays so."""
    target = target.strip()
    if plain := PLAIN.fullmatch(target):
        if plain[1]:
            return target
        if base and (origin := _origin(base)):
            return origin + target
    is_anchor = target.startswith("#") and not target.startswith(("#/", "#!"))
    if not target or is_anchor or target[:11].lower().startswith(INLINE_SCHEMES):
        return None
    if base and not target.isascii() and not query_encoding.startswith("utf"):
        target = _with_encoded_query(target, query_encoding)
    try:
        return join_url(base, target) if base else normalize_url(target)
    except ValueError:
        return None if base else clean_line(target)


def _with_encoded_query(target: str, encoding: str) -> str:
    """A character that the encoding lacks goes as a character reference."""

    def encoded(found: re.Match[str]) -> str:
        return quote(found[0], safe="", encoding=encoding, errors="xmlcharrefreplace")

    address, sign, fragment = target.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + re.sub(r"[^\0-\x7f]+", encoded, query) + sign + fragment


@lru_cache(maxsize=16)
def _origin(base: str) -> str | None:
    try:
        return join_url(base, "/").removesuffix("/") if base.startswith(("http:", "https:")) else None
    except ValueError:
        return None
