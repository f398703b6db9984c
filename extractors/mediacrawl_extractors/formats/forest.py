"""Runs boosted decision trees with numpy alone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Forest(NamedTuple):
    """Full binary trees of one depth, a column each. Of the splits in a level, all left children come first."""

    # For each split: the row of the features that it tests, and the greatest value that goes left.
    features: Array
    thresholds: Array
    leaves: Array

    def chances(self, features: Array) -> Array:
        """`features` has a row for each feature, and a column for each example."""
        # Making every test at once is quicker than following each example down each tree.
        goes_right = (features.take(self.features, axis=0) > self.thresholds[..., None]).view(np.uint8)
        count, trees = self.leaves.shape
        leaf = np.arange(count, dtype=np.uint8)[:, None, None]
        while count := count // 2:
            left, right = leaf[:count], leaf[count:]
            leaf = left + goes_right[count - 1 : 2 * count - 1] * (right - left)
        odds = self.leaves.take(leaf[0].astype(np.intp) * trees + np.arange(trees)[:, None]).sum(axis=0)
        chances: Array = 1 / (1 + np.exp(-odds))
        return chances
