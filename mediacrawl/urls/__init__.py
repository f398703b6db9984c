"""One spelling for each URL, and the parts of it that the crawler decides by."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL

MAX_LENGTH = 8000
MAX_REDIRECTS = 10
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
# Where to look, in this order, if robots.txt names no sitemap.
SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap-index.xml")
UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
ESCAPE = re.compile("%([0-9A-Fa-f]{2})")
STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
TRACKING = re.compile(
    r"(utm_\w+|[gd]clid|[gw]braid|gclsrc|fbclid|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|_ga|_gl|_hs(enc|mi)"
    # "_" with a number only defeats caches, as jQuery and WordPress's players use it.
    r"|mkt_tok|srsltid)(=|$)|_=\d+$",
    re.IGNORECASE,
)
SESSION_ID = r"(?:jsessionid|phpsessid|aspsessionid[a-z]*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)=[^&;/]*"
# In a query these may also name a story, a shop or a sitting, so a crawl drops them only on evidence.
POSSIBLE_SESSION_ID = r"(?:s|sid|sessid|session_?id)=(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{24,}"
SESSION_IN_QUERY = re.compile(SESSION_ID + "$", re.IGNORECASE)
SESSION_IN_PATH = re.compile(rf";(?:{SESSION_ID}|{POSSIBLE_SESSION_ID})(?=[;/]|$)", re.IGNORECASE)
# A fragment that a script reads as the address of a page: "#/a", "#!/a" or "#!a". It ends at an anchor of its own.
ROUTE = re.compile(r"#(?:!?/|!(?!/))[^#]+")
# Most links have a path that is as it should be, and need no parsing but their origin's.
PLAIN = re.compile(r"(https?://[\w.:-]++/)((?:(?!\.)[\w.~,+=:@-]*+/)*+(?!\.)[\w.~,+=:@-]*+)", re.ASCII)


class Parts(NamedTuple):
    scheme: str
    # With its port, unless that is the scheme's usual one.
    host: str
    # The path and the query.
    target: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def filename(self) -> str:
        return unquote(self.path.rpartition("/")[2])

    @property
    def suffix(self) -> str:
        _, dot, ending = self.filename.rpartition(".")
        return dot + ending.lower() if dot else ""


@lru_cache(maxsize=4096)
def split(url: str) -> Parts:
    """The parts of a canonical URL that its server sees, which a route is not among."""
    scheme, _, rest = without_route(url).partition("://")
    host, _, target = rest.partition("/")
    return Parts(scheme, host, "/" + target)


def without_route(url: str) -> str:
    return url.partition("#")[0]


def route_of(url: str) -> str:
    """Of a canonical URL: its route with the "#", or nothing."""
    return url[len(without_route(url)) :]


def site_of(host: str) -> str:
    """The same for a host with and without `www.`."""
    return host.removeprefix("www.")


@lru_cache(maxsize=20_000)
def canonical(url: str) -> str | None:
    """The URL without anchor, credentials, needless escapes, trackers and session ids; None unless http(s)."""
    if plain := PLAIN.fullmatch(url):
        return (root := _root(plain[1])) and root + plain[2]
    return _parsed(url)


@lru_cache(maxsize=1000)
def _root(spelling: str) -> str | None:
    return _parsed(spelling)


def _parsed(url: str) -> str | None:
    try:
        parsed = URL(url)
    except ValueError:
        return None
    if (protocol := parsed.protocol) not in ("http:", "https:"):
        return None
    path = _settle_escapes(parsed.pathname)
    if ";" in path and (bare := SESSION_IN_PATH.sub("", path)) != path:
        # What is left may be a dot segment.
        return canonical(f"{protocol}//{parsed.host}{bare}{parsed.search}{parsed.hash}")
    route = _settle_route(parsed.hash) if "#" in url else ""
    return f"{protocol}//{parsed.host}{path}{_settle_query(parsed.search[1:])}{route}"


def exact(url: str) -> str:
    """An http(s) URL as a browser would request it, with nothing tidied: a signature may cover its spelling."""
    parsed = URL(url)
    return f"{parsed.origin}{parsed.pathname}{parsed.search}"


def _settle_query(query: str) -> str:
    pairs = _without_repeats(_settle_escapes(query).split("&"))
    kept = "&".join(pair for pair in pairs if not (TRACKING.match(pair) or SESSION_IN_QUERY.match(pair)))
    return "?" + kept if kept else ""


def _without_repeats(pairs: list[str]) -> Iterator[str]:
    """In a=1&a=2&a=1 all three stay, since one server takes the first value and another the last."""
    latest: dict[str, str] = {}
    for pair in pairs:
        if latest.get(name := pair.partition("=")[0]) != pair:
            latest[name] = pair
            yield pair


def _settle_route(fragment: str) -> str:
    path, _, query = (found[0] if (found := ROUTE.match(fragment)) else "").partition("?")
    route = _settle_escapes(path) + _settle_query(query)
    # The route to the top is the page itself.
    return route if ROUTE.match(route) else ""


def _settle_escapes(text: str) -> str:
    if "%" not in text or STRAY_PERCENT.search(text):
        # Beside a stray percent sign, unescaping could spell a new escape.
        return text
    return ESCAPE.sub(lambda found: char if (char := chr(int(found[1], 16))) in UNRESERVED else found[0].upper(), text)
