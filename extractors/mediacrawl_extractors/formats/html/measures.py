"""Measures of a page's blocks and regions. None costs more than one pass, however deeply the regions nest."""

import re
from collections.abc import Iterable
from itertools import accumulate

from mediacrawl_extractors.formats.html.layout import Block, Layout, Region

# A block with more than this share of its text in links is a link, and likewise for marked text.
MAX_DENSITY = 0.6
# Labels, dates and names run to about so many bytes. Prose is what goes beyond.
LABEL_SIZE = 45
# What a byte counts for in code and tables, and in a paragraph or list item that is short.
DATA_WORTH = 0.7
SHORT_WORTH = 0.3
SENTENCE_END = re.compile(
    r"[.!?:;\u3002\uff01\uff1f\uff1a\uff1b\u2026\u0964\u061f][\"'\u201d\u2019\xbb)\uff09\u300d\]]*$"
)


class Totals:
    """Sums a figure of each block over any region."""

    def __init__(self, values: Iterable[float]) -> None:
        self.values = list(values)
        self.before = [0.0, *accumulate(self.values)]
        self.whole = self.before[-1]

    def __call__(self, region: Region) -> float:
        return self.before[region.end] - self.before[region.start]

    def without(self, excluded: Iterable[bool]) -> "Totals":
        return Totals([0 if out else value for value, out in zip(self.values, excluded, strict=True)])


def covered(layout: Layout, regions: Iterable[Region]) -> list[bool]:
    """For each block, whether it lies in any of the regions."""
    changes = [0] * (len(layout.blocks) + 1)
    for region in regions:
        changes[region.start] += 1
        changes[region.end] -= 1
    return [depth > 0 for depth in accumulate(changes[:-1])]


def is_link(block: Block) -> bool:
    return block.linked_size > MAX_DENSITY * block.size


def is_marked(block: Block) -> bool:
    return block.marked_size > MAX_DENSITY * block.size and not block.heading


def ends_sentence(block: Block) -> bool:
    return bool(SENTENCE_END.search(block.text[-6:]))


def prose_size(block: Block) -> float:
    if block.heading or is_link(block) or is_marked(block):
        return 0
    plain = block.size - block.linked_size
    if block.tag in ("tr", "pre"):
        return plain * DATA_WORTH
    return max(plain - LABEL_SIZE, plain * SHORT_WORTH if block.tag in ("p", "li") else 0)
