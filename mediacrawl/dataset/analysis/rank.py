"""PageRank and HITS over the links between records."""

import os
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from mediacrawl import urls
from mediacrawl.dataset.analysis.catalog import Catalog, is_gone
from mediacrawl.store.analysis import Numbered

DAMPING, TOLERANCE, MOST_ROUNDS = 0.85, 1e-8, 200
# Links are followed for this many records at a time, which bounds the memory that a round takes.
BLOCK = 4096
# A link whose text has the whole topic counts as this many more links.
TOPIC_WEIGHT = 10
FOLDER_PAGES = ("index.html", "index.htm")
QUERY_OR_FRAGMENT = re.compile("[?#].*", re.DOTALL)


class Scores(NamedTuple):
    """Each list has a value for each record. The floats of a list add up to 1, unless there are no links."""

    ranks: list[float]
    inbound: list[int]
    hubs: list[float]
    authorities: list[float]


class Graph:
    """`fit` says how well a link's text fits the topic, from -1 to 1."""

    def __init__(self, records: Numbered, catalog: Catalog, fit: Callable[[str], float] | None) -> None:
        self.count, self.degrees = len(records), np.zeros(len(records), np.int64)
        targets, weights = array("i"), array("f")
        for number, record in enumerate(records):
            found: dict[int, float] = {}
            for link in () if is_gone(record) else record.links:
                if (target := _target(link.url, record.source, catalog.addresses)) not in (None, number):
                    weight = max(1 + TOPIC_WEIGHT * fit(f"{link.text or ''} {link.caption or ''}"), 0) if fit else 1
                    found[target or 0] = max(weight, found.get(target or 0, 0))
            targets.extend(found)
            weights.extend(found.values())
            self.degrees[number] = len(found)
        self._targets, self._weights = np.asarray(targets), np.asarray(weights)

    def passed_on(self, shares: np.ndarray, weighed: bool = False) -> np.ndarray:
        """What each record receives when each gives its share along every one of its links."""
        received = np.zeros(self.count)
        for sources, targets, weights in self._blocks():
            received += np.bincount(targets, shares[sources] * (weights if weighed else 1), self.count)
        return received

    def gathered(self, values: np.ndarray) -> np.ndarray:
        """For each record, the weighed sum of the values of those that it links to."""
        sums = np.zeros(self.count)
        for sources, targets, weights in self._blocks():
            sums += np.bincount(sources, values[targets] * weights, self.count)
        return sums

    def _blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        first = 0
        for start, end in pairwise([*range(0, self.count, BLOCK), self.count]):
            sources = np.repeat(np.arange(start, end), self.degrees[start:end])
            yield sources, self._targets[first : first + len(sources)], self._weights[first : first + len(sources)]
            first += len(sources)


def score_records(records: Numbered, catalog: Catalog, fit: Callable[[str], float] | None) -> Scores:
    if not (count := len(records)):
        return Scores([], [], [], [])
    graph = Graph(records, catalog, fit)

    def next_ranks(ranks: np.ndarray) -> np.ndarray:
        passed = DAMPING * graph.passed_on(ranks / np.maximum(graph.degrees, 1))
        return np.asarray(passed + (1 - passed.sum()) / count)

    ranks = _fixed_point(next_ranks, count)
    hubs = _fixed_point(lambda hubs: _as_shares(graph.gathered(graph.passed_on(hubs, weighed=True))), count)
    authorities = _as_shares(graph.passed_on(hubs, weighed=True))
    inbound = graph.passed_on(np.ones(count)).astype(int).tolist()
    return Scores(_rounded(ranks), inbound, _rounded(hubs), _rounded(authorities))


def _fixed_point(step: Callable[[np.ndarray], np.ndarray], count: int) -> np.ndarray:
    values = np.full(count, 1 / count)
    for _ in range(MOST_ROUNDS):
        before, values = values, step(values)
        if np.abs(values - before).sum() < TOLERANCE:
            break
    return values


def _as_shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / (values.sum() or 1))


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _target(url: str, source: str, addresses: dict[str, int]) -> int | None:
    if url in addresses:
        return addresses[url]
    if canonical := urls.canonical(url):
        return addresses.get(canonical)
    path = unquote(QUERY_OR_FRAGMENT.sub("", url)).removeprefix("file://")
    if not path or "://" in source:
        return None
    path = os.path.normpath(os.path.join(os.path.dirname(source), path))  # noqa: PTH118, PTH120 - Path is slow.
    spellings = (path, *(f"{path}{os.sep}{page}" for page in FOLDER_PAGES))
    return next((addresses[spelling] for spelling in spellings if spelling in addresses), None)
