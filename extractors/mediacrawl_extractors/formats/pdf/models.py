"""The trained models that make layout's decisions. scripts/pdf_layout trains them.

Each is a small forest over named features. Lengths are given in line heights, so that the size of type does not count.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mediacrawl_extractors.formats.forest import Array, Forest

WEIGHTS = Path(__file__).with_name("weights.npz")
# So many subjects at a time keep the work within the processor's cache.
BATCH = 256

Decision = Literal["cell", "table", "row", "span", "running", "note", "heading", "code", "formula"]
# The features of one subject, and those of many: a value, or one for each subject.
Features = dict[str, float]
Columns = Mapping[str, Any]


class Model(NamedTuple):
    names: list[str]
    # For each feature, the value that becomes the byte 0 and how many steps a unit takes.
    least: Array
    steps: Array
    forest: Forest

    def chances(self, features: Columns) -> list[float]:
        values = as_bytes(squeezed([features[name] for name in self.names]), self.least, self.steps)
        batches = (values[:, at : at + BATCH] for at in range(0, values.shape[1], BATCH))
        return [chance for batch in batches for chance in self.forest.chances(batch).tolist()]


def squeezed(rows: list[Any]) -> Array:
    """Small values stay apart, and large ones come together."""
    return np.asarray(np.arcsinh(np.fmax(np.array(rows, np.float32), -1e6) * 4))


def as_bytes(values: Array, least: Array, steps: Array) -> Array:
    return np.asarray(((values - least) * steps + 0.5).clip(0, 255).astype(np.uint8))


def columns(subjects: Iterable[Features]) -> Columns:
    rows = list(subjects)
    return dict(zip(rows[0], np.array([list(row.values()) for row in rows], np.float32).T, strict=True)) if rows else {}


def chances(decision: Decision, subjects: Sequence[Any], features: Columns) -> list[float]:
    """How likely the answer is yes, for each subject. Training takes this function's place, to learn from its calls."""
    return trained()[decision].chances(features) if subjects else []


@cache
def trained() -> dict[str, Model]:
    with np.load(WEIGHTS) as stored:
        parts = {name: [stored[f"{name} {at}"] for at in range(6)] for name in {key.split()[0] for key in stored}}
    return {name: Model(own[0].tolist(), own[1], own[2], Forest(*own[3:])) for name, own in parts.items()}
