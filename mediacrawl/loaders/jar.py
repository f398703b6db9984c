"""The crawl's cookie jar."""

from collections.abc import Mapping, Sequence
from http.cookies import Morsel

import aiohttp
from aiohttp.typedefs import LooseCookies
from yarl import URL

NO_URL = URL()


class Jar(aiohttp.CookieJar):
    """On a cluster it keeps a journal of its changes, by which the other workers' jars follow it."""

    def __init__(self) -> None:
        super().__init__(unsafe=True, quote_cookie=False)  # "unsafe" lets a bare address set cookies.
        self._journal: list[tuple[str, str]] | None = None

    def start_journal(self) -> None:
        self._journal = self._journal or []

    def take_changes(self) -> list[tuple[str, str]]:
        """Each is a URL and the Set-Cookie line that came from it."""
        changes, self._journal = self._journal or [], []
        return changes

    def replay(self, url: str, line: str) -> None:
        super().update_cookies_from_headers([line], URL(url, encoded=True))

    def update_cookies_from_headers(self, headers: Sequence[str], response_url: URL) -> None:
        self._note(headers, response_url)
        super().update_cookies_from_headers(headers, response_url)

    def update_cookies(self, cookies: LooseCookies, response_url: URL = NO_URL) -> None:
        if isinstance(cookies, Mapping):
            self._note([each.OutputString() for each in cookies.values() if isinstance(each, Morsel)], response_url)
        super().update_cookies(cookies, response_url)

    def _note(self, lines: Sequence[str], url: URL) -> None:
        if self._journal is not None:
            self._journal += [(str(url.with_query(None)), line.encode(errors="ignore").decode()) for line in lines]
