"""Trains boosted trees with LightGBM, for the package's own runtime."""

from typing import Any

import lightgbm
import numpy as np

from mediacrawl_extractors.formats.forest import Array, Forest


def boosted(rows: Array, labels: Array, weights: Array, trees: int, depth: int, **settings: float) -> Forest:
    """`rows` has the features of each example, as bytes."""
    fixed = {
        "objective": "cross_entropy", "max_depth": depth, "num_leaves": 2**depth, "max_bin": 63, "num_threads": 1,
        "deterministic": True, "force_col_wise": True, "verbose": -1,
    }  # fmt: skip
    booster = lightgbm.train(fixed | settings, lightgbm.Dataset(rows.astype(np.float32), labels, weight=weights), trees)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    splits, leaves = (2**depth - 1, len(roots)), (2**depth, len(roots))
    forest = Forest(np.zeros(splits, np.intp), np.zeros(splits, np.uint8), np.zeros(leaves, np.float32))
    for column, root in enumerate(roots):
        _fill(forest, column, root, 1, 0)
    return forest


def _fill(forest: Forest, column: int, node: dict[str, Any], width: int, place: int) -> None:
    """`width` is the number of nodes in this one's level. An early leaf fills every place below it."""
    if "leaf_value" in node:
        forest.leaves[place::width, column] = node["leaf_value"]
        return
    forest.features[width - 1 + place, column] = node["split_feature"]
    forest.thresholds[width - 1 + place, column] = int(node["threshold"])
    _fill(forest, column, node["left_child"], 2 * width, place)
    _fill(forest, column, node["right_child"], 2 * width, place + width)
