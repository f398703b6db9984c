"""Finds each copy's original."""

from mediacrawl.dataset.analysis.catalog import Catalog
from mediacrawl.dataset.analysis.pictures import picture_copies, video_copies
from mediacrawl.dataset.analysis.texts import text_copies
from mediacrawl.store.analysis import Numbered

# Two recordings of one song have the same lyrics, so media are never judged by their text.
TEXT_KINDS = ("html", "pdf", "document", "spreadsheet", "presentation", "diagram", "email", "text", "feed")
LIKENESSES = (
    ("near-identical text", TEXT_KINDS, text_copies),
    ("the same picture", ("image",), picture_copies),
    ("the same video", ("video",), video_copies),
)


def find_duplicates(records: Numbered, catalog: Catalog) -> tuple[dict[int, int], dict[str, int]]:
    """The original of each copy, and the count of copies by cause. No original is itself a copy."""
    items = catalog.items
    best_first = sorted(range(len(items)), key=lambda number: (items[number].standing, items[number].source))
    first_with: dict[str, int] = {}
    exact = {}
    for number in best_first:
        if (digest := items[number].digest) and first_with.setdefault(digest, number) != number:
            exact[number] = first_with[digest]
    counts, near = {"the same bytes": len(exact)}, {}
    for cause, kinds, find in LIKENESSES:
        found = find(records, [number for number in best_first if number not in exact and items[number].kind in kinds])
        counts[cause] = len(found)
        near.update(found)
    originals = near | {copy: near.get(twin, twin) for copy, twin in exact.items()}
    return originals, {cause: count for cause, count in counts.items() if count}
