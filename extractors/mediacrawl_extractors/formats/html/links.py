"""Finds what a page links to and what it embeds."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ada_url import join_url, normalize_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.backgrounds import backgrounds
from mediacrawl_extractors.formats.html.declared_media import linked_media, tagged_media
from mediacrawl_extractors.formats.html.elements import READERS
from mediacrawl_extractors.formats.html.pointer import Pointer
from mediacrawl_extractors.model.links import Link, LinkRole
from mediacrawl_extractors.normalize import clean_line

POINTING = ", ".join(READERS)
EMBEDDED = ("image", "audio", "video", "track", "embed", "frame")
LAZY_BACKGROUNDS = ("data-bg", "data-background-image")
STYLED = ", ".join(['[style*="url(" i]', *(f"[{name}]" for name in LAZY_BACKGROUNDS)])
# How many wrappers may stand between a figure and what it shows.
FIGURE_DEPTH = 8
MAX_SHADOW_DEPTH = 32


def read_links(page: LexborHTMLParser, draft: Draft) -> None:
    """Call it after `read_metadata`, whose JSON-LD it uses."""
    if base := page.css_first("base[href]"):
        _set_base(base.attributes["href"] or "", draft)
    pointers = [*_in_markup(page, draft), *tagged_media(page), *linked_media(draft.record.raw.get("json_ld", []))]
    _list(pointers, draft)


def read_embedded(fragment: LexborHTMLParser, draft: Draft) -> None:
    """Lists the media in a piece of HTML, such as a feed's item."""
    _list((pointer for pointer in _in_markup(fragment, draft) if pointer.role in EMBEDDED), draft)


def _list(pointers: Iterable[Pointer], draft: Draft) -> None:
    """Where a URL is met twice, text that a reader sees beats other text, and then the longer wins."""
    links: dict[tuple[str, LinkRole], Link | None] = {}
    merits: dict[int, tuple[bool, int]] = {}
    for target, role, text, is_shown, caption, date, track in pointers:
        if not target:
            continue
        if (target, role) not in links:
            links[target, role] = draft.link(target, role=role)
        if (link := links[target, role]) is None:
            continue
        # Text that the link came with, such as a feed item's title, stays.
        best = merits.get(id(link), (bool(link.text), len(link.text or "")))
        if (text := clean_line(text)) and (merit := (is_shown, len(text))) > best:
            link.text, merits[id(link)] = text, merit
        link.caption = link.caption or clean_line(caption)
        link.date = link.date or date
        if track and not link.track and (captions := draft.link(track, role="track")):
            link.track = captions.url


def _set_base(href: str, draft: Draft) -> None:
    with suppress(ValueError):
        base = join_url(draft.base_url, href) if draft.base_url else normalize_url(href)
        if base.startswith(("http:", "https:")):
            draft.base_url = base


def _in_markup(page: LexborHTMLParser, draft: Draft, depth: int = 0) -> Iterator[Pointer]:
    figures = {node.parent.mem_id: node.text() for node in page.css("figcaption, .wp-caption-text") if node.parent}
    for node in page.css(POINTING):
        caption = _caption(node, figures) if figures else None
        for pointer in READERS[node.tag or ""](node):
            yield pointer._replace(caption=caption) if caption else pointer
    yield from _in_styles(page, figures)
    for root in page.css("template[shadowrootmode]"):
        if depth == MAX_SHADOW_DEPTH:
            draft.missing("too_large", f"links in shadow roots nested over {MAX_SHADOW_DEPTH} deep are left out")
        else:
            # A template's content is no part of the tree.
            content = (root.html or "").partition(">")[2].removesuffix("</template>")
            yield from _in_markup(LexborHTMLParser(content), draft, depth + 1)


def _in_styles(page: LexborHTMLParser, figures: dict[int, str]) -> Iterator[Pointer]:
    for node in page.css(STYLED):
        attributes = node.attributes
        lazy = next(filter(None, map(attributes.get, LAZY_BACKGROUNDS)), "")
        if "(" in lazy or "." not in lazy:
            targets = list(backgrounds(f"background:{lazy};{attributes.get('style') or ''}"))
        else:
            targets = [lazy]
        label = attributes.get("aria-label") or attributes.get("title")
        yield from (Pointer(target, "image", label, caption=_caption(node, figures)) for target in targets)
    for sheet in page.css("style"):
        yield from (Pointer(target, "image") for target in backgrounds(sheet.text()))


def _caption(node: LexborNode, figures: dict[int, str]) -> str | None:
    holder = node.parent
    for _ in range(FIGURE_DEPTH):
        if holder is None or holder.tag == "figcaption":
            break
        if holder.mem_id in figures:
            return figures[holder.mem_id]
        holder = holder.parent
    return None
