"""Times searches among a million passages, in a process that stays running.

The folder has ten short pages to a record. Its words follow Zipf's law, and its vectors are generated: near the real
model's centre, in clusters of a hundred. Queries go through the real model.

    python -m scripts.benchmarks.passages FOLDER [PASSAGES]
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import mediacrawl
from mediacrawl.dataset.search.probes import text_model_of
from mediacrawl.encoders import ENGLISH, STORED_AS, background
from mediacrawl.encoders.models import unit
from mediacrawl.places import key_of, places_of
from mediacrawl.store.folder import open_to_read, open_to_write
from mediacrawl.store.queries import Query
from mediacrawl.store.search_index import Selection, consult
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors import Segment, new_record
from scripts.benchmarks.measure import peak_memory

PAGES, WORDS_A_PAGE, VOCABULARY, CLUSTER = 10, 20, 50_000, 100
# The first words are the commonest in the folder.
QUERIES = (
    "the history of the harbour", "how is a lighthouse built", "volcano", "storms in the north", "why do birds migrate",
    "a recipe for bread", "the cost of a ferry", "music of the islands",
)  # fmt: skip
COMMONEST = ["the", "of", "a", "in", "is", "for", "how", "do", "why"]


def fill(folder: Path, passages: int) -> None:
    """For each query, one record is made to fit by meaning alone."""
    chance, model = np.random.default_rng(0), text_model_of(ENGLISH)
    centre = np.mean(list(map(model.of_passage, background.PASSAGES)), axis=0)
    words = np.array([f"w{number}" for number in range(VOCABULARY)], object)
    rarer = sorted(set(" ".join(QUERIES).split()) - set(COMMONEST))
    words[: len(COMMONEST)], words[100 : 100 + 50 * len(rarer) : 50] = COMMONEST, rarer
    shares = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    with open_to_write(folder) as store:
        for number in range(passages // PAGES):
            if number * PAGES % CLUSTER == 0:
                topic = 0.3 * unit(chance.normal(size=len(centre)))
            drawn = words[np.searchsorted(shares, chance.random((PAGES, WORDS_A_PAGE)) * shares[-1])]
            record = new_record(f"https://example.org/{number}")
            record.kind, record.text = "pdf", ""
            for page, own in enumerate(drawn, 1):
                start, record.text = len(record.text), f"{record.text}{' '.join(own)}\n\n"
                record.segments.append(Segment("page", start, len(record.text), page))
            vectors = centre + topic + 0.02 * chance.standard_normal((PAGES, len(centre)), np.float32)
            if number < len(QUERIES) and (probe := model.probe_for(QUERIES[number])):
                vectors[0] += 0.2 * probe.vector
            vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(STORED_AS)
            store.records.insert(number, StoredRecord(record))
            keys = (key_of(record, place) for place in places_of(record))
            store.vectors.put(record.id, ENGLISH, dict(zip(keys, map(bytes, vectors), strict=True)))
        store.commit()


def nearest_record(folder: Path, query: str) -> int:
    """Its position, by meaning alone."""
    probe = text_model_of(ENGLISH).probe_for(query)
    assert probe
    with open_to_read(folder) as store:
        nearest = consult(
            store, Selection(False, Query()), lambda index: next(index.nearest(ENGLISH, probe.vector, -1))
        )
    return nearest[1].position


def time_searches(folder: Path) -> None:
    for passages in (False, True):
        began = time.process_time()
        mediacrawl.search(folder, "first", passages=passages)
        print(f"passages={passages}: the first search takes {time.process_time() - began:.1f} s of CPU")
        seconds = []
        for query in QUERIES:
            began = time.process_time()
            mediacrawl.search(folder, query, passages=passages)
            seconds.append(time.process_time() - began)
        print(f"  then {statistics.median(seconds):.2f} s, and {max(seconds):.2f} s at most")
    found = sum(nearest_record(folder, query) == number + 1 for number, query in enumerate(QUERIES))
    print(f"{found} of {len(QUERIES)} planted passages are the nearest")
    print(f"{peak_memory(os.getpid()):.0f} MB at most")


if __name__ == "__main__":
    if (folder := Path(sys.argv[1])).exists():
        time_searches(folder)
    else:
        fill(folder, int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
        subprocess.run([sys.executable, "-m", __spec__.name, folder], check=True)
