"""PageRank over the links between records."""

import os
import re
from array import array
from itertools import pairwise
from urllib.parse import unquote

import numpy as np

from mediacrawl import urls
from mediacrawl.dataset.analysis.catalog import Catalog, is_gone
from mediacrawl.store.analysis import Numbered

DAMPING, TOLERANCE, MOST_ROUNDS = 0.85, 1e-8, 200
# Links are followed for this many records at a time, which bounds the memory that a round takes.
BLOCK = 4096
FOLDER_PAGES = ("index.html", "index.htm")
QUERY_OR_FRAGMENT = re.compile("[?#].*", re.DOTALL)


def rank_records(records: Numbered, catalog: Catalog) -> tuple[list[float], list[int]]:
    """Each record's rank, of which the sum is 1, and how many others link to it."""
    if not (count := len(records)):
        return [], []
    links, degrees = array("i"), np.zeros(count, np.int64)
    for number, record in enumerate(records):
        if not is_gone(record):
            found = {_target(link.url, record.source, catalog.addresses) for link in record.links}
            others = [target for target in found if target is not None and target != number]
            links.extend(others)
            degrees[number] = len(others)
    cuts = range(BLOCK, count, BLOCK)
    targets = np.split(np.asarray(links), [degrees[:cut].sum() for cut in cuts])
    blocks = [slice(start, end) for start, end in pairwise([0, *cuts, count])]

    def passed_on(shares: np.ndarray) -> np.ndarray:
        """What each record receives when each gives its share along every one of its links."""
        received = np.zeros(count)
        for block, receivers in zip(blocks, targets, strict=True):
            np.add.at(received, receivers, np.repeat(shares[block], degrees[block]))
        return received

    ranks = np.full(count, 1 / count)
    for _ in range(MOST_ROUNDS):
        before, ranks = ranks, DAMPING * passed_on(ranks / np.maximum(degrees, 1))
        ranks += (1 - ranks.sum()) / count
        if np.abs(ranks - before).sum() < TOLERANCE:
            break
    return [float(f"{rank:.6g}") for rank in ranks], passed_on(np.ones(count)).astype(int).tolist()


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
