"""Tells a page that scripts fill in from one that is merely short."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Inventory

# Bytes of text outside the furniture from which a page counts as having content, whatever its scripts do.
ENOUGH_TEXT = 200
# A page whose main element stands empty needs more: notices and banners alone come to that much.
ENOUGH_BESIDE_ROOT = 1000
ROOTS = "main, [role=main], #root, #app, #__next, #__nuxt"
# Loaders that defer a page's scripts put a token of their own before the type.
SCRIPT_TYPE = re.compile(r"|(\w+-)?(module|(text|application)/(x-)?(java|ecma)script)")
PLACEHOLDER = re.compile(r"\b(loading|please wait|javascript)\b|^\w.{0,30}(\.\.\.|…)$", re.IGNORECASE)
MEDIA_SELECTOR = "img, video, audio, iframe, frame, embed, object"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
NO_CONTENT = frozenset({
    "nav", "aside", "footer", "dialog", "button", "noscript", "script", "style", "title", "svg", "canvas", "iframe",
    "object", "audio", "video", "select", "textarea", "noframes",
})  # fmt: skip
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
FURNITURE_NAME = re.compile(r"(?<![a-z])(nav|navbar|navigation|menu|sidebar|footer|cookies?|consent|modal)(?![a-z])")
# An empty menu is no missing content. A plain "menu" may be a restaurant's.
MENU_ID, MENU_REACH = re.compile(r"(?<![a-z])nav(?:bar|igation)?(?![a-z])"), 3
# Its pages are whole, but have many empty boxes for their menus, search and graphs.
DOXYGEN = 'meta[name=generator][content^=Doxygen], link[href$="doxygen.css"], script[src$="menudata.js"]'
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def is_shell(page: LexborHTMLParser, inventory: Inventory) -> bool:
    if not any(_is_executable(script) for script, _, _ in inventory.by_tag["script"]):
        return False
    content, size = [], 0
    for text, is_heading in _content(page):
        content.append((text, is_heading))
        if (size := size + len(text.encode())) >= ENOUGH_BESIDE_ROOT:
            return False
    if size >= ENOUGH_TEXT:
        return bool(roots := page.css(ROOTS)) and all(map(is_empty, roots))
    if page.css_first(DOXYGEN):
        return False
    if any(PLACEHOLDER.search(text) for text, _ in content) or _has_mount_point(page):
        return True
    shows_media = len(page.css(MEDIA_SELECTOR)) > len(
        page.css(f":is(noscript, header, nav, footer) :is({MEDIA_SELECTOR})")
    )
    return all(is_heading for _, is_heading in content) and not shows_media


def is_empty(node: LexborNode) -> bool:
    return not node.text(strip=True) and node.css_first(MEDIA_SELECTOR) is None


def _content(page: LexborHTMLParser) -> Iterator[tuple[str, bool]]:
    """Each piece of text outside the furniture, and whether it is in a heading."""
    stack = [(page.body.iter(include_text=True), False)] if page.body else []
    while stack:
        children, is_heading = stack[-1]
        if (node := next(children, None)) is None:
            stack.pop()
        elif node.tag == "-text":
            if text := " ".join((node.text_content or "").split()):
                yield text, is_heading
        elif node.tag == "template":
            if "shadowrootmode" in node.attributes:
                stack.append((node.template_fragments()[0].iter(include_text=True), is_heading))
        elif node.is_element_node and not _is_furniture(node):
            stack.append((node.iter(include_text=True), is_heading or node.tag in HEADINGS))


def _is_furniture(node: LexborNode) -> bool:
    if node.tag in NO_CONTENT:
        return True
    attributes = node.attributes
    if attributes.get("role") in FURNITURE_ROLES:
        return True
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower()
    # React streams the late parts of a page in hidden elements whose ids begin so.
    is_streamed = (attributes.get("id") or "").startswith("S:")
    is_hidden = ("hidden" in attributes and not is_streamed) or HIDING_STYLE.search(attributes.get("style") or "")
    # Names mislead, as "has-sidebar" does, and what is hidden may only wait for a script to show it.
    is_suspect = is_hidden or FURNITURE_NAME.search(names)
    return bool(is_suspect) and node.css_first("main, article, h1, p + p + p") is None


def _is_executable(script: LexborNode) -> bool:
    kind = (script.attributes.get("type") or "").partition(";")[0].strip().lower()
    return bool(SCRIPT_TYPE.fullmatch(kind) and (script.attributes.get("src") or script.text().strip()))


def _has_mount_point(page: LexborHTMLParser) -> bool:
    """Whether an element that a script can address stands without text or media, waiting to be filled."""
    candidates = page.css("main, :is(div, section, article, ul, ol, table, tbody, p)[id]")
    return any(is_empty(node) and not _is_in_menu(node) for node in candidates)


def _is_in_menu(node: LexborNode) -> bool:
    for _ in range(MENU_REACH):
        if node.tag in ("main", "body") or node.parent is None:
            return False
        if node.tag == "nav" or MENU_ID.search(node.id or ""):
            return True
        node = node.parent
    return False
