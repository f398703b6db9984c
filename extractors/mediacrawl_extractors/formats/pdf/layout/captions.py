"""Which table or picture each caption names."""

from itertools import pairwise

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout.regions import Figure, Paragraph, Region, TableRegion
from mediacrawl_extractors.formats.pdf.page.geometry import rotated

# The most space between a caption and what it names, in line heights.
CAPTION_GAP = 5


def with_captions_first(given: list[Region]) -> list[Region]:
    """A table's caption comes before it, wherever it is printed."""
    regions = list(given)
    for index, (table, caption) in enumerate(pairwise(given)):
        if isinstance(table, TableRegion) and _is_table_caption(caption):
            has_own, gap = index and _is_table_caption(regions[index - 1]), _gap(table, caption)
            rivals = [_gap(it, caption) for it in given[index + 2 : index + 3] if isinstance(it, TableRegion)]
            if not has_own and gap <= min([CAPTION_GAP * 10, *rivals]):
                regions[index : index + 2] = caption, table
    for caption, table in pairwise(regions):
        if isinstance(caption, Paragraph) and caption.kind == "figure" and isinstance(table, TableRegion):
            # Some call their tables exhibits or figures.
            caption.kind = "caption" if 0 <= caption.box[1] - table.box[3] < caption.style.size * 3 else "figure"
    return regions


def _is_table_caption(region: Region) -> bool:
    return isinstance(region, Paragraph) and region.kind == "caption"


def with_figures_captioned(regions: list[Region]) -> list[Region]:
    """A figure takes in its caption, and moves to the caption's place. A chart without one is dropped."""
    by_caption = _nearest_figures(regions)
    captioned = set(map(id, by_caption.values()))
    kept: list[Region] = []
    for region in regions:
        if isinstance(region, Paragraph) and id(region) in by_caption:
            kept.append(replace(by_caption[id(region)], caption=region))
        elif not (isinstance(region, Figure) and (region.is_chart or id(region) in captioned)):
            kept.append(region)
    return kept


def _nearest_figures(regions: list[Region]) -> dict[int, Figure]:
    """Each caption's figure, by the id of the caption."""
    figures = [region for region in regions if isinstance(region, Figure)]
    captions = [it for it in regions if isinstance(it, Paragraph) and (it.kind == "figure" or it.role == "Caption")]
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


def _gap(region: Region, other: Region) -> float:
    a, b = rotated(region.box, (other.turns - region.turns) % 4), other.box
    return max(a[0] - b[2], b[0] - a[2], 0) * 2 + max(a[1] - b[3], b[1] - a[3], 0)
