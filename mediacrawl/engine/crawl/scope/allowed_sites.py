"""The hosts and folders that belong to the seeds, as --scope has it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from mediacrawl import urls


class AllowedSites:
    def __init__(self, scope: Literal["host", "path", "domain"]) -> None:
        self.scope = scope
        # The folders of each site, as paths that end in a slash.
        self._folders: dict[str, set[str]] = {}

    @property
    def fingerprint(self) -> str:
        return repr(sorted((site, sorted(folders)) for site, folders in self._folders.items()))

    def add(self, seed: str, links: Iterable[str] | None = None) -> bool:
        """Takes in what belongs to a seed, whose links are known once it is fetched. Returns whether that is more."""
        folders = self._folders.setdefault(urls.site_of(urls.split(seed).host), set())
        folder = _folder_of(seed, links) if self.scope == "path" else "/"
        is_new = folder not in folders
        folders.add(folder)
        return is_new

    def has_host(self, host: str) -> bool:
        if self.scope == "domain":
            return any(site in self._folders for site in _with_parents(host))
        return urls.site_of(host) in self._folders

    def has_path(self, url: str) -> bool:
        if self.scope != "path":
            return True
        parts = urls.split(url)
        folders, path = self._folders.get(urls.site_of(parts.host), ()), parts.path + "/"
        return any(path[: end + 1] in folders for end, character in enumerate(path) if character == "/")


def _folder_of(seed: str, links: Iterable[str] | None) -> str:
    """/docs/guide may be a folder or a page in /docs/. It is the page if it links to nothing below itself."""
    parts = urls.split(seed)
    above, _, name = parts.path.rpartition("/")
    is_file = parts.suffix[1:2].isalpha()
    below = f"{parts.origin}{parts.path}/"
    is_page = bool(above) and links is not None and not any(link.startswith(below) for link in links)
    return above + "/" if is_file or is_page or not name else parts.path + "/"


def _with_parents(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]
