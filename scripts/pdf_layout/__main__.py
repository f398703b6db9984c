"""Trains the models of PDF layout and scores them. Needs the extra `train`.

By default it learns from the training part and scores the tuning part. With --final it learns from both, writes the
package's weights and scores the held-out part.
"""

import argparse
import gc
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from mediacrawl_extractors.formats.pdf import models
from scripts.boosting import boosted
from scripts.pdf_layout.cases import Case, cases_in
from scripts.pdf_layout.scoring import Scores
from scripts.pdf_layout.teacher import Lesson, Teacher
from scripts.pdf_layout.variants import strip_of, variant_of

# Each round learns from pages that the models of the earlier rounds have laid out. With each decision, its trees.
ROUNDS = [
    {"cell": 160, "row": 100, "span": 60},
    {"table": 80},
    {"running": 80, "note": 60, "heading": 140, "code": 30, "formula": 50},
]
DEPTH = 5
BOOSTING = {"learning_rate": 0.13, "feature_fraction": 0.3, "min_data_in_leaf": 25, "lambda_l2": 10}
# How much an example counts, by the source of its label. People's are the surest, and bookmarks leave many out.
TRUST = {"annotators": 3, "tags": 1, "browser": 1, "tex": 0.6, "repeats": 1, "bookmarks": 0.5}
# A document with more examples than this counts for no more, and only about so many are drawn from it.
PLENTY = {"cell": 250}
USUAL_PLENTY = 60


def train(cases: list[Case]) -> dict[str, models.Model]:
    learned: dict[str, models.Model] = {}
    for decisions in ROUNDS:
        learned |= learn(decisions, cases, learned)
    return learned


def learn(decisions: dict[str, int], cases: list[Case], learned: dict[str, models.Model]) -> dict[str, models.Model]:
    teacher, labels_too = Teacher(learned), "heading" in decisions
    for case in cases:
        if labels_too or "table" in case.knows:
            teacher.teach(case, labels_too)
        if "table" in case.knows and not labels_too:
            teacher.teach(variant_of(case), labels_too)
            teacher.teach(strip_of(case), labels_too)
    return {name: fit(name, teacher.names[name], teacher.lessons[name], trees) for name, trees in decisions.items()}


def fit(decision: str, names: list[str], lessons: list[Lesson], trees: int) -> models.Model:
    sizes: Counter[int] = Counter()
    for lesson in lessons:
        sizes[id(lesson.case)] += len(lesson.answers)
    plenty = PLENTY.get(decision, USUAL_PLENTY)
    shares = [TRUST[lesson.case.source] * min(plenty / sizes[id(lesson.case)], 1) for lesson in lessons]
    weights = np.repeat(shares, [len(lesson.answers) for lesson in lessons])
    drawn = np.random.default_rng(0).random(len(weights)) < weights * 2
    values = np.concatenate([lesson.values for lesson in lessons], axis=1)[:, drawn]
    answers, weights = np.concatenate([lesson.answers for lesson in lessons])[drawn], np.maximum(weights[drawn], 0.5)
    least, most = np.percentile(values, [0.02, 99.98], axis=1, keepdims=True).astype(np.float32)
    steps = 255 / np.maximum(most - least, 1)
    forest = boosted(models.as_bytes(values, least, steps).T, answers, weights, trees, DEPTH, **BOOSTING)
    print(f"{decision}: {len(answers)} examples, {answers.mean():.0%} yes", flush=True)
    return models.Model(names, least, steps, forest)


def save(learned: dict[str, models.Model], path: Path) -> None:
    arrays = {
        f"{name} {at}": np.asarray(part)
        for name, model in learned.items()
        for at, part in enumerate((model.names, model.least, model.steps, *model.forest))
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


def report(cases: list[Case], learned: dict[str, models.Model]) -> None:
    with patch.object(models, "trained", lambda: learned):
        for source in sorted({case.source for case in cases} - {"repeats"}):
            scores = Scores()
            for case in cases:
                if case.source == source:
                    scores.add(case)
            print(f"{source}:\n    {scores}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of PDFs: tagged, made up, or named by a truth.json")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the pages as plain data")
    parser.add_argument("--final", action="store_true")
    arguments = parser.parse_args()
    # The cases are millions of objects, which would be walked again and again.
    gc.disable()
    cases = list(cases_in(arguments.folders, arguments.cache))
    scored = "held out" if arguments.final else "tuning"
    learned = train([case for case in cases if case.part not in (scored, "held out")])
    if arguments.final:
        save(learned, models.WEIGHTS)
    report([case for case in cases if case.part == scored], learned)


if __name__ == "__main__":
    main()
