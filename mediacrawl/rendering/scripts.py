"""What a page's scripts let on without being run. It scans the bytes, since every page of a crawl passes here."""

import codecs
import re
from typing import Literal

from mediacrawl_extractors.formats.html.shell import SCRIPT_TYPE

SCRIPT = re.compile(rb"<script\b([^>]{0,4000})>", re.IGNORECASE)
SCRIPT_END = re.compile(rb"</script", re.IGNORECASE)
TYPE = re.compile(rb"""\stype\s*=\s*["']?\s*([^"'\s;>]*)""", re.IGNORECASE)
SOURCE = re.compile(rb"\ssrc\s*=", re.IGNORECASE)
LOADS_CONTENT = re.compile(
    rb"fetch\s*\(|XMLHttpRequest|\$\.(ajax|get|post)|axios|\.load\(|WebSocket|document\.write|attachShadow"
    rb"|\.(innerHTML|innerText|textContent)\s*\+?=[^=]|insertAdjacentHTML|\.html\(|new Audio"
)


def read_scripts(content: bytes) -> Literal["none", "some", "loading"]:
    """Whether any script would run, and whether an inline one plainly fetches or writes content."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        content = content.replace(b"\0", b"")
    position, runs = 0, False
    while (tag := SCRIPT.search(content, position)) and (end := SCRIPT_END.search(content, tag.end())):
        position, declared = end.end(), TYPE.search(tag[1])
        if declared and not SCRIPT_TYPE.fullmatch(declared[1].decode("latin-1").lower()):
            continue
        code = content[tag.end() : end.start()]
        if LOADS_CONTENT.search(code):
            return "loading"
        runs = runs or bool(code.strip() or SOURCE.search(tag[1]))
    return "some" if runs else "none"
