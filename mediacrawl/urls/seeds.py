"""Seeds as people type them, and the secrets in them."""

import ipaddress
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote, unquote_to_bytes

from ada_url import URL

from mediacrawl.errors import UsageError
from mediacrawl.urls import canonical, exact, route_of, split, without_route

# Names such as "key" and "page_token" are left out: they often say which resource is meant.
CREDENTIAL = re.compile(
    r"((access|api|auth|bearer|id|oauth|private|refresh|session|x-amz-security)[_-]?)?token"
    r"|(x-)?(access|api|auth|secret|subscription)[_-]?key|((api|app|client)[_-]?)?secret"
    r"|password|passwd|pwd|jwt|authorization|x-(amz|goog)-(signature|credential)",
    re.IGNORECASE,
)
SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:/")
# A dot or a colon before the first slash, and no space there.
LOOKS_LIKE_URL = re.compile(r"[^\s/]*[.:][^\s/]+([/?#]|$)|\w+://|localhost\b")
PORT, LAST_PORT = re.compile(r"(?i)https?://[^/?#]*:(\d{1,20})(?:[/?#]|$)"), 65535
HTTPS_PORT = re.compile(r"(//)?[^/?#]*:443(?!\d)")


@dataclass(frozen=True)
class Seed:
    # What is stored and shown.
    url: str
    # With the query's credentials, whose values are the tokens.
    full_url: str = field(repr=False)
    tokens: tuple[str, ...] = field(repr=False)
    # An Authorization header.
    login: str | None = field(repr=False)


def parse_seed(typed: str) -> str:
    """The canonical URL for what a person typed, without its secrets."""
    return split_seed(typed).url


def parse_seeds(typed: Iterable[str]) -> list[str]:
    """The distinct URLs. Seeds that only their secrets tell apart are refused, since one would be lost."""
    seeds: dict[str, Seed] = {}
    logins: dict[str, str] = {}
    for seed in map(split_seed, typed):
        origin, earlier = split(seed.url).origin, seeds.setdefault(seed.url, seed)
        if (earlier.tokens, earlier.login) != (seed.tokens, seed.login):
            raise UsageError(f"two seeds are both {seed.url} without their credentials; crawl each into its own folder")
        if seed.login and logins.setdefault(origin, seed.login) != seed.login:
            raise UsageError(f"two seeds log in to {origin} differently; crawl each into its own folder")
    return list(seeds)


def split_seed(typed: str) -> Seed:
    text = _with_scheme(typed)
    url = canonical(text) or ""
    document = without_route(url)
    tokens = tuple(pair.partition("=")[2] for pair in document.partition("?")[2].split("&") if is_credential(pair))
    bare = canonical(_without_credentials(document) + _without_credentials(route_of(url))) or ""
    return Seed(bare, exact(text), tokens, basic_authorization(URL(text)))


def plain_alternative(typed: str) -> str | None:
    """The http URL of a seed whose https was only our guess. A seed with secrets has none."""
    seed = split_seed(typed)
    return over_http(seed.url) if is_https_a_guess(typed, seed) else None


def is_https_a_guess(typed: str, seed: Seed) -> bool:
    is_stated = SCHEME.match(typed.strip()) or HTTPS_PORT.match(typed.strip())
    return seed.url.startswith("https:") and not (is_stated or seed.tokens or seed.login)


def over_http(url: str) -> str:
    return "http" + url.removeprefix("https")


def has_secrets(typed: str) -> bool:
    seed = split_seed(typed)
    return bool(seed.tokens or seed.login)


def is_credential(query_pair: str) -> bool:
    name, _, value = query_pair.partition("=")
    return bool(value and CREDENTIAL.fullmatch(unquote(name)))


def basic_authorization(url: URL) -> str | None:
    if not (url.username or url.password):
        return None
    return "Basic " + b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()


def masked(text: str) -> str:
    """For a message about a malformed URL, in which any login or query may be a secret."""
    scheme = found[0] if (found := re.match(r"\s*[a-zA-Z][\w+.-]*:/+", text)) else ""
    login, at, rest = text.removeprefix(scheme).rpartition("@")
    if "?" in login:
        return scheme + "***"
    rest = re.sub(r"(?s)([?#=]).+", r"\1***", rest)
    # What follows a colon and is no port may be a password whose "@" was left out.
    return scheme + ("***@" if at else "") + re.sub(r"(?s)^([^/:\[]*:)(?!\d+(/|$)).+", r"\1***", rest)


def _without_credentials(address: str) -> str:
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_credential(pair))
    return path + ("?" + kept if kept else "")


def _with_scheme(typed: str) -> str:
    text = typed.strip()
    is_path = text.startswith(("/", ".", "~")) and not text.startswith("//")
    if not is_path and not SCHEME.match(text):
        text = text.removeprefix("//")
        text = ("http://" if _is_usually_plain(text) else "https://") + text
    if canonical(text):
        return text
    if (port := PORT.match(text)) and int(port[1]) > LAST_PORT:
        raise UsageError(f"the port of {masked(typed)!r} is too high: ports end at {LAST_PORT}")
    advice = "; `mediacrawl extract` reads local files" if is_path or text.startswith("file:") else ""
    raise UsageError(f"{masked(typed)!r} is not an http or https URL{advice}")


def _is_usually_plain(schemeless: str) -> bool:
    """Whether it names a development or intranet server: one with a port, a bare address or a one-word name."""
    try:
        parsed = URL("https://" + schemeless)
    except ValueError:
        return False
    if HTTPS_PORT.match(schemeless):
        return False
    try:
        ipaddress.ip_address(parsed.hostname)
    except ValueError:
        return bool(parsed.port) or "." not in parsed.hostname or parsed.hostname.endswith((".localhost", ".local"))
    return True
