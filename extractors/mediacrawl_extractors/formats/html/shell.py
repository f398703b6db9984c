"""Tells a page that scripts fill in from one that is merely short."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.layout import Layout
from mediacrawl_extractors.formats.html.main_text import find_furniture

# Bytes of text outside the furniture from which a page counts as having content, whatever its scripts do.
ENOUGH_TEXT = 200
# A page whose main element stands empty needs more: notices and banners alone come to that much.
ENOUGH_BESIDE_ROOT = 1000
ROOTS = "main, [role=main], #root, #app, #__next, #__nuxt"
# Loaders that defer a page's scripts put a token of their own before the type.
SCRIPT_TYPE = re.compile(r"|(\w+-)?(module|(text|application)/(x-)?(java|ecma)script)")
PLACEHOLDER = re.compile(r"\b(loading|please wait|javascript)\b|^.{0,30}(\.\.\.|…)$", re.IGNORECASE)
MEDIA = "img, video, audio, iframe, frame, embed, object"


def is_shell(page: LexborHTMLParser, layout: Layout) -> bool:
    if not any(map(_is_executable, page.css("script"))):
        return False
    furniture = find_furniture(layout)
    content = [block for block, is_furniture in zip(layout.blocks, furniture, strict=True) if not is_furniture]
    size = sum(block.size for block in content)
    if size >= ENOUGH_TEXT:
        return size < ENOUGH_BESIDE_ROOT and bool(roots := page.css(ROOTS)) and all(map(_is_empty, roots))
    if any(PLACEHOLDER.search(block.text.strip()) for block in content) or _has_mount_point(page):
        return True
    shows_media = len(page.css(MEDIA)) > len(page.css(f":is(noscript, header, nav, footer) :is({MEDIA})"))
    return all(block.heading for block in content) and not shows_media


def _is_executable(script: LexborNode) -> bool:
    kind = (script.attributes.get("type") or "").partition(";")[0].strip().lower()
    return bool(SCRIPT_TYPE.fullmatch(kind) and (script.attributes.get("src") or script.text().strip()))


def _has_mount_point(page: LexborHTMLParser) -> bool:
    """Whether an element that a script can address stands without text or media, waiting to be filled."""
    candidates = page.css("main, :is(div, section, article, ul, ol, table, tbody, p)[id]")
    return any(map(_is_empty, candidates))


def _is_empty(node: LexborNode) -> bool:
    return not node.text(strip=True) and node.css_first(MEDIA) is None
