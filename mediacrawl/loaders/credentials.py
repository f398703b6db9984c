"""Adds the user's secrets to the requests that they are meant for, and keeps them out of what is stored."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from multidict import CIMultiDict

from mediacrawl import urls
from mediacrawl.urls.seeds import Seed, is_credential

# A shorter secret could be part of a URL by chance.
DISTINCTIVE_LENGTH = 8


class Credentials:
    def __init__(self, seeds: Sequence[Seed], header_lines: Sequence[str]) -> None:
        pairs = (line.partition(":") for line in header_lines)
        self._headers = CIMultiDict((name.strip(), value.strip()) for name, _, value in pairs)
        self.origins = {origin for seed in seeds for origin in _origins(seed)}
        self._logins = {origin: seed.login for seed in seeds if seed.login for origin in _origins(seed)}
        self._tokens = {_plain(token) for seed in seeds for token in seed.tokens if token}
        self._distinctive = [token for token in self._tokens if len(token) >= DISTINCTIVE_LENGTH]
        # What to request in place of a URL that is stored without its secrets.
        self._full_urls: dict[str | None, str] = {
            urls.without_route(seed.url): seed.full_url for seed in seeds if seed.tokens
        }

    def add_headers(self, url: str, headers: Mapping[str, str]) -> CIMultiDict[str]:
        sent = CIMultiDict(headers)
        if (origin := urls.split(url).origin) in self.origins:
            if origin in self._logins:
                sent.setdefault("Authorization", self._logins[origin])
            cookies = sent.getall("Cookie", []) + self._headers.getall("Cookie", [])
            sent.update(self._headers)
            if cookies:
                sent["Cookie"] = "; ".join(cookies)
        return sent

    def restore(self, url: str) -> str:
        return self._full_urls.get(urls.canonical(url), url) if self._full_urls else url

    def conceal(self, target: str, redirected_from: str) -> str:
        """A redirect's target without the secrets that it echoes. `restore` gives them back."""
        if not self._tokens:
            return target
        origin, (path, _, query) = urls.split(target).origin, urls.split(target).target.partition("?")
        path = "/".join("-" if self._holds_token(part) else part for part in path.split("/"))
        kept = "&".join(pair for pair in query.split("&") if not self._is_echo(pair))
        concealed = origin + path + ("?" + kept if kept else "")
        if concealed != target.removesuffix("?"):
            self._full_urls[urls.canonical(concealed)] = target
            return concealed
        if self.restore(target) == redirected_from:
            # The site has swapped the token for a cookie, and would redirect again if it were sent again.
            self._full_urls.pop(urls.canonical(target), None)
        return target

    def is_given(self, header_name: str) -> bool:
        return header_name in self._headers

    def shows_secret(self, text: str) -> bool:
        """Whether it repeats a seed's token or login, or the value of a header that the user gave."""
        values = (*self._headers.values(), *self._logins.values())
        # A value such as "Bearer abc" may be repeated without its first word.
        given = [value.rpartition(" ")[2] for value in values] + list(values)
        secrets = [value for value in given if len(value) >= DISTINCTIVE_LENGTH] + self._distinctive
        plain = _plain(text)
        return any(secret in plain for secret in secrets) or any(f"={token}" in plain for token in self._tokens)

    def _is_echo(self, pair: str) -> bool:
        return self._holds_token(pair) or (is_credential(pair) and _plain(pair.partition("=")[2]) in self._tokens)

    def _holds_token(self, text: str) -> bool:
        return any(token in _plain(text) for token in self._distinctive)


def _origins(seed: Seed) -> tuple[str, str]:
    """A seed's host may move its visitors up to https, which is no less private."""
    parts = urls.split(seed.url)
    return parts.origin, f"https://{parts.host}"


def _plain(text: str) -> str:
    """A URL within a query is escaped twice."""
    return unquote(unquote(text))
