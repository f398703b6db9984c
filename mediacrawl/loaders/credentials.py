"""Adds the user's secrets to the requests that they are meant for, and keeps them out of what is stored."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from multidict import CIMultiDict

from mediacrawl import urls
from mediacrawl.loaders.secrets import DISTINCTIVE_LENGTH, Secrets, secrets_in_header
from mediacrawl.urls.seeds import Seed, is_credential


class Credentials:
    def __init__(self, seeds: Sequence[Seed], header_lines: Sequence[str], password: str | None = None) -> None:
        pairs = (line.partition(":") for line in header_lines)
        self._headers = CIMultiDict((name.strip(), value.strip()) for name, _, value in pairs)
        self.origins = {origin for seed in seeds for origin in _origins(seed)}
        self._logins = {origin: seed.login for seed in seeds if seed.login for origin in _origins(seed)}
        self._tokens = {unescaped(token) for seed in seeds for token in seed.tokens if token}
        self._distinctive = [token for token in self._tokens if len(token) >= DISTINCTIVE_LENGTH]
        given = [*self._headers.items(), *(("Authorization", login) for login in self._logins.values())]
        values = [*self._tokens, *(secret for name, value in given for secret in secrets_in_header(name, value))]
        values += [password] if password else []
        # What a seed's stored address shows is no secret.
        self.secrets = Secrets(value for value in values if not any(value in seed.url for seed in seeds))
        # What to request in place of a URL that is stored without its secrets.
        self._full_urls: dict[str | None, str] = {
            urls.without_route(seed.url): seed.full_url for seed in seeds if seed.tokens
        }

    def add_headers(self, url: str, headers: Mapping[str, str]) -> CIMultiDict[str]:
        host = urls.split(url).host
        sent = CIMultiDict((name, self.secrets.reveal(value, host)) for name, value in headers.items())
        if (origin := urls.split(url).origin) in self.origins:
            if origin in self._logins:
                sent.setdefault("Authorization", self._logins[origin])
            cookies = sent.getall("Cookie", []) + self._headers.getall("Cookie", [])
            sent.update(self._headers)
            if cookies:
                sent["Cookie"] = "; ".join(cookies)
        return sent

    def restore(self, url: str) -> str:
        full_url = self._full_urls.get(urls.canonical(url), url) if self._full_urls else url
        return self.secrets.reveal(full_url, urls.split(url).host)

    def conceal(self, target: str, redirected_from: str) -> str:
        """A redirect's target without the secrets that it echoes. `restore` gives them back."""
        return self.secrets.conceal(self._without_tokens(target, redirected_from) if self._tokens else target, "")

    def _without_tokens(self, target: str, redirected_from: str) -> str:
        origin, (path, _, query) = urls.split(target).origin, urls.split(target).target.partition("?")
        path = "/".join("-" if self._holds_token(part) else part for part in path.split("/"))
        kept = "&".join(pair for pair in query.split("&") if not self._is_echo(pair))
        concealed = origin + path + ("?" + kept if kept else "")
        if concealed != target.removesuffix("?"):
            self._full_urls[urls.canonical(self.secrets.conceal(concealed, ""))] = target
            return concealed
        if self.restore(target) == redirected_from:
            # The site has swapped the token for a cookie, and would redirect again if it were sent again.
            self._full_urls.pop(urls.canonical(target), None)
        return target

    def is_given(self, header_name: str) -> bool:
        return header_name in self._headers

    def shows_secret(self, text: str) -> bool:
        """Whether it repeats a seed's token or login, or a secret in a header that the user gave."""
        return self.secrets.are_in(text) or any(f"={token}" in unescaped(text) for token in self._tokens)

    def _is_echo(self, pair: str) -> bool:
        return self._holds_token(pair) or (is_credential(pair) and unescaped(pair.partition("=")[2]) in self._tokens)

    def _holds_token(self, text: str) -> bool:
        return any(token in unescaped(text) for token in self._distinctive)


def _origins(seed: Seed) -> tuple[str, str]:
    """A seed's host may move its visitors up to https, which is no less private."""
    parts = urls.split(seed.url)
    return parts.origin, f"https://{parts.host}"


def unescaped(text: str) -> str:
    """A URL within a query is escaped twice."""
    return unquote(unquote(text))
