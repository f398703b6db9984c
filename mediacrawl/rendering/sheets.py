"""What a site's own style sheets do to a page that is not rendered: they put pictures on it, and strike words out.

What they hide stays in the text, since a script may show it.
"""

import asyncio
import html
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from mediacrawl import urls
from mediacrawl.rendering.purposes import is_same_site
from mediacrawl.rendering.templates import attributes_in
from mediacrawl.rendering.transfers import Request, Transfers
from mediacrawl_extractors import Record, decoration_rules, imports, pictures_in_sheet, resolve

LINK, BASE = re.compile(rb"<link\s([^<>]{0,2000}+)>"), re.compile(rb"<base\s([^<>]{0,2000}+)>")
NAME, BRACKETS = re.compile(r"[.#]([\w-]+)", re.ASCII), re.compile(r"\(.*\)|\[.*\]")
# Of redirects and imports.
MOST_HOPS = 3
MOST_SHEETS, MOST_REMEMBERED = 50, 5000


class Rule(NamedTuple):
    selector: str
    # A class or an id that the page must have. Looking for it spares most pages a parse.
    name: bytes
    # The address of its picture, or "" for a rule that strikes words through.
    url: str


class Sheet(NamedTuple):
    rules: list[Rule]
    # All its rules for lines through and under words, if any of them strikes.
    decorations: str


class Effects(NamedTuple):
    pictures: list[str]
    # The rules to read the page with again, or "" if they strike nothing on it.
    style: str


class Sheets:
    """Each sheet is asked for once, even if that fails."""

    def __init__(self, transfers: Transfers) -> None:
        self.transfers = transfers
        self._sheets_at = lru_cache(MOST_REMEMBERED)(lambda url: asyncio.create_task(self._read(url, MOST_HOPS)))

    async def effects_on(self, content: bytes, record: Record) -> Effects:
        """Without the pictures that the record has already."""
        sheets = [
            sheet for url in _linked(content, record.source) for sheet in await asyncio.shield(self._sheets_at(url))
        ]
        known = {link.url for link in record.links} if sheets else set()
        likely = [rule for sheet in sheets for rule in sheet.rules if rule.url not in known and rule.name in content]
        shown = await asyncio.to_thread(_shown, likely, content) if likely else []
        return Effects(list(filter(None, shown)), "".join(sheet.decorations for sheet in sheets) if "" in shown else "")

    async def _read(self, url: str, hops: int) -> list[Sheet]:
        """Those that it imports come before it."""
        reply = await self.transfers.begin(Request(url, "Stylesheet")).reply
        css = reply.body.decode(errors="replace") if reply.status == 200 else ""
        onward, found = [value for name, value in reply.headers if name == "Location"] + imports(css), []
        for address in onward[:MOST_SHEETS] if hops else ():
            if other := _own(address, url):
                found += await self._read(other, hops - 1)
        return [*found, await asyncio.to_thread(_sheet, css, url)]


def _linked(content: bytes, page_url: str) -> list[str]:
    if not (addresses := list(filter(None, map(_sheet_in, LINK.findall(content))))):
        return []
    stated = attributes_in(found[1].decode(errors="replace")).get("href") if (found := BASE.search(content)) else ""
    base = resolve(page_url, stated or "") or page_url
    return [url for address in addresses[:MOST_SHEETS] if (url := _own(address, base)) and is_same_site(url, page_url)]


@lru_cache(1000)
def _sheet_in(tag: bytes) -> str | None:
    attributes = attributes_in(tag.decode(errors="replace")) if b"stylesheet" in tag else {}
    is_for_screen = attributes.get("rel") == "stylesheet" and attributes.get("media") != "print"
    return html.unescape(attributes.get("href", "")) if is_for_screen else None


def _own(address: str, base: str) -> str | None:
    url = urls.canonical(resolve(base, address) or "")
    return url if url and is_same_site(url, base) else None


def _sheet(css: str, sheet_url: str) -> Sheet:
    pictures = [(selector, url) for selector, target in pictures_in_sheet(css) if (url := resolve(sheet_url, target))]
    lines = list(decoration_rules(css)) if "line-through" in css else []
    # Elements such as <del> are known to be struck.
    strikes = [(selector, "") for selector, line in lines if "line-through" in line and NAME.search(selector)]
    rules = [Rule(selector, _name_in(selector), url) for selector, url in pictures + strikes]
    return Sheet(rules, "".join(f"{selector}{{{line}}}" for selector, line in lines) if strikes else "")


def _name_in(selector: str) -> bytes:
    names = NAME.findall(BRACKETS.sub("", selector)) if "," not in selector else []
    return str(names[-1]).encode() if names else b""


def _shown(rules: list[Rule], content: bytes) -> list[str]:
    page, shown = LexborHTMLParser(content), []
    for rule in rules:
        with suppress(SelectolaxError):
            shown += [rule.url] if page.css_first(rule.selector) else []
    return list(dict.fromkeys(shown))
