"""Formats 1 and 2 had no sources. They remembered the last `crawl` and the last `extract`."""

import sqlite3
from typing import Any

from msgspec import json

from mediacrawl import urls

NO_COMMAND: dict[str, Any] = {"seeds": [], "settings": {}, "lacks": ["options that format 1 did not keep"]}
# Seeds of earlier commands too, but not where they redirect.
SEEDS = "SELECT url FROM entries WHERE role = 'seed' AND url NOT IN (SELECT target FROM entries WHERE target NOT NULL)"


def fill(database: sqlite3.Connection) -> None:
    facts = dict(database.execute("SELECT name, value FROM facts"))
    # Format 1 kept either command under "recipe".
    commands = [json.decode(facts[name]) for name in ("last_extract", "recipe") if name in facts]
    crawl = next((command for command in commands if command["seeds"]), NO_COMMAND)
    extract = next((command for command in commands if not command["seeds"]), NO_COMMAND)
    seeds = dict.fromkeys([*crawl["seeds"], *(url for (url,) in database.execute(SEEDS))])
    given = [(url, crawl) for url in seeds] + [(url, extract) for url in extract.get("paths", ())]
    is_refreshing = facts.get("refresh") == "begun"
    for id, (address, command) in enumerate(given, 1):
        options = json.encode({"settings": command["settings"], "lacks": command["lacks"]}).decode()
        database.execute(
            "INSERT INTO sources VALUES (?, ?, ?, 1, NULL, 0, ?, 0)", (id, address, options, is_refreshing)
        )


def share_out_entries(database: sqlite3.Connection) -> None:
    """A URL goes to a seed of its own site, or else of its referrer's. The next `extract` claims the local files."""
    query = "SELECT id, address FROM sources WHERE address NOT LIKE 'file:%' ORDER BY id DESC"
    by_site: dict[str, int] = {}
    for id, address in database.execute(query).fetchall():
        passed = set()
        while address and address not in passed:
            passed.add(address)
            by_site[_site_of(address)] = id
            address, *_ = database.execute("SELECT target FROM entries WHERE url = ?", (address,)).fetchone() or [None]
    first = min(by_site.values(), default=None)

    def source_of(url: str, referrer: str | None) -> int | None:
        return by_site.get(_site_of(url)) or by_site.get(_site_of(referrer or url)) or first

    database.create_function("source_of", 2, source_of)
    database.execute("UPDATE entries SET source = source_of(url, referrer) WHERE role != 'local'")
    database.execute("DELETE FROM facts WHERE name IN ('recipe', 'last_extract', 'added_seeds', 'refresh', 'scope')")


def _site_of(url: str) -> str:
    return urls.site_of(urls.split(url).host)
