"""The learned model: how likely each block of a page is to be main content.

Words, in the text and in the names of elements, have weights. From those and from the features, boosted trees and a
small network each judge every block. They err in different ways, so their mean is better than either.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Self

import numpy as np

from mediacrawl_extractors.formats.forest import Forest
from mediacrawl_extractors.formats.html.content.features import Features, as_bytes, positions, shifted
from mediacrawl_extractors.formats.html.content.network import Network
from mediacrawl_extractors.formats.html.content.tree import Array
from mediacrawl_extractors.formats.html.dom.names import REMEMBERED_NAMES

WEIGHTS = Path(__file__).with_name("weights.npz")
# So many blocks at a time keep the work within the processor's cache.
BATCH = 256


@dataclass
class Lexicon:
    # Sorted, and spelled as the features spell them.
    words: Array
    word_weights: Array
    names: list[str]
    # Two rows: what each says of an element's share of main content, and of how far that exceeds its parent's.
    name_weights: Array

    def __post_init__(self) -> None:
        # A pair of weights as one complex number sums in one step.
        weight = dict(zip(self.names, (self.name_weights[0] + 1j * self.name_weights[1]).tolist(), strict=True)).get
        self._weigh = lru_cache(REMEMBERED_NAMES)(lambda name: sum(map(weight, name.words, repeat(0j)), 0j))

    def features(self, features: Features, reads_words: bool = True) -> Array:
        """Training hides the words of some pages, so that the model can do without, as in other languages."""
        tree = features.tree
        boxes = np.fromiter(map(self._weigh, tree.names), complex, len(tree.names))
        share, gain = (np.bincount(tree.box_nodes, part, tree.size) for part in (boxes.real, boxes.imag))
        places = positions(self.words if reads_words else self.words[:0], features.words)
        weights = np.where(places >= 0, self.word_weights[places], 0)
        text = np.bincount(features.word_blocks, weights, tree.count) / np.sqrt(features.word_counts)
        around = tree.totals(text * features.size) / features.node_size
        path = tree.along_path(gain)
        # A heading such as "Related products" speaks for the whole element that it opens.
        opening = (text * features.is_heading)[tree.start] * (features.node_size < features.node_size[-1] / 2)
        alike = np.unique(features.shape[: tree.count] + (features.shape[tree.above[0]] >> 32), return_inverse=True)[1]
        of_alike = (np.bincount(alike, text * features.size) / (bulk := np.bincount(alike, features.size)))[alike]
        least = tree.least_on_path(np.array([share, gain, -share, -gain, opening, around]))
        scores = np.array([
            text, text[features.heading], shifted(text, -1), shifted(text, 1), *around[tree.above[:3]],
            around[features.branch], share[: tree.count], gain[: tree.count], *share[tree.above[:3]],
            *gain[tree.above[:2]], *least, path / 2, (path - np.average(path, weights=features.prose + 1)) / 2,
            tree.along_path(share) / 4, of_alike, np.sqrt(bulk[alike] / features.node_size[-1]), around[features.part],
        ])  # fmt: skip
        return as_bytes(scores / 2 + 0.5, [np.full(tree.count, (places >= 0).sum() / (len(places) + 1))])


@dataclass
class Model:
    lexicon: Lexicon
    forest: Forest
    network: Network

    def chances(self, features: Features) -> Array:
        matrix = np.concatenate([features.matrix, self.lexicon.features(features)])
        batches = (matrix[:, at : at + BATCH] for at in range(0, features.tree.count, BATCH))
        return np.concatenate([(self.forest.chances(batch) + self.network.chances(batch)) / 2 for batch in batches])

    def save(self, path: Path) -> None:
        lexicon = self.lexicon
        names = np.frombuffer(" ".join(lexicon.names).encode(), np.uint8)
        arrays = lexicon.words, lexicon.word_weights, names, lexicon.name_weights, *self.forest, *self.network
        np.savez_compressed(path, *arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            words, word_weights, names, name_weights, *rest = stored.values()
        lexicon = Lexicon(words, word_weights, names.tobytes().decode().split(), name_weights)
        return cls(lexicon, Forest(*rest[:3]), Network(*rest[3:]))


@cache
def trained_model() -> Model:
    return Model.load(WEIGHTS)
