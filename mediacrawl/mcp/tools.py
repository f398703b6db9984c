"""The tools that an agent can call. Their docstrings are the descriptions that it reads.

Crawled text can tell an agent what to do next, so no argument is trusted.
"""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import json

from mediacrawl.api.folder import Folder
from mediacrawl.api.session import Session
from mediacrawl.errors import Error, UsageError
from mediacrawl.urls.seeds import has_secrets, parse_seed
from mediacrawl_extractors import Record

# In characters.
PAGE_SIZE = 12_000
MOST_HITS, MOST_CRAWLED, MOST_PARTS_LISTED = 50, 500, 50
HIT_FIELDS = ("id", "source", "title", "kind", "page", "time")


class Tools:
    def __init__(self, folder: Folder, session: Session, allowed: Sequence[Path] = (), private: bool = False) -> None:
        """Local files can be read under the folders `allowed`, and private addresses only with `private`."""
        self._folder, self._session = folder, session
        self._allowed = [path.resolve() for path in allowed]
        self._reach: dict[str, Any] = {"public_only": not private, "allow_private": private}
        self._own_seeds: set[str] = set()
        # So that a later page of a source comes from the same reading as its first.
        self._load = lru_cache(maxsize=1)(self._load_anew)

    def search(self, query: str, limit: int = 8, kinds: str = "") -> str:
        """Finds passages, pictures and video frames in the collection. Each hit has its source and its page or time.

        Use plain words, "a phrase", OR, and -word. `kinds` is like "pdf,video".
        """
        for passages in (True, False):  # A record's authors and keywords are in none of its passages.
            if hits := self._folder.search(query, kinds=kinds, limit=min(limit, MOST_HITS), passages=passages):
                break
        found = [
            {name: value for name in HIT_FIELDS if (value := getattr(hit, name)) is not None}
            | {"text": hit.text or hit.snippet}
            for hit in hits
        ]
        return _as_json({"hits": found, "total": hits.total, "only_some_words_match": hits.some_words})

    def read(self, source: str, page: int = 1) -> str:
        """Reads a record of the collection (by its id or source), a public URL, or an allowed local file, as Markdown.

        A long text comes in pages of about 12,000 characters. These are not the document's own pages.
        """
        if page == 1:
            self._load.cache_clear()
        if stored := self._folder.record_named(source):
            parts = self._folder.browse(parent=stored.id, limit=MOST_PARTS_LISTED)
            record, text = stored, stored.markdown() + _listing(parts.records, parts.total)
        else:
            record, *children = self._load(source)
            text = record.markdown() + "".join(f"\n\n# {it.source}\n\n{it.markdown()}" for it in children if it.text)
        if record.error and record.status in ("error", "unsupported"):
            raise Error(f"{record.source} cannot be read: {record.error.message}")
        pages = pages_of(text)
        if not 1 <= page <= len(pages):
            raise UsageError(f"its pages are 1 to {len(pages)}")
        facts = {
            "Source": record.source,
            "Title": record.title,
            "Kind": record.kind,
            "Incomplete": record.error and record.error.message,
            "Page": f"{page} of {len(pages)}",
        }
        return "".join(f"{name}: {value}\n" for name, value in facts.items() if value) + "\n" + pages[page - 1]

    def keyframe(self, source: str, time: float = 0) -> bytes:
        """Shows a video of the collection at about `time` seconds, or one of its pictures. Give its id or source."""
        if (record := self._folder.record_named(source)) is None:
            raise UsageError("the collection has no such record; crawl it first")
        if (file := self._folder.picture_of(record, time)) is None:
            raise UsageError("the collection has no picture of it")
        return file.read_bytes()

    def crawl(self, url: str, depth: int = 1, limit: int = 50) -> str:
        """Starts to crawl a public site into the collection, up to `depth` links from the URL and `limit` new records.

        It answers at once, and `status` tells when the crawl has ended. The limit is at most 500.
        """
        if not 1 <= limit <= MOST_CRAWLED:
            raise UsageError(f"the limit must be between 1 and {MOST_CRAWLED}")
        if has_secrets(url):
            raise UsageError("a URL with credentials can be crawled only from the command line")
        seed, folder = parse_seed(url), self._folder
        # Crawling a user's source again would replace its options with the agent's.
        if seed not in self._own_seeds and any(source.key == seed for source in folder.sources()):
            raise UsageError("the collection has this source already; search it")
        folder.steering.start_crawl([url], depth=depth, limit=folder.count() + limit, scope="host", **self._reach)
        self._own_seeds.add(seed)
        return self.status()

    def status(self) -> str:
        """Says whether a crawl is running, what the collection holds, and how each of its sources has fared."""
        steering = self._folder.steering
        state, failure, report = steering.state(), steering.failure, self._folder.status(limit=0)
        counts = {"records": report.records, "queued": report.queued, "kinds": report.kinds}
        return _as_json({"state": state, "failure": failure, **counts, "sources": self._folder.sources()[-MOST_HITS:]})

    def _load_anew(self, source: str) -> list[Record]:
        if source.lower().startswith(("http://", "https://")):
            # `exclude="."` matches every URL but the seed, so only that is fetched.
            run = self._session.crawl(source, depth=0, exclude=".", patience=0, **self._reach)
        else:
            # It is passed as an open file, so that a playlist, say, cannot make its reader open files beside it.
            with self._allowed_file(source).open("rb") as file:
                run = self._session.extract(file, name=source)
        if records := list(run):
            return records
        raise Error("it gave no record: its site may forbid that, by robots.txt or noindex")

    def _allowed_file(self, source: str) -> Path:
        """Every file outside the allowed folders gets the same error, so that the agent cannot learn which exist."""
        for folder in self._allowed if "\0" not in source else ():
            path = Path(os.path.realpath(folder / os.path.expanduser(source)))  # noqa: PTH111 - Path's own can raise.
            if any(map(path.is_relative_to, self._allowed)) and path.is_file():
                return path
        folders = ", ".join(map(str, self._allowed)) or "none; the user can give one with `mcp --allow`"
        raise UsageError(f"this is no record, no http(s) URL, and no file in an allowed folder ({folders})")


def pages_of(text: str) -> list[str]:
    """Cut between paragraphs, or else lines or words. Together they are the whole text."""
    pages, start = [], 0
    while (end := start + PAGE_SIZE) < len(text):
        cuts = (text.rfind(gap, start + PAGE_SIZE // 2, end) + 1 for gap in ("\n\n", "\n", " "))
        end = next(filter(None, cuts), end)
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


def _listing(parts: list[Record], total: int) -> str:
    lines = "".join(f"\n- {part.source}" for part in parts)
    return f"\n\nFiles inside it, which `read` takes too ({len(parts)} of {total}):\n{lines}" if parts else ""


def _as_json(value: object) -> str:
    return json.encode(value).decode()
