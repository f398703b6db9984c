"""Finds what a page links to and what it embeds, and what it says of those files."""

from contextlib import suppress
from typing import Any

from ada_url import join_url, normalize_url
from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.dom.inventory import Inventory, notable_in
from mediacrawl_extractors.formats.html.links.attributes import in_attributes
from mediacrawl_extractors.formats.html.links.candidate import Candidate
from mediacrawl_extractors.formats.html.links.elements import Elements
from mediacrawl_extractors.formats.html.links.iiif_viewers import in_iiif_viewers
from mediacrawl_extractors.formats.html.links.listing import list_links
from mediacrawl_extractors.formats.html.links.meta_tags import in_meta_tags
from mediacrawl_extractors.formats.html.links.schema_org import described_media
from mediacrawl_extractors.formats.html.links.scripts import in_scripts
from mediacrawl_extractors.formats.html.links.unwrapping import fill_player, unwrapped

EMBEDDED = ("image", "audio", "video", "track", "embed", "frame", "player")
MAX_SHADOW_DEPTH = 32


def read_links(page: LexborHTMLParser, inventory: Inventory, documents: list[Any], draft: Draft) -> None:
    """`documents` describe media, in the shape of JSON-LD."""
    if hrefs := [attributes["href"] for _, _, attributes in inventory.by_tag["base"] if "href" in attributes]:
        _set_base(hrefs[0] or "", draft)
    candidates = _in_markup(page, inventory, draft)
    candidates += described_media(documents, candidates, draft.base_url)
    candidates += in_meta_tags(inventory.by_tag["meta"], draft.base_url)
    scripted = in_scripts(inventory.by_tag["script"], draft.base_url)
    fill_player([each for each in candidates if not each.target and each.role in ("audio", "video")], scripted)
    candidates += scripted
    list_links([*candidates, *unwrapped(candidates, draft)], draft)


def read_embedded(fragment: LexborHTMLParser, draft: Draft) -> None:
    """Lists the media in a piece of HTML, such as a feed's item."""
    candidates = _in_markup(fragment, _inventory_of(fragment), draft)
    embedded = [candidate for candidate in candidates if candidate.role in EMBEDDED]
    list_links([*embedded, *unwrapped(embedded, draft)], draft)


def _inventory_of(fragment: LexborHTMLParser) -> Inventory:
    return Inventory(notable_in(fragment.root) if fragment.root else [])


def _set_base(href: str, draft: Draft) -> None:
    with suppress(ValueError):
        base = join_url(draft.base_url, href) if draft.base_url else normalize_url(href)
        if base.startswith(("http:", "https:")):
            draft.base_url = base


def _in_markup(page: LexborHTMLParser, inventory: Inventory, draft: Draft, depth: int = 0) -> list[Candidate]:
    elements = Elements(page, inventory, draft.base_url)
    candidates = elements.candidates + in_attributes(inventory, elements)
    candidates += in_iiif_viewers(inventory.by_tag["script"], elements)
    # A template's content is no part of the tree.
    for template, _, attributes in inventory.by_tag["template"]:
        is_shadow_root = "shadowrootmode" in attributes
        if depth == MAX_SHADOW_DEPTH:
            draft.missing("too_large", f"links in templates nested over {MAX_SHADOW_DEPTH} deep are left out")
        elif "=" in (content := (template.html or "").partition(">")[2].removesuffix("</template>")):
            fragment = LexborHTMLParser(content)
            inner = _in_markup(fragment, _inventory_of(fragment), draft, depth + 1)
            for candidate in inner:
                candidate.guessed |= not is_shadow_root
                candidate.work = candidate.work and hash((template.mem_id, candidate.work))
            candidates += inner
    return candidates
