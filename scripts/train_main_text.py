"""Trains the model that finds a page's main text, or scores it by cross-validation. Needs the extra `train`.

The folder holds pages.jsonl or pages.jsonl.xz, with a line for each page: its `html`, its main `text`, its `domain`
and, if you like, its `type`. The score is the mean over the pages of the F1 of their bags of words.
"""

import argparse
import json
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import sparse
from sklearn.linear_model import Ridge

from mediacrawl_extractors.formats.forest import Forest
from mediacrawl_extractors.formats.html.content.clues import Clues, read_clues
from mediacrawl_extractors.formats.html.content.features import Features, positions
from mediacrawl_extractors.formats.html.content.model import WEIGHTS, Lexicon, Model
from mediacrawl_extractors.formats.html.content.network import Network
from mediacrawl_extractors.formats.html.content.selection import Selection
from mediacrawl_extractors.formats.html.content.tree import Array
from mediacrawl_extractors.formats.html.dom.boxes import Box, Image, Layout
from mediacrawl_extractors.formats.html.dom.inventory import Inventory
from mediacrawl_extractors.formats.html.dom.layout import lay_out
from mediacrawl_extractors.formats.html.dom.names import TEXT_TAGS, Name, name_of
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.formats.html.metadata import read_metadata
from mediacrawl_extractors.model import new_record
from scripts.boosting import boosted

WORD = re.compile(r"\w+")
RUN = 3
FOLDS, INNER_FOLDS = 5, 3
# A word has a weight if so many sites use it, in their text or in their names.
WORD_SITES, NAME_SITES = 12, 5
WORD_SHRINKAGE, NAME_SHRINKAGE = 30, 60
# The words of every so many pages are hidden from the model, and those of every second brief.
WORDLESS = 8
BRIEF_WEIGHT = 0.3
HIDDEN, STEPS, BATCH, RATE, DECAY, DROPOUT = 96, 1400, 512, 0.003, 0.6, 0.3
DEPTH, TREES = 5, 120
BOOSTING = {"learning_rate": 0.1, "feature_fraction": 0.15, "min_data_in_leaf": 150, "lambda_l2": 50}
# About so many blocks of a page are drawn for training, the weighty ones first.
DRAWN = 100


@dataclass
class Page:
    site: str
    type: str
    features: Features
    wanted: Counter[str]
    # For each block: its words, the share of them that is main text, and how much it bears on the page's score.
    words: list[list[str]]
    labels: Array
    weights: Array
    brief: "Page | None" = None

    def fold(self, count: int) -> int:
        return zlib.crc32(self.site.encode()) % count

    def score(self, is_kept: Array) -> float:
        found = Counter(word for at in np.flatnonzero(is_kept) for word in self.words[at])
        return 2 * (found & self.wanted).total() / total if (total := found.total() + self.wanted.total()) else 1


def read_cases(folder: Path) -> Iterator[dict[str, Any]]:
    plain = folder / "pages.jsonl"
    with plain.open("rb") if plain.exists() else lzma.open(folder / "pages.jsonl.xz") as lines:
        yield from map(json.loads, lines)


def page_of(case: dict[str, Any]) -> Page | None:
    """None for a page without text."""
    tree, record = parse(case["html"].lstrip("\ufeff")), new_record("")
    if not (layout := lay_out(tree, is_web_page=True)).blocks:
        return None
    inventory = Inventory(layout.notable)
    declared = read_metadata(tree, inventory, layout.blocks, record)
    labels = label([WORD.findall(block.text.lower()) for block in layout.blocks], case["text"].lower())
    clues = read_clues(inventory, record, declared.types)
    page = _page(case, layout, clues, labels, Counter(WORD.findall(case["text"].lower())))
    if case.get("type") == "article" and page.weights.any():
        page.brief = _brief(case, layout, clues, labels)
    return page


def _page(case: dict[str, Any], layout: Layout, clues: Clues, labels: Array, wanted: Counter[str] | None) -> Page:
    words = [WORD.findall(f"{block.marker or ''} {block.text}".lower()) for block in layout.blocks]
    if wanted is None:
        wanted = Counter(word for at in np.flatnonzero(labels > 0.5) for word in words[at])
    page = Page(case["domain"], case.get("type", "page"), Features(layout, clues), wanted, words, labels, labels)
    # A block bears on the score by its length. Short ones, such as headings, matter more to a reader than that.
    lengths = np.array([len(each) + 2 for each in words])
    weights = lengths / (wanted.total() + 0.1 * lengths.sum() + 50)
    # Where even the labels score badly, the wanted text is not that of the page.
    page.weights = np.minimum(weights, 0.15) * page.score(labels > 0.5) ** 2 * bool(wanted)
    return page


def _brief(case: dict[str, Any], layout: Layout, clues: Clues, labels: Array) -> Page | None:
    """The article cut down to a few paragraphs, on a page that is often stripped of its names.

    Labelled articles are mostly long, and in markup that speaks English. Much of the world's news is neither.
    """
    random = Random(case["text"])
    paragraphs = [at for at, block in enumerate(layout.blocks) if labels[at] > 0.5 and len(block.text) > 150]
    if len(paragraphs) < 4:
        return None
    is_kept = (labels <= 0.5) | (np.arange(len(labels)) <= random.choice(paragraphs[:4]))
    places = [0, *is_kept.cumsum().tolist()]
    names = {box.name: box.name for box in layout.boxes}
    if random.random() < 0.6:
        names = {name: _nameless(name) for name in names}
        clues = clues._replace(types=[False] * len(clues.types))
    brief = Layout(
        [block for block, kept in zip(layout.blocks, is_kept, strict=True) if kept],
        [
            Box(places[box.start], places[box.end], names[box.name])
            for box in layout.boxes
            if places[box.start] < places[box.end]
        ],
        [Image(image.node, places[min(image.at, len(labels))]) for image in layout.images],
    )
    page = _page(case, brief, clues, labels[is_kept], None)
    page.weights *= BRIEF_WEIGHT
    return page


def _nameless(name: Name) -> Name:
    plain = name_of(name.tag if name.tag in TEXT_TAGS else "div", "x" if name.classes else None)
    return replace(plain, classes=name.classes)


def label(blocks: list[list[str]], text: str) -> Array:
    """The share of each block's words that lie in a run which the wanted text has too."""
    wanted, stream = WORD.findall(text), [word for block in blocks for word in block]
    runs = set(zip(*(wanted[at:] for at in range(RUN)), strict=False))
    starts = [run in runs for run in zip(*(stream[at:] for at in range(RUN)), strict=False)]
    covered = np.convolve([*starts, *[False] * RUN], np.ones(RUN))[: len(stream)] > 0
    lengths = np.array([len(block) for block in blocks])
    labels = np.bincount(np.arange(len(blocks)).repeat(lengths), covered, len(blocks)) / np.maximum(lengths, 1)
    lines = {tuple(WORD.findall(line)) for line in text.splitlines()}
    labels[[bool(block) and tuple(block) in lines for block in blocks]] = 1
    labels = ((labels - 0.25) * 2).clip(0, 1)
    # Of the copies of a block, as in a table of contents, only those among the most main text count.
    support = np.convolve(labels * np.minimum(lengths, 30), [1, 2, 3, 0, 3, 2, 1])[3:-3]
    copies: dict[str, list[int]] = defaultdict(list)
    for at in np.flatnonzero(labels):
        copies[" ".join(blocks[at])].append(int(at))
    joined = f" {' '.join(wanted)} ".replace(" ", "  ")
    for words, places in copies.items():
        if len(places) > 1:
            count = max(joined.count(f" {words.replace(' ', '  ')} "), 1)
            labels[sorted(places, key=lambda at: -support[at])[count:]] = 0
    # A block without words goes with its neighbours.
    labels[lengths == 0] = np.convolve(labels, [0.5, 0, 0.5])[1:-1][lengths == 0]
    return np.asarray(labels)


def train(pages: Sequence[Page]) -> Model:
    """The trees and the network learn from what the lexicon makes of sites that it has not seen, as in use."""
    lexicons = [fit_lexicon([page for page in pages if page.fold(INNER_FOLDS) != held]) for held in range(INNER_FOLDS)]
    lexicon = fit_lexicon(pages)
    pages = [*pages, *(page.brief for page in pages if page.brief)]
    features = [features_of(page, lexicons[page.fold(INNER_FOLDS)], at) for at, page in enumerate(pages)]
    rows = np.ascontiguousarray(np.concatenate(features, axis=1).T)
    labels, weights = np.concatenate([page.labels for page in pages]), np.concatenate([page.weights for page in pages])
    return Model(lexicon, fit_forest(rows, labels, weights * DRAWN), fit_network(rows, labels, weights))


def features_of(page: Page, lexicon: Lexicon, number: int) -> Array:
    reads_words = number % (WORDLESS if page.brief or page.type != "article" else 2) > 0
    return np.concatenate([page.features.matrix, lexicon.features(page.features, reads_words)])


def fit_lexicon(pages: Sequence[Page]) -> Lexicon:
    site_words: dict[str, set[int]] = defaultdict(set)
    site_names: dict[str, set[str]] = defaultdict(set)
    for page in pages:
        site_words[page.site].update(page.features.words.tolist())
        site_names[page.site].update(*(name.words for name in set(page.features.tree.names)))
    words = np.array(_common(site_words, WORD_SITES), dtype=np.uint64)
    names = _common(site_names, NAME_SITES)
    columns = {name: at for at, name in enumerate(names)}
    word_weights = _ridge([_word_rows(page, words) for page in pages], WORD_SHRINKAGE)
    return Lexicon(words, word_weights, names, _ridge([_name_rows(page, columns) for page in pages], NAME_SHRINKAGE))


def _common(by_site: dict[str, set[Any]], sites: int) -> list[Any]:
    return sorted(word for word, count in Counter(w for own in by_site.values() for w in own).items() if count >= sites)


def _word_rows(page: Page, words: Array) -> tuple[Any, Array, Array]:
    features = page.features
    places = positions(words, features.words)
    blocks = features.word_blocks[places >= 0]
    entries = features.word_counts[blocks] ** -0.5, (blocks, places[places >= 0])
    return sparse.csr_array(entries, shape=(features.tree.count, len(words))), page.labels - 0.5, page.weights * DRAWN


def _name_rows(page: Page, columns: dict[str, int]) -> tuple[Any, Array, Array]:
    tree = page.features.tree
    known = {name: [columns[word] for word in name.words if word in columns] for name in set(tree.names)}
    rows = tree.box_nodes.repeat([len(known[name]) for name in tree.names])
    entries = np.ones(len(rows)), (rows, [column for name in tree.names for column in known[name]])
    share = tree.totals(page.labels * page.features.size) / page.features.node_size
    weights = np.sqrt(tree.totals(page.weights).clip(0, 0.3))
    weights *= min(DRAWN / 3 / (weights.sum() + 1e-9), 3)
    targets = np.array([share - 0.5, share - share[tree.parent]]).T
    return sparse.csr_array(entries, shape=(tree.size, len(columns))), targets, weights


def _ridge(pages: list[tuple[Any, Array, Array]], shrinkage: float) -> Array:
    rows, targets, weights = zip(*pages, strict=True)
    fitted = Ridge(shrinkage, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    fitted.fit(sparse.vstack(rows, format="csr"), np.concatenate(targets), np.concatenate(weights))
    return np.asarray(fitted.coef_, dtype=np.float32)


def fit_network(rows: Array, labels: Array, weights: Array) -> Network:
    """By Adam, with some features hidden from each example."""
    random = np.random.default_rng(0)
    batches = random.choice(len(rows), (STEPS, BATCH), p=weights / weights.sum())
    sample = rows[batches[:40].ravel()].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 20
    masks = ((random.random((8 * BATCH, rows.shape[1])) > DROPOUT) / (1 - DROPOUT) / spread).astype(np.float32)
    shapes = (HIDDEN, rows.shape[1]), HIDDEN, HIDDEN, 1
    values = inner, biases, outer, bias = [random.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    for step, batch in enumerate(batches, 1):
        given = (rows[batch] - centre) * masks[random.integers(7 * BATCH) :][:BATCH]
        hidden = np.maximum(given @ inner.T + biases, 0)
        errors = ((1 / (1 + np.exp(-(hidden @ outer + bias))) - labels[batch]) / BATCH).astype(np.float32)
        passed_back = errors[:, None] * outer * (hidden > 0)
        slopes = passed_back.T @ given, passed_back.sum(axis=0), errors @ hidden, errors.sum(keepdims=True)
        for value, slope, average, square in zip(values, slopes, means, squares, strict=True):
            average += 0.1 * (slope - average)
            square += 0.01 * (slope**2 - square)
            change = average / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + DECAY * value
            value -= RATE * (1 - step / STEPS) * change
    return Network(inner / spread, biases - (inner / spread) @ centre, outer, bias)


def fit_forest(rows: Array, labels: Array, weights: Array) -> Forest:
    drawn = np.random.default_rng(0).random(len(weights)) < weights
    return boosted(rows[drawn], labels[drawn], np.maximum(weights[drawn], 1), TREES, DEPTH, **BOOSTING)


def cross_validate(pages: Sequence[Page], folds: int) -> Iterator[tuple[Page, Array]]:
    """Each page with the chances that a model gives which has seen no page of its site."""
    for held in range(folds):
        model = train([page for page in pages if page.fold(folds) != held])
        yield from ((page, model.chances(page.features)) for page in pages if page.fold(folds) == held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go; by default, the package's")
    parser.add_argument("--cross-validate", action="store_true", help="print the score, and write no weights")
    arguments = parser.parse_args()
    pages: list[Page] = []
    scores: dict[str, list[float]] = defaultdict(list)
    for case in read_cases(arguments.folder):
        if page := page_of(case):
            pages.append(page)
        else:
            scores[case.get("type", "page")].append(not WORD.search(case["text"]))
    if not arguments.cross_validate:
        train(pages).save(arguments.output)
        return
    for page, chances in cross_validate(pages, FOLDS):
        scores[page.type].append(page.score(Selection(page.features, chances).main()))
    every = [score for own in scores.values() for score in own]
    print(", ".join(f"{name} {mean(own):.3f}" for name, own in sorted(scores.items())))
    print(f"F1 {mean(every):.4f} on {len(every)} pages, in {FOLDS} folds by site")


if __name__ == "__main__":
    main()
