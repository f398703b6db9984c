"""Tells from a page's request what it is for, and which requests may follow a press."""

import re
from functools import lru_cache

from mediacrawl import urls
from mediacrawl.loaders.jar import domains_of
from mediacrawl.rendering.transfers import DATA_TYPES, Request
from mediacrawl.urls.actions import names_an_action

# Requests that bring no content: analytics, adverts and long polls.
INCIDENTAL = re.compile(
    r"[/_.-](analytics|beacon|collect|telemetry|metrics|rum|track|tracking|pixel|logs?|ping|heartbeat|matomo|piwik|sentry"
    r"|cdn-cgi|ads?|(long-?)?poll(ing)?|socket\.io|sockjs|signalr|cometd?|subscribe|listen|notifications)(/|\.\w+$|$)",
    re.IGNORECASE,
)
PAGING = re.compile(
    r"[?&/_](page[ds]?|offset|cursor|start|skip|after|limit|more)\b|(?<!id)[=/_-][12](&|\.\w+$|/?$)", re.I
)
# What differs from one page of a list to the next: numbers, cursors, and their absence.
POSITION = re.compile(r'"[\w+/=-]*\d[\w+/=-]*"|"[\w+/-]{16,}=*"|""|null|[\w%+-]*\d[\w%+-]*')
DYNAMIC_ENDINGS = ("", ".php", ".aspx")
GRAPHQL_QUERY = re.compile(r'"query"\s*:\s*"(\s|\\n)*(query\b|\{|fragment\b)')


def is_same_site(url: str, page_url: str) -> bool:
    """Whether both are under one registered domain, as api.example.org and www.example.org are."""
    return _registered_domain(urls.split(url).host) == _registered_domain(urls.split(page_url).host)


def is_incidental(url: str) -> bool:
    return bool(INCIDENTAL.search(urls.split(url).path))


class Guard:
    """Once something has been pressed, lets only those requests through that read."""

    def __init__(self) -> None:
        self.is_on = False
        # Whether the last button pressed had no label that says what it does. Its requests must then look like paging.
        self.is_strict = False
        self.refused: list[Request] = []
        # Where the pager that was pressed last may post its form, once.
        self.postback: str | None = None
        self._familiar: set[tuple[str, str, str]] = set()

    def allows(self, request: Request) -> bool:
        if request.method == "POST" and request.url == self.postback:
            self.postback = None
            return True
        body = (request.body or b"").decode(errors="replace")
        shape = request.method, POSITION.sub("0", request.url), POSITION.sub("0", body)
        if self.is_on and not self._reads(request, body, is_familiar=shape in self._familiar):
            self.refused.append(request)
            return False
        self._familiar.add(shape)
        return True

    def _reads(self, request: Request, body: str, is_familiar: bool) -> bool:
        if request.method == "OPTIONS" or (request.method == "GET" and is_familiar):
            return True
        if request.method == "POST":
            # The page asked in the same way for the first part of its list.
            is_read = (is_familiar or bool(GRAPHQL_QUERY.search(body))) and not re.search(r"(\b|\\n)mutation\b", body)
            return is_read and not names_an_action(request.url)
        if request.method not in ("GET", "HEAD"):
            return False
        if request.type not in (*DATA_TYPES, "Document") and urls.split(request.url).suffix not in DYNAMIC_ENDINGS:
            return True
        is_likely = not self.is_strict or request.type not in DATA_TYPES or bool(PAGING.search(request.url))
        return is_likely and not names_an_action(request.url)


@lru_cache(1000)
def _registered_domain(host: str) -> str:
    return domains_of(host)[-1]
