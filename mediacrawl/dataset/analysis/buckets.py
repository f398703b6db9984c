"""Groups near copies without comparing every pair."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]
# A bucket takes no more originals than this. A key that so many share comes from a template, not a copy.
MOST_CANDIDATES = 32


def group(numbers: Sequence[int], keys: NDArray[Any], choose: Callable[[int, Rows], int | None]) -> dict[int, int]:
    """The original of each copy among `numbers`, which come best first and have a row of `keys` each.

    `choose` gets a row, and the rows of the earlier originals that share a key with it in some column.
    Rows are compared only with originals, so small differences never add up along a chain of copies.
    """
    if not numbers:
        return {}
    starts, is_shared = _lay_out(keys)
    members = np.zeros(keys.size + MOST_CANDIDATES, np.int32)
    filled = np.zeros(keys.size, np.uint8)
    places, originals = np.arange(MOST_CANDIDATES), {}
    for row in np.flatnonzero(is_shared).tolist():
        buckets = starts[row]
        sizes = filled[buckets]
        candidates = np.unique(members[buckets[:, None] + places][places < sizes[:, None]])
        if len(candidates) and (chosen := choose(row, candidates)) is not None:
            originals[numbers[row]] = numbers[chosen]
        else:
            roomy = buckets[sizes < MOST_CANDIDATES]
            members[roomy + filled[roomy]] = row
            filled[roomy] += 1
    return originals


def _lay_out(keys: NDArray[Any]) -> tuple[Rows, NDArray[np.bool_]]:
    """Where each key's bucket starts in one flat array, and which rows share any bucket."""
    starts, is_shared = np.empty(keys.shape, np.int32), np.zeros(len(keys), bool)
    for band, column in enumerate(keys.T):
        _, bucket, sizes = np.unique(column, return_inverse=True, return_counts=True)
        starts[:, band] = band * len(keys) + (np.cumsum(sizes) - sizes)[bucket]
        is_shared |= sizes[bucket] > 1
    return starts, is_shared
