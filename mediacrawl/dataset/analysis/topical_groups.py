"""Finds topical groups: HDBSCAN clusters a sample's latent semantics, and other records join the nearest group."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

from mediacrawl.dataset.analysis.words import UNSPACED_RUN, content_of, terms
from mediacrawl.store.analysis import Numbered

SAMPLE, BATCH, MOST_TERMS, DIMENSIONS = 3000, 500, 30_000, 60
LEAST_RECORDS = 4
# A term in more of the records than this is the language's or the site's, not a topic's.
COMMON = 0.8
# Members of a topic are this many times as like each other as they are like the other records.
LEAST_CONTRAST = 1.5
# Some term of a topic is in this share of its members.
LEAST_COVERAGE = 0.4
NAME_TERMS = 3


def find_clusters(records: Numbered, numbers: list[int]) -> dict[int, str]:
    """The cluster of each record that is in one. Ids are hashes, so the first numbers are a fair sample."""
    if len(numbers) < LEAST_RECORDS:
        return {}
    sample = np.array(numbers[:SAMPLE])
    vectorizer = TfidfVectorizer(
        analyzer=_topic_terms, min_df=2, max_df=COMMON, max_features=MOST_TERMS, sublinear_tf=True, dtype=np.float32
    )
    try:
        weights = vectorizer.fit_transform(content_of(records[number]) for number in sample)
    except ValueError:
        return {}  # No term is shared by some of the records and not by all.
    has_terms = weights.getnnz(axis=1) > 0
    sample, weights = sample[has_terms], weights[has_terms]
    if min(weights.shape) < 2:
        return {}
    with np.errstate(divide="ignore", invalid="ignore"):  # Records that are all alike have no variance.
        axes = TruncatedSVD(min(DIMENSIONS, *weights.shape), random_state=0).fit(weights).components_.T
    points = normalize(weights @ axes)

    found: dict[int, str] = {}
    names: list[str] = []
    centres, reaches = [], []
    vocabulary = vectorizer.get_feature_names_out()
    for members, emphasis in _topics(points, weights):
        telling = np.argsort(-emphasis, kind="stable")[: np.count_nonzero(emphasis > 0)]
        names.append(_name(vocabulary[telling], names))
        found |= dict.fromkeys(sample[members].tolist(), names[-1])
        centres.append(normalize(points[members].mean(axis=0, keepdims=True))[0])
        reaches.append(np.quantile(points[members] @ centres[-1], 0.01))

    rest = [number for number in numbers if number not in found] if names else []
    for start in range(0, len(rest), BATCH):
        batch = rest[start : start + BATCH]
        points = normalize(vectorizer.transform(content_of(records[number]) for number in batch) @ axes)
        for number, similarity in zip(batch, points @ np.transpose(centres), strict=True):
            if similarity[nearest := similarity.argmax()] >= reaches[nearest]:
                found[number] = names[nearest]
    return found


def _topic_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in ENGLISH_STOP_WORDS]


def _topics(points: np.ndarray, weights: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each dense group's members, and how much more each term weighs among them than elsewhere."""
    least = max(2, round(len(points) ** 0.5 / 4))
    # Unlike brute force, a tree needs no table of all distances in memory.
    density = HDBSCAN(min_cluster_size=least, min_samples=min(least, 5), algorithm="kd_tree", copy=True)
    groups = density.fit_predict(points)
    total = np.asarray(weights.sum(axis=0)).ravel()
    for group in range(groups.max() + 1):
        members = groups == group
        size, summed = members.sum(), np.asarray(weights[members].sum(axis=0)).ravel()
        inside, outside = summed / size, (total - summed) / max(1, len(points) - size)
        cohesion = (summed @ summed - size) / (size * (size - 1))
        coverage = weights[members].getnnz(axis=0)[inside > outside].max(initial=0) / size
        if cohesion > LEAST_CONTRAST * (inside @ outside) and coverage >= LEAST_COVERAGE:
            yield members, inside - outside


def _name(best_first: np.ndarray, taken: list[str]) -> str:
    """The top terms, and more of them where another cluster has that name."""
    chosen: list[str] = []
    for term in best_first:
        # Pairs of characters that overlap are mostly pieces of one phrase.
        if not (UNSPACED_RUN.match(term) and any(set(term) & set(other) for other in chosen)):
            chosen.append(term)
        if len(chosen) >= NAME_TERMS and ", ".join(chosen) not in taken:
            break
    return ", ".join(chosen)
