"""Gives chunks of any size the vectors of the passages that they hold, so that few are computed again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mediacrawl.dataset.search.probes import text_model_of
from mediacrawl.encoders import PICTURES
from mediacrawl.errors import UsageError
from mediacrawl.places import Place, key_of, places_of, wording_of
from mediacrawl.store.vectors import Vectors
from mediacrawl.store.words import fold
from mediacrawl_extractors import Record

# A chunk that differs more from its passages is given to the model itself.
LEAST_OVERLAP = 0.6
# A pair of words that is in more passages than this does not show which one a chunk comes from.
MOST_OWNERS = 8
# Stored vectors are no more precise than this.
DIGITS = 5


class ChunkVectors:
    """Uses one model for all chunks: the one that made most of the folder's vectors."""

    def __init__(self, vectors: Vectors) -> None:
        if not (models := [model for model in vectors.models() if model != PICTURES]):
            raise UsageError("the folder has no vectors of text: run its command again with --embed")
        self._vectors, self.model = vectors, max(models, key=vectors.count)

    def of(self, record: Record, chunks: Sequence[str]) -> Iterator[list[float]]:
        from mediacrawl.store.vector_index import as_matrix

        held = {key: vector for key, (model, _, vector) in self._vectors.of(record.id).items() if model == self.model}
        passages = [(_pairs(it.text), held[key]) for it in places_of(record) if (key := key_of(record, it)) in held]
        owners = defaultdict(list)
        for number, (pairs, _) in enumerate(passages):
            for pair in pairs:
                owners[pair].append(number)
        for chunk in chunks:
            own = _pairs(chunk)
            telling = (found for pair in own if len(found := owners.get(pair, ())) <= MOST_OWNERS)
            shared = Counter(number for found in telling for number in found)
            # Keep the passages of which the chunk holds more than a quarter.
            shared = Counter({at: count for at, count in shared.items() if count > len(passages[at][0]) / 4})
            theirs = set().union(*(passages[at][0] for at in shared))
            if len(own & theirs) > LEAST_OVERLAP * len(own | theirs):
                vector = list(shared.values()) @ as_matrix(passages[at][1] for at in shared)
            else:
                vector = text_model_of(self.model).of_passage(wording_of(record, Place(chunk))).astype(float)
            yield (vector / (vector @ vector) ** 0.5).round(DIGITS).tolist()


def _pairs(text: str) -> set[tuple[str, str]]:
    """The pairs of neighbouring words. They are the same in a passage's plain text and in a chunk's Markdown."""
    return set(pairwise(fold(text).split()))
