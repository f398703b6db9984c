"""The addresses that elements keep for scripts: in attributes of their own making, styles, handlers and menus."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import HANDLERS, PLAYER_IDS, Inventory
from mediacrawl_extractors.formats.html.dom.pictures import LAZY, Attributes, largest
from mediacrawl_extractors.formats.html.links.backgrounds import backgrounds
from mediacrawl_extractors.formats.html.links.candidate import Candidate, label_of
from mediacrawl_extractors.formats.html.links.captions import caption_in
from mediacrawl_extractors.formats.html.links.decoration import is_named_as_decoration
from mediacrawl_extractors.formats.html.links.elements import READERS, Elements
from mediacrawl_extractors.formats.html.links.players import is_elsewhere, player_by_id
from mediacrawl_extractors.formats.html.links.scripts import in_code, in_handler, in_menu
from mediacrawl_extractors.formats.html.links.words import shown_text
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.urls.addresses import (
    is_player,
    is_whole,
    may_be_content,
    role_by_key,
    role_by_name,
)

LAZY_BACKGROUNDS = ("data-bg", "data-background-image")
SHARING = re.compile(r"share|social|like|tweet|pinterest|a2a|addthis|comment", re.IGNORECASE)
ORIGINAL = re.compile(r"orig|full|zoom|large|big|hires|high|hd|retina")
ROOTED = ("/", "./", "../", "http://", "https://", "?")
CONTROLS = ("form", "input", "button", "script", "link", "meta", "html", "body")
READ_ALREADY = ("img", "source", "iframe", "video", "audio", "script")
PAGE_NAMES = ("data-href", "hx-get", "longdesc")
LONGEST_LABEL = 200


def in_attributes(inventory: Inventory, elements: Elements) -> list[Candidate]:
    candidates: list[Candidate] = []
    for (node, tag, attributes), names in inventory.carriers:
        if found := [candidate for name in names for candidate in _in_attribute(name, tag, attributes, elements.base)]:
            _place(found, node, attributes, elements)
            candidates += found
    for menu, _, attributes in inventory.by_tag["select"]:
        candidates += in_menu(menu, attributes)
    return candidates


def _in_attribute(name: str, tag: str, attributes: Attributes, base: str | None) -> Iterable[Candidate]:
    value = (attributes[name] or "").strip()
    if (name in LAZY and tag in READ_ALREADY) or (name == "src" and tag in READERS):
        return ()
    if name == "style":
        is_placeholder = any("." in (attributes.get(lazy) or "") for lazy in LAZY_BACKGROUNDS)
        return () if is_placeholder else [Candidate(target, "image") for target in backgrounds(value)]
    if name in LAZY_BACKGROUNDS:
        targets = [value] if "." in value and "(" not in value else backgrounds(f"background:{value}")
        return [Candidate(target, "image") for target in targets]
    if name in HANDLERS:
        return in_handler(value)
    if name in PLAYER_IDS:
        return [Candidate(player, "player")] if (player := player_by_id(tag, name, attributes)) else ()
    if name == "data-large-file" and "data-orig-file" in attributes:
        return ()
    return _in_value(name, value, tag, attributes, base)


def _in_value(name: str, value: str, tag: str, attributes: Attributes, base: str | None) -> Iterator[Candidate]:
    if value.startswith(("{", "[", "<")) or '"' in value or "url(" in value or ": '" in value:
        yield from in_code(value, base)
    elif name.endswith("set"):
        yield Candidate(largest([value], None), "image", guessed=True)
    elif "//" in value and is_player(value):
        yield Candidate(value, "player")
    elif role := role_by_name(value):
        if is_whole(value) and (" " not in value or value.startswith(ROOTED) or _role_of(name)):
            yield Candidate(value, role, guessed=True)
    elif (role := _role_of(name)) and (value.startswith(ROOTED) or name in PAGE_NAMES) and may_be_content(value):
        if role == "link" and ORIGINAL.search(name) and tag == "img":
            role = "image"
        acts = (
            "data-method" in attributes or "data-confirm" in attributes or (tag in CONTROLS and name not in PAGE_NAMES)
        )
        if role != "link" or not (acts or is_elsewhere(value, base) or SHARING.search(attributes.get("class") or "")):
            yield Candidate(value, role, guessed=True)


def _place(found: list[Candidate], node: LexborNode, attributes: Attributes, elements: Elements) -> None:
    """An original takes the words of the picture that the element is or holds."""
    inner = node if node.tag == "img" else _first_picture(node)
    picture = elements.by_node.get(inner.mem_id) if inner else None
    picture = None if picture and picture.decoration else picture
    label, caption = label_of(attributes) or attributes.get("playlabel"), caption_in(attributes)
    # An element that names a whole gallery or playlist says nothing of each file.
    is_single = len({candidate.target for candidate in found}) <= 3
    for candidate in found:
        candidate.decoration = (
            candidate.role == "image" and not picture and is_named_as_decoration(candidate.target or "")
        )
        if not is_single:
            continue
        candidate.caption = candidate.caption or (caption if candidate.role != "link" else None)
        candidate.text = candidate.text or label
        if picture and candidate.guessed and candidate.target != picture.target:
            candidate.text, candidate.thumbnail = picture.text or candidate.text, picture.target
            candidate.caption, candidate.facts = picture.caption or candidate.caption, picture.facts
            candidate.work = picture.work if candidate.role == "image" else None
        else:
            elements.describe(candidate, node)
        if not candidate.text and candidate.guessed and node.tag in ("a", "button", "li", "span", "td", "div"):
            candidate.text = _own_words(node)


def _first_picture(node: LexborNode) -> LexborNode | None:
    for _, inner in zip(range(12), node.traverse(), strict=False):
        if inner.tag == "img":
            return inner
    return None


def _own_words(node: LexborNode) -> str | None:
    is_small = sum(1 for _ in zip(range(12), node.traverse(), strict=False)) < 12
    return text if is_small and len(text := shown_text(node)) <= LONGEST_LABEL else None


def _role_of(name: str) -> LinkRole | None:
    return "link" if name in PAGE_NAMES else role_by_key(name)
