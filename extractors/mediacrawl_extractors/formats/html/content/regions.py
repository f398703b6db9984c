"""Gives each block its region. The model proposes the main content, and the page's own markup may overrule it."""

from typing import NamedTuple

import numpy as np

from mediacrawl_extractors.formats.html.content.clues import Clues
from mediacrawl_extractors.formats.html.content.features import Features
from mediacrawl_extractors.formats.html.content.model import trained_model
from mediacrawl_extractors.formats.html.content.selection import Selection
from mediacrawl_extractors.formats.html.dom.boxes import Layout
from mediacrawl_extractors.model.blocks import Region

# The traits that put a block outside the main content in a region. The first that it has decides.
REGIONS: dict[Region, tuple[str, ...]] = {
    "comments": ("comments",),
    "navigation": ("navigation", "menu", "trail", "contents", "filter"),
    "footer": ("footer", "foot"),
    "aside": ("aside", "sidebar", "related", "dialog", "offer", "share", "review", "form"),
    "header": ("banner", "header"),
}
NAMES: tuple[Region, ...] = ("main", *REGIONS)
# Dates and names in these are those of other pages and people.
APART = ("navigation", "related", "dialog", "review", "comments", "sidebar")


class Labelling(NamedTuple):
    regions: list[Region]
    # The blocks that readers wrote, without the forms and buttons among them.
    comments: list[int]
    headline: int | None
    # Where the main content's prose starts and ends.
    prose: tuple[int, int]
    is_apart: list[bool]
    is_article: bool


def label_regions(layout: Layout, clues: Clues) -> Labelling:
    if not layout.blocks:
        return Labelling([], [], None, (0, 0), [], False)
    features = Features(layout, clues)
    selection = Selection(features, trained_model().chances(features))
    is_main, has = selection.main(), selection.has
    main, is_link = np.flatnonzero(is_main), features.linked > 0.8
    at = np.arange(len(is_main))
    claims = [is_main, *(has(*traits) for traits in REGIONS.values()), is_link, at < main[0], at > main[-1]]
    order = [*range(len(NAMES)), *map(NAMES.index, ("navigation", "header", "footer"))]
    numbers = np.select(claims, order, NAMES.index("aside"))
    is_comment = (numbers == NAMES.index("comments")) & ~has("control", "navigation", "form")
    # A count of comments, or an invitation to write the first, is none.
    is_written = (is_comment & ~is_link & ~features.is_heading & (features.size > 20)).any()
    prose = np.flatnonzero(is_main & (features.prose > 50))
    prose = prose if len(prose) else main
    return Labelling(
        [NAMES[number] for number in numbers.tolist()],
        np.flatnonzero(is_comment & is_written).tolist(),
        features.headline,
        (int(prose[0]), int(prose[-1]) + 1),
        (has(*APART) & ~is_main).tolist(),
        features.is_article or features.is_thread,
    )
