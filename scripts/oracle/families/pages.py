"""Web pages, books and mail as Chromium shows them, with scripts off and no network."""

import email.policy
import json
import posixpath
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.formats.html.dom import css
from mediacrawl_extractors.formats.html.dom.looks import BROWSER_STYLES, PLAIN, look_of
from mediacrawl_extractors.formats.html.dom.plans import HANDLERS
from mediacrawl_extractors.formats.html.dom.tags import BLOCKS
from mediacrawl_extractors.formats.html.dom.visibility import UNSEEN
from scripts.oracle.comparison import Piece
from scripts.oracle.families import Family, Record
from scripts.regression import ROOT

# The properties of CSS that can change which words are seen, or what they mean.
TELLING = re.compile(
    r"(?<![\w-])(display|visibility|opacity|content|text-decoration(?:-line)?|white-space|list-style(?:-type)?|"
    r"vertical-align|unicode-bidi|font-size(?=\s*:\s*0\b(?!\.)))\s*:\s*([a-z-]+|0\b(?!\.)|[\"'])"
)
# Without its font, such a character means nothing.
FONT_ICON = re.compile(r"[\s\ue000-\uf8ff]*[\ue000-\uf8ff]\s*")


class Pages(Family):
    suffixes = (".html", ".htm", ".xhtml", ".epub", ".eml")

    def run(self, paths: list[Path]) -> Iterator[Any]:
        command = ["unshare", "--net", "--map-root-user", sys.executable, "-m", "scripts.oracle.chromium"]
        with subprocess.Popen([*command, *paths], cwd=ROOT, stdout=subprocess.PIPE) as browser:
            yield from map(json.loads, browser.stdout or ())

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        for piece in map(Piece._make, given):
            yield piece._replace(state="optional") if FONT_ICON.fullmatch(piece.text) else piece
        if record["kind"] == "email":
            yield Piece(json.dumps([record["title"], record["authors"], record["raw"]]), "head", "optional")

    def told(self, record: Record) -> str:
        """Without the numbers of lists, which are no text to a browser."""
        text = record["text"] or ""
        return "\n".join(text[block["start"] : block["end"]] for block in record["blocks"])

    def census(self, path: Path) -> Iterator[str]:
        for markup, _ in documents(path):
            page = LexborHTMLParser(markup)
            for node in page.css("body *:not(svg *, math *, select *, script, style)"):
                tag = node.tag or ""
                if (
                    tag in UNSEEN or (tag not in BLOCKS and tag not in HANDLERS and tag not in BROWSER_STYLES)
                ) and node.text(strip=True):
                    yield "<custom-element>" if "-" in tag else f"<{tag}>"
                yield from _without_effect(node.attributes.get("style") or "")
            for sheet in page.css("style"):
                yield from _without_effect(sheet.text(), is_sheet=True)


def _without_effect(style: str, is_sheet: bool = False) -> Iterator[str]:
    for name, value in TELLING.findall(style):
        declaration = f"{name}: {value}"
        if look_of(declaration) is PLAIN or (is_sheet and not css.TELLING.match(f";{declaration}")):
            yield f"<style> {declaration}" if is_sheet else f"style={declaration}"


def documents(path: Path) -> list[tuple[bytes, str]]:
    """What a browser is to show of a file, each with its type. Our own readers have no part in this."""
    with suppress(zipfile.BadZipFile, KeyError, StopIteration, etree.XMLSyntaxError, LookupError):
        match path.suffix.lower():
            case ".epub":
                return list(_chapters(zipfile.ZipFile(path)))
            case ".eml":
                body = email.message_from_bytes(path.read_bytes(), policy=email.policy.default).get_body(("html",))
                return [(body.get_content().encode(), "text/html; charset=utf-8")] if body else []
            case ".xhtml":
                return [(path.read_bytes(), "application/xhtml+xml")]
        with suppress(UnicodeDecodeError):
            # A page that was saved again as UTF-8 may still declare its old encoding.
            return [(path.read_text("utf-8").encode(), "text/html; charset=utf-8")]
        return [(path.read_bytes(), "text/html")]
    return []


def _chapters(book: zipfile.ZipFile) -> Iterator[tuple[bytes, str]]:
    """Each with the book's style sheets in place of its links to them, since the browser may ask for nothing."""
    name = next(name for name in book.namelist() if name.endswith(".opf"))
    package = etree.fromstring(book.read(name))
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    for entry in package.iterfind("{*}spine/{*}itemref"):
        item = items[entry.get("idref")]
        path = _beside(name, item.get("href"))
        markup = book.read(path)
        for link in re.findall(rb"<link\b[^>]*/>", markup):
            if b"alternate" not in link and (sheet := re.search(rb"""href=["']([^"':]+\.css)""", link)):
                with suppress(KeyError):
                    rules = book.read(_beside(path, sheet[1].decode()))
                    markup = markup.replace(link, b"<style>/*<![CDATA[*/%b/*]]>*/</style>" % rules)
        yield markup, item.get("media-type")


def _beside(path: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address)))


FAMILY = Pages()
