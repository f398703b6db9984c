"""Finds secrets in what a site sends back, however it spells them, and puts placeholders in their place."""

import hashlib
import hmac
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from msgspec import Struct
from msgspec.structs import asdict, replace

from mediacrawl.urls.volatile import PLACEHOLDER

Value = TypeVar("Value")

# A shorter secret could occur by chance, so it counts only as a parameter's whole value, and the shortest not at all.
DISTINCTIVE_LENGTH, LEAST_LENGTH = 8, 5
SECRET_NAME = re.compile(r"auth(?!or\b)|token|key|secret|(?<!by)pass|credential|sess|signature|jwt", re.IGNORECASE)
PLAIN_NAME = re.compile(
    r"accept.*|referer|origin|host|from|user-agent|content-type|range|if-.*|sec-.*|(x-)?forwarded.*|.*-version"
    r"|x-requested-with",
    re.IGNORECASE,
)
WORD = r"(?:[a-z]{1,15}|(?:[A-Z][a-z]{2,15}){1,3}|[A-Z]{1,15}|\d{1,4})"
# Words, a date or an address: what a header says when it only chooses among a site's offers.
ORDINARY = re.compile(rf"{WORD}(?:[\W_]+{WORD}){{0,3}}\W*|(?:https?:/)?/[^?@]*")
# The host of the address that the text ends in.
HOST_BEFORE = re.compile(r"""(?:^|[\s"'<>(])(?:[^\s"'<>?/]*[=:])?\\?/\\?/([^\s"'<>/?#\\]+)[^\s"'<>]*\Z""")
LOOK_BACK = 2000
ADDRESS_FIELDS = ("url", "location", "track", "thumbnail")
# These identify a record, and come from the job.
IDENTITY_FIELDS = ("id", "source", "parent")


def secrets_in_header(name: str, value: str) -> Iterator[str]:
    """The parts of a header's value that are to be kept secret."""
    if PLAIN_NAME.fullmatch(name):
        return
    if name.lower() == "cookie":
        pairs = (pair.strip().partition("=") for pair in value.split(";"))
        parts = [(key, text.strip('"')) for key, _, text in pairs]
    else:
        # "Bearer abc" may be repeated without its first word, and "Token key=abc" without its name.
        parts = [(name, value), (name, value.rpartition(" ")[2])]
        parts += re.findall(r'(\w+)="?([^\s",;=][^\s",;]*)', value)
    yield from (text for key, text in parts if SECRET_NAME.search(key) or looks_random(text))


def looks_random(value: str) -> bool:
    return len(value) >= DISTINCTIVE_LENGTH and not ORDINARY.fullmatch(value)


class Secrets:
    """A placeholder is a keyed hash of the host that it was meant for.

    So any process that is given the secret can put it back, and no page can have it sent to another host.
    """

    def __init__(self, values: Iterable[str]) -> None:
        self._values = sorted({value for value in values if len(value) >= LEAST_LENGTH}, key=len, reverse=True)
        self._pattern = re.compile("|".join(f"({_pattern(value)})" for value in self._values) or "(?!)")

    def __bool__(self) -> bool:
        return bool(self._values)

    def are_in(self, text: str) -> bool:
        return bool(self._values and self._pattern.search(text))

    def conceal(self, text: str, host: str) -> str:
        """`host` is where the text's relative addresses lead."""

        def placeholder(found: re.Match[str]) -> str:
            value = self._values[(found.lastindex or 0) - 1]
            address = HOST_BEFORE.search(text[max(0, found.start() - LOOK_BACK) : found.start()])
            spelling = found[0] if found[0] in _spellings(value) else quote(value, safe="")
            return _placeholder(value, spelling, address[1] if address else host)

        return self._pattern.sub(placeholder, text) if self._values else text

    def reveal(self, text: str, host: str) -> str:
        """Puts back what was concealed for this host."""
        if not (self._values and PLACEHOLDER.search(text)):
            return text
        known = {_placeholder(value, each, host): each for value in self._values for each in _spellings(value)}
        return PLACEHOLDER.sub(lambda found: known.get(found[0], found[0]), text)

    def scrub(self, value: Value, is_address: bool = False) -> Value:
        """A copy of an outcome, or of any part of one. Text keeps its length, since blocks point into it."""
        scrubbed: Any = value
        if isinstance(value, str) and is_address:
            scrubbed = self.conceal(value, "")
        elif isinstance(value, str):
            scrubbed = self._pattern.sub(lambda found: "*" * len(found[0]), value)
        elif isinstance(value, Struct):
            fields = ((name, part) for name, part in asdict(value).items() if part and name not in IDENTITY_FIELDS)
            scrubbed = replace(value, **{name: self.scrub(part, name in ADDRESS_FIELDS) for name, part in fields})
        elif isinstance(value, dict):
            scrubbed = {self.scrub(key): self.scrub(part) for key, part in value.items()}
        elif isinstance(value, list):
            scrubbed = [self.scrub(part) for part in value]
        elif isinstance(value, tuple):
            scrubbed = tuple(self.scrub(part) for part in value)
        return scrubbed  # type: ignore[no-any-return]


def _pattern(value: str) -> str:
    """Any character but an ASCII letter or digit may be escaped for a URL, however often, for HTML or for JSON."""

    def spelled(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        escaped = "".join(f"%(?:25)*{byte:02x}" for byte in char.encode(errors="replace"))
        others = rf"{escaped}|&#0*{ord(char)};|&#x0*{ord(char):x};|\\u{ord(char):04x}"
        others += {" ": r"|\+|%(?:25)*2b", "/": r"|\\/", "&": "|&amp;", '"': r'|&quot;|\\"'}.get(char, "")
        return f"(?:(?i:{others})|{re.escape(char)})"

    pattern = "".join(map(spelled, value))
    return pattern if len(value) >= DISTINCTIVE_LENGTH else rf"(?:(?<==)|(?<=%3[Dd])){pattern}(?![\w.-])"


def _spellings(value: str) -> set[str]:
    once = {quote(value, safe=""), quote(value), quote_plus(value)}
    return {value, *once, *(quote(each, safe="") for each in once)}


def _placeholder(value: str, spelling: str, host: str) -> str:
    host = re.sub(r":(80|443)$", "", host.lower())
    return "redacted-" + hmac.digest(_key(value), f"{host} {spelling}".encode(), "sha256").hex()[:8]


@lru_cache(maxsize=256)
def _key(value: str) -> bytes:
    """Slow on purpose: a placeholder must not make guessing a password cheap."""
    return hashlib.scrypt(value.encode(), salt=b"mediacrawl", n=1 << 13, r=8, p=1)
