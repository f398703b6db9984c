"""Which table or picture each caption names."""

from itertools import pairwise

from mediacrawl_extractors.formats.pdf.layout import Figure, Item, PageTable
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph
from mediacrawl_extractors.formats.pdf.runs import upright

# The most space between a caption and what it names, in line heights.
CAPTION_GAP = 5


def with_captions_first(given: list[Item]) -> list[Item]:
    """A table's caption comes before it, wherever it is printed."""
    items = list(given)
    for index, (table, caption) in enumerate(pairwise(given)):
        if (
            isinstance(table, PageTable)
            and _is_table_caption(caption)
            and not (index and _is_table_caption(items[index - 1]))
        ):
            following = given[index + 2 : index + 3]
            gap = _gap(table, caption)
            if gap < CAPTION_GAP * 10 and not (
                following and isinstance(following[0], PageTable) and _gap(following[0], caption) < gap
            ):
                items[index : index + 2] = caption, table
    for caption, table in pairwise(items):
        if isinstance(caption, Paragraph) and caption.kind == "figure" and isinstance(table, PageTable):
            # Some call their tables exhibits or figures.
            caption.kind = "caption" if 0 <= caption.box[1] - table.box[3] < caption.style.size * 3 else "figure"
    return items


def _is_table_caption(item: Item) -> bool:
    return isinstance(item, Paragraph) and item.kind == "caption"


def figure_captions(items: list[Item]) -> dict[int, Figure]:
    """By the id of the caption: the nearest picture."""
    figures = [item for item in items if isinstance(item, Figure)]
    captions = [
        item
        for item in items
        if figures and isinstance(item, Paragraph) and (item.kind == "figure" or item.role == "Caption")
    ]
    pairs = sorted(
        (_gap(figure, caption) * (1 if figure.box[1] > caption.box[1] else 1.5), one, other)
        for one, caption in enumerate(captions[:50])
        for other, figure in enumerate(figures)
    )
    found: dict[int, Figure] = {}
    used = set()
    for gap, one, other in pairs:
        if gap < captions[one].style.size * CAPTION_GAP * 1.5 and id(captions[one]) not in found and other not in used:
            found[id(captions[one])] = figures[other]
            used.add(other)
    return found


def _gap(item: Item, other: Item) -> float:
    a, b = upright(item.box, (other.turns - item.turns) % 4), other.box
    return max(a[0] - b[2], b[0] - a[2], 0) * 2 + max(a[1] - b[3], b[1] - a[3], 0)
