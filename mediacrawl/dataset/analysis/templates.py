"""Pages that one generator made, by the hashes of their markup without its words."""

from collections import Counter, defaultdict

import numpy as np

from mediacrawl import urls
from mediacrawl.dataset.analysis.buckets import Rows, group
from mediacrawl.dataset.analysis.catalog import Catalog
from mediacrawl.dataset.analysis.summary import Family
from mediacrawl.store.analysis import Numbered
from mediacrawl_extractors import STYLE_BINS

LEAST_SHARED = 0.45
# A family is worth naming from this many pages, on this many sites.
LARGE, WIDESPREAD = 5, 2


def find_templates(records: Numbered, catalog: Catalog) -> dict[int, str]:
    """The template of each page that shares one. It is named for the id of one of its pages."""
    numbers, styles = [], bytearray()
    for number, item in enumerate(catalog.items):
        if item.kind == "html" and len(style := records[number].style or "") == 2 * STYLE_BINS:
            numbers.append(number)
            styles += bytes.fromhex(style)
    hashes = np.frombuffer(styles, np.uint8).reshape(-1, STYLE_BINS)

    def choose(row: int, candidates: Rows) -> int | None:
        others = hashes[candidates]
        filled = (others > 0) | (hashes[row] > 0)
        shared = ((others == hashes[row]) & filled).sum(axis=1) / filled.sum(axis=1)
        return int(candidates[shared.argmax()]) if shared.max() >= LEAST_SHARED else None

    leaders = group(numbers, hashes.view(np.uint16), choose)
    leaders |= {leader: leader for leader in leaders.values()}
    return {number: catalog.items[leader].id[:8] for number, leader in leaders.items()}


def families_across_hosts(templates: dict[int, str], catalog: Catalog) -> list[Family]:
    """The largest first."""
    sites: dict[str, Counter[str]] = defaultdict(Counter)
    for number, template in templates.items():
        if url := urls.canonical(catalog.items[number].source):
            sites[template][urls.site_of(urls.split(url).host)] += 1
    families = (Family(name, pages.total(), [site for site, _ in pages.most_common()]) for name, pages in sites.items())
    wide = (family for family in families if family.pages >= LARGE and len(family.hosts) >= WIDESPREAD)
    return sorted(wide, key=lambda family: -family.pages)
