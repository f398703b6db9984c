"""Picks a page's main content: drops its furniture, then takes the element richest in unlinked text."""

from collections.abc import Iterable
from itertools import accumulate

from mediacrawl_extractors.formats.html.layout import CONTAINERS, Block, Layout, Region

# A block with more than this share of its text in links is navigation.
MAX_LINK_DENSITY = 0.6
# What each byte of links and furniture counts against an element, where a byte of plain text counts 1 for it.
CLUTTER_COST = 0.5


def main_blocks(layout: Layout) -> list[Block]:
    """The main content. On a page of nothing but links, the links are the content."""
    furniture = find_furniture(layout)
    clutter = [
        is_furniture or (block.linked_size > MAX_LINK_DENSITY * block.size and not block.heading)
        for block, is_furniture in zip(layout.blocks, furniture, strict=True)
    ]
    if all(cluttered or block.heading for block, cluttered in zip(layout.blocks, clutter, strict=True)):
        content = [block for block, is_furniture in zip(layout.blocks, furniture, strict=True) if not is_furniture]
        return content or layout.blocks
    best = _best_region(layout, clutter)
    return [layout.blocks[index] for index in range(best.start, best.end) if not clutter[index]]


def find_furniture(layout: Layout) -> list[bool]:
    """For each block, whether it lies in navigation, a sidebar, a footer or the like."""
    plain = _running_total(block.size - block.linked_size for block in layout.blocks)
    # How many such regions open at each block, less those that close: linear however deeply they nest.
    changes = [0] * len(plain)
    for region in layout.regions:
        # A name such as "has-sidebar" on what holds most of the text describes the page, not a sidebar.
        if region.furniture or (region.suspect and plain[region.end] - plain[region.start] < plain[-1] / 2):
            changes[region.start] += 1
            changes[region.end] -= 1
    return [depth > 0 for depth in accumulate(changes[:-1])]


def _best_region(layout: Layout, clutter: list[bool]) -> Region:
    totals = _running_total(
        -CLUTTER_COST * block.size if cluttered else block.size - block.linked_size
        for block, cluttered in zip(layout.blocks, clutter, strict=True)
    )

    def score(region: Region) -> float:
        return totals[region.end] - totals[region.start]

    containers = [region for region in layout.regions if region.tag in CONTAINERS]
    # Of two that score alike, the outer one comes later and wins.
    best = max(reversed(containers), key=score)
    if score(best) <= 0:
        return containers[-1]
    # The page's own word on where an article begins and ends keeps its heading with it.
    articles = (region for region in containers if region.tag == "article" and _holds(region, best))
    return next(articles, best)


def _holds(outer: Region, inner: Region) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _running_total(values: Iterable[float]) -> list[float]:
    return [0, *accumulate(values)]
