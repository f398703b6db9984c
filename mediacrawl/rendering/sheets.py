"""Finds the pictures that a site's own style sheets put on a page which is not rendered."""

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
from mediacrawl_extractors import Link, Record, imports, pictures_in_sheet, resolve

LINK, BASE = re.compile(rb"<link\s([^<>]{0,2000}+)>"), re.compile(rb"<base\s([^<>]{0,2000}+)>")
NAME = re.compile(r"[.#]([\w-]+)[^\s,()]*\Z", re.ASCII)
# Of redirects and imports.
MOST_HOPS = 3
MOST_SHEETS, MOST_REMEMBERED = 50, 5000


class Background(NamedTuple):
    selector: str
    # A class or an id that the page must have. Looking for it spares most pages a parse.
    name: bytes
    url: str


class Sheets:
    """Each sheet is asked for once, even if that fails."""

    def __init__(self, transfers: Transfers) -> None:
        self.transfers = transfers
        self._backgrounds_at = lru_cache(MOST_REMEMBERED)(lambda url: asyncio.create_task(self._read(url, MOST_HOPS)))

    async def link_pictures(self, content: bytes, record: Record) -> None:
        if not (addresses := list(filter(None, map(_sheet_in, LINK.findall(content))))):
            return
        stated = attributes_in(found[1].decode(errors="replace")).get("href") if (found := BASE.search(content)) else ""
        base = resolve(record.source, stated or "") or record.source
        known, likely = {link.url for link in record.links}, list[Background]()
        for address in addresses[:MOST_SHEETS]:
            if (url := _own(address, base)) and is_same_site(url, record.source):
                backgrounds = await asyncio.shield(self._backgrounds_at(url))
                likely += (each for each in backgrounds if each.url not in known and each.name in content)
        if likely:
            shown = await asyncio.to_thread(_shown, likely, content)
            record.links += (Link(url, None, "image", guessed=True) for url in shown)

    async def _read(self, url: str, hops: int) -> list[Background]:
        reply = await self.transfers.begin(Request(url, "Stylesheet")).reply
        css = reply.body.decode(errors="replace") if reply.status == 200 else ""
        found = await asyncio.to_thread(_backgrounds, css, url)
        onward = [value for name, value in reply.headers if name == "Location"] + imports(css)
        for address in onward[:MOST_SHEETS] if hops else ():
            if other := _own(address, url):
                found += await self._read(other, hops - 1)
        return found


@lru_cache(1000)
def _sheet_in(tag: bytes) -> str | None:
    attributes = attributes_in(tag.decode(errors="replace")) if b"stylesheet" in tag else {}
    is_for_screen = attributes.get("rel") == "stylesheet" and attributes.get("media") != "print"
    return html.unescape(attributes.get("href", "")) if is_for_screen else None


def _own(address: str, base: str) -> str | None:
    url = urls.canonical(resolve(base, address) or "")
    return url if url and is_same_site(url, base) else None


def _backgrounds(css: str, sheet_url: str) -> list[Background]:
    return [
        Background(
            selector, found[1].encode() if "," not in selector and (found := NAME.search(selector)) else b"", url
        )
        for selector, target in pictures_in_sheet(css)
        if (url := resolve(sheet_url, target))
    ]


def _shown(backgrounds: list[Background], content: bytes) -> list[str]:
    page, shown = LexborHTMLParser(content), []
    for each in backgrounds:
        with suppress(SelectolaxError):
            shown += [each.url] if page.css_first(each.selector) else []
    return list(dict.fromkeys(shown))
