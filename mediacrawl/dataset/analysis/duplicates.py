"""Finds each copy's original."""

from collections.abc import Callable, Sequence
from functools import partial

from mediacrawl.dataset.analysis.addresses import address_copies
from mediacrawl.dataset.analysis.catalog import Catalog
from mediacrawl.dataset.analysis.pictures import picture_copies, video_copies
from mediacrawl.dataset.analysis.pixels import PixelComparer
from mediacrawl.dataset.analysis.sounds import recording_copies
from mediacrawl.dataset.analysis.texts import text_copies
from mediacrawl.store.analysis import Numbered

# Two recordings of one song have the same lyrics, so media are never judged by their text.
TEXT_KINDS = ("html", "pdf", "document", "spreadsheet", "presentation", "diagram", "email", "text", "feed")


def find_duplicates(
    records: Numbered, catalog: Catalog, comparer: PixelComparer
) -> tuple[dict[int, int], dict[str, int]]:
    """The original of each copy, and the count of copies by cause. No original is itself a copy."""
    items = catalog.items
    best_first = sorted(range(len(items)), key=lambda number: (items[number].preference, items[number].source))
    first_with: dict[str, int] = {}
    exact = {}
    for number in best_first:
        if (digest := items[number].digest) and first_with.setdefault(digest, number) != number:
            exact[number] = first_with[digest]
    finders: list[tuple[str, Sequence[str], Callable[[Numbered, list[int]], dict[int, int]]]] = [
        ("another address of a page", ["html"], address_copies),
        ("near-identical text", TEXT_KINDS, text_copies),
        ("the same picture", ["image"], partial(picture_copies, comparer=comparer)),
        ("the same video", ["video"], partial(video_copies, comparer=comparer)),
        ("the same recording", ["audio"], recording_copies),
    ]
    counts, originals = {"the same bytes": len(exact)}, exact
    for cause, kinds, find in finders:
        found = find(records, [at for at in best_first if at not in originals and items[at].kind in kinds])
        counts[cause] = len(found)
        originals = found | {copy: found.get(twin, twin) for copy, twin in originals.items()}
    return originals, {cause: count for cause, count in counts.items() if count}
