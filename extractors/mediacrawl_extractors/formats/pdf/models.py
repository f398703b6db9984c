"""The trained models that make layout's decisions. scripts/pdf_layout trains them.

Each is a small forest over named features. Lengths are given in line heights, so that the size of type does not count.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mediacrawl_extractors.formats.forest import Array, Forest

WEIGHTS = Path(__file__).with_name("weights.npz")
# So many subjects at a time keep the work within the processor's cache.
BATCH = 256

Kind = Literal["running", "note", "heading", "code", "formula"]
Decision = Literal["cell", "table", "row", "header", "span"] | Kind
Features = dict[str, float]
# The features of many subjects: one subject after the other, or as arrays with a value for each.
Described = Iterable[Features] | dict[str, Array]


class Model(NamedTuple):
    names: list[str]
    # For each feature, a value of its usual size.
    scales: Array
    forest: Forest

    def chances(self, features: Described) -> list[float]:
        values = as_bytes(matrix(self.names, features), self.scales)
        batches = (values[:, at : at + BATCH] for at in range(0, values.shape[1], BATCH))
        return [chance for batch in batches for chance in self.forest.chances(batch).tolist()]


def matrix(names: list[str], features: Described) -> Array:
    """A row for each name, and a column for each subject."""
    if isinstance(features, dict):
        return np.array(itemgetter(*names)(features), np.float32)
    return np.fromiter(chain.from_iterable(map(itemgetter(*names), features)), np.float32).reshape(-1, len(names)).T


def as_bytes(values: Array, scales: Array) -> Array:
    """Small values stay apart, and large ones come together."""
    finite = np.fmin(np.fmax(values, -1e6), 1e6)
    return np.asarray((finite / (abs(finite) + scales) * 127 + 128.5).astype(np.uint8, order="C"))


def chances(decision: Decision, subjects: Sequence[Any], features: Described) -> list[float]:
    """How likely the answer is yes, for each subject. Training takes this function's place, to learn from its calls."""
    return trained(decision).chances(features) if subjects else []


@cache
def trained(decision: Decision) -> Model:
    with np.load(WEIGHTS) as stored:
        names, scales, *forest = (stored[f"{decision} {at}"] for at in range(5))
    return Model(names.tolist(), scales, Forest(*forest))
