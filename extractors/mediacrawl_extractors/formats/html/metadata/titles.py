"""Chooses a page's title among those that it gives, and takes the site's name off it."""

import re
from itertools import islice

from mediacrawl_extractors.formats.html.dom.boxes import LayoutBlock

SEPARATOR = re.compile(r"(\s[-–—·•»:/@]{1,2}\s|\s?[|｜]\s?|\s?_(?=[^\x00-\x7f]))")
HOME = re.compile(r"(?:https?://[^/?#]+/?|/|(?:\.\./)+)(?:index\.\w+)?")
HOST = re.compile(r"https?://(?:www\.)?([^/?#:]+)")
COPYRIGHT = re.compile(r"(?:©|\(c\)|copyright)[\s©\d,–-]*([^.,|\n]{2,60})", re.IGNORECASE)
NOT_LETTERS = re.compile(r"[\W_]+")
# A wiki's title for a page, such as "harbour:tide_mill [Port Wiki]".
PAGE_ID = re.compile(r"(?:[^\sA-Z]+ \[(?P<site>[^\[\]]+)\]|[a-z][a-z0-9_.-]*(?::[a-z0-9_.-]+)+)")
# So many blocks at each end of a page are searched for the site's name, and so many headings for the title.
EDGE_BLOCKS, MAX_HEADINGS = 12, 12


def choose_title(stated: list[str], window: str, blocks: list[LayoutBlock], sites: list[str]) -> str | None:
    """`stated` are the titles in metadata, the best first; `window` is that of <title>."""
    names = {key_of(name) for site in sites for name in (site, SEPARATOR.split(site)[0])} - {""}
    if page_id := PAGE_ID.fullmatch(_without_site(window, names)):
        names.add(key_of(page_id["site"] or ""))
    chief = (block for block in blocks if block.kind == "heading" and block.level in (1, 2) and not _leads_home(block))
    headings = list(islice(chief, MAX_HEADINGS))
    shown = [" ".join(block.text.split()) for block in headings if key_of(block.text) not in names]
    heading = next((" ".join(block.text.split()) for block in headings if block.level == 1), "")
    window = _without_site(window, names)
    # A manual's page may be named after a function, which its heading then repeats.
    if page_id and shown and set(stated) <= {window} and window not in " ".join(shown):
        return shown[0]
    titles = [_without_site(title, names) for title in stated if key_of(title) not in names]
    # What two places agree on is surest: titles for sharing are often rewritten.
    title = next((title for title in titles if title in window), None)
    title = title or _shown_part(window, shown) or next(iter(titles), window)
    if key_of(title) in names and heading:
        return heading
    return _shown_part(title, shown) or title or heading or next(iter(stated), None)


def shown_site_names(blocks: list[LayoutBlock], addresses: list[str]) -> list[str]:
    """What the site is called by its host name, its link to the home page and its copyright line."""
    hosts = [found[1] for address in addresses if (found := HOST.match(address))]
    names = [*hosts, *(label for host in hosts for label in host.split(".")[-3:-1] if len(label) > 2)]
    names += [block.text for block in blocks[:EDGE_BLOCKS] if _leads_home(block)]
    return names + [found[1] for block in blocks[-EDGE_BLOCKS:] if (found := COPYRIGHT.search(block.text[:200]))]


def key_of(name: str) -> str:
    return NOT_LETTERS.sub("", name.casefold())


def _leads_home(block: LayoutBlock) -> bool:
    return block.linked > 0.9 and all(HOME.fullmatch(href or "") for href, _, _ in block.styles.values())


def _shown_part(title: str, headings: list[str]) -> str | None:
    """The heading that the title opens or ends with. If it has both, the later one: a masthead comes first."""
    parts = SEPARATOR.split(title[:500])
    places = {key_of(heading): at for at, heading in reversed(list(enumerate(headings)))}
    if (whole := key_of(title)) in places:
        return title if whole else None
    for cut in range(len(parts) - 2, 0, -2):
        opening, ending = "".join(parts[:cut]), "".join(parts[cut + 1 :])
        first, last = places.get(key_of(opening), -1), places.get(key_of(ending), -1)
        # A site's name mostly comes last, so an ending needs more to speak for it.
        if last > first and (first == 0 or (last == 0 and len(ending) > len(opening))):
            return ending
        if first >= 0:
            return opening
    return None


def _without_site(title: str, names: set[str]) -> str:
    parts = SEPARATOR.split(" ".join(title.split()))
    if len(parts) > 1 and key_of(parts[-1]) in names:
        return "".join(parts[:-2])
    if len(parts) > 1 and key_of(parts[0]) in names:
        return "".join(parts[2:])
    return "".join(parts)
