"""Trains the models of PDF layout and scores them. Needs the extra `train`.

By default it learns from the training part and scores the tuning part. With --final it learns from both, writes the
package's weights and scores the held-out part. Files that people labelled are scored by cross-validation.
"""

import argparse
import gc
from collections.abc import Iterable
from functools import partial
from itertools import chain
from multiprocessing import cpu_count, get_context
from multiprocessing.pool import ThreadPool
from pathlib import Path
from unittest.mock import patch

import numpy as np

from mediacrawl_extractors.formats.forest import Array
from mediacrawl_extractors.formats.pdf import models
from scripts.boosting import boosted
from scripts.pdf_layout.cases import Case, cases_in
from scripts.pdf_layout.scoring import Scores
from scripts.pdf_layout.teacher import Lesson, Teacher
from scripts.pdf_layout.variants import strip_of, variant_of

# Each round learns from pages that the models of the earlier rounds have laid out. With each decision, its trees.
ROUNDS = [
    {"cell": 110, "row": 100, "header": 50, "span": 60},
    {"table": 80},
    {"running": 80, "note": 60, "heading": 140, "code": 30, "formula": 50},
]
DEPTH = 5
# Files that follow one another are often pages of one document, so a fold takes several in a row.
FOLDS, IN_A_ROW = 3, 10
BOOSTING = {"learning_rate": 0.15, "feature_fraction": 0.3, "min_data_in_leaf": 25, "lambda_l2": 10}
# How much an example counts, by the source of its label. People's are the surest, and bookmarks leave many out.
TRUST = {"annotators": 3, "tags": 1, "browser": 1, "tex": 0.6, "repeats": 1, "bookmarks": 0.5}
# A document with more examples than this counts for no more, and only about so many are drawn from it.
PLENTY = {"cell": 250, "row": 150}
USUAL_PLENTY = 60

Models = dict[str, models.Model]
Lessons = dict[str, list[Lesson]]
# Forked processes inherit these, which would take long to send.
_cases: list[Case] = []


def train(cases: list[Case], jobs: int) -> tuple[Models, Lessons]:
    _cases[:] = cases
    learned: Models = {}
    lessons: Lessons = {}
    for decisions in ROUNDS:
        with get_context("fork").Pool(jobs) as pool:
            found = list(chain(*pool.map(partial(_teach, learned, "heading" in decisions), range(len(cases)), 20)))
        for name, trees in decisions.items():
            lessons[name] = [own[name] for own in found if name in own]
            learned[name] = fit(name, lessons[name], trees)
    return learned, lessons


def _teach(learned: Models, labels_too: bool, number: int) -> list[dict[str, Lesson]]:
    case = _cases[number]
    copies = [case] if labels_too else [case, variant_of(case), strip_of(case)] if "table" in case.knows else []
    return [Teacher(copy, learned).lessons(labels_too) for copy in copies]


def without(fold: list[Case], lessons: Lessons) -> Models:
    """Models that are fitted without the examples of these documents."""
    names = {case.name for case in fold}
    rest = {name: [it for it in own if it.document not in names] for name, own in lessons.items()}
    return {name: fit(name, rest[name], trees) for known in ROUNDS for name, trees in known.items()}


def fit(decision: str, lessons: list[Lesson], trees: int) -> models.Model:
    plenty = PLENTY.get(decision, USUAL_PLENTY)
    shares = [TRUST[lesson.source] * min(plenty / len(lesson.answers), 1) for lesson in lessons]
    weights = np.repeat(shares, [len(lesson.answers) for lesson in lessons])
    drawn = np.random.default_rng(0).random(len(weights)) < weights * 2
    values = np.concatenate([lesson.values for lesson in lessons], axis=1)[:, drawn]
    answers, weights = np.concatenate([lesson.answers for lesson in lessons])[drawn], np.maximum(weights[drawn], 0.5)
    scales = np.array([[_scale(row)] for row in abs(values[:, :: len(answers) // 20_000 + 1])], np.float32)
    forest = boosted(models.as_bytes(values, scales).T, answers, weights, trees, DEPTH, **BOOSTING)
    return models.Model(lessons[0].names, scales, forest)


def _scale(sizes: Array) -> float:
    """A smallish value of a feature, even where most are the large one that means "not there"."""
    usual = sizes[sizes > 0.01]
    return float(min(np.percentile(usual, 25), np.median(np.unique(usual)))) if len(usual) else 1


def save(learned: Models, path: Path) -> None:
    arrays = {
        f"{name} {at}": np.asarray(part)
        for name, model in learned.items()
        for at, part in enumerate((model.names, model.scales, *model.forest))
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


def report(source: str, parts: Iterable[tuple[list[Case], Models]]) -> None:
    scores = Scores()
    for cases, learned in parts:
        with patch.object(models, "trained", learned.__getitem__):
            for case in cases:
                scores.add(case)
    print(f"{source}:\n    {scores}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of PDFs: tagged, made up, or named by a truth.json")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the pages as plain data")
    parser.add_argument("--final", action="store_true")
    parser.add_argument("--jobs", type=int, default=cpu_count(), help="how many processes lay out pages")
    arguments = parser.parse_args()
    # The cases are millions of objects, which would be walked again and again.
    gc.disable()
    cases = list(cases_in(arguments.folders, arguments.cache))
    scored = "held out" if arguments.final else "tuning"
    learned, lessons = train([case for case in cases if case.part not in (scored, "held out")], arguments.jobs)
    if arguments.final:
        save(learned, models.WEIGHTS)
    for source in ("tags", "bookmarks", "browser", "tex"):
        report(source, [([case for case in cases if (case.source, case.part) == (source, scored)], learned)])
    annotated = list(enumerate(case for case in cases if case.source == "annotators"))
    folds = [[case for at, case in annotated if at // IN_A_ROW % FOLDS == number] for number in range(FOLDS)]
    with ThreadPool(arguments.jobs) as pool:
        report("annotators", zip(folds, pool.map(partial(without, lessons=lessons), folds), strict=True))


if __name__ == "__main__":
    main()
