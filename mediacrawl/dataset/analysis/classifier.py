"""Learns classes from examples: chi-squared selection of terms, then a linear SVM."""

from collections import Counter

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectPercentile, chi2
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from mediacrawl.dataset.analysis.label_file import check_classes
from mediacrawl.dataset.analysis.summary import Labelling
from mediacrawl.dataset.analysis.words import content_of, terms
from mediacrawl.store.analysis import Numbered

MOST_TERMS, KEPT_PERCENT, MOST_FOLDS, BATCH = 100_000, 51, 5, 500


def classify(
    records: Numbered, numbers: list[int], given: dict[int, str], originals: dict[int, int], notes: list[str]
) -> tuple[dict[int, str], Labelling]:
    """The class of each of `numbers` that has a term in common with the examples."""
    # Copies count once, or a held-out example would be judged by a model that has seen it.
    known = {originals.get(number, number): given[number] for number in sorted(given)}
    known |= {number: name for number, name in given.items() if number not in originals}
    examples = [number for number in sorted(known) if terms(content_of(records[number]))]
    if unused := len(given) - len(examples):
        notes.append(f"not learnt from, as copies of other examples or without words: {unused} of the labelled records")
    classes = [known[number] for number in examples]
    sizes = Counter(dict.fromkeys(given.values(), 0))
    sizes.update(classes)
    check_classes(sizes, "once copies and records without words are left out")

    # All of it is fitted again in each fold, so that held-out examples have no say in which terms are kept.
    model = make_pipeline(
        TfidfVectorizer(analyzer=terms, sublinear_tf=True, max_features=MOST_TERMS),
        SelectPercentile(chi2, percentile=KEPT_PERCENT),
        LinearSVC(class_weight="balanced", random_state=0),
    )
    texts = [content_of(records[number]) for number in examples]
    folds = min(MOST_FOLDS, *sizes.values())
    guesses = cross_val_predict(model, texts, classes, cv=StratifiedKFold(folds, shuffle=True, random_state=0))
    model.fit(texts, classes)

    predicted = {}
    for start in range(0, len(numbers), BATCH):
        batch = numbers[start : start + BATCH]
        features = model[:-1].transform([content_of(records[number]) for number in batch])
        for number, name, evidence in zip(batch, model[-1].predict(features), features.getnnz(axis=1), strict=True):
            if evidence:
                predicted[number] = str(name)
    accuracy, baseline = float((guesses == classes).mean()), max(sizes.values()) / len(examples)
    return predicted | known, Labelling(len(examples), folds, accuracy, baseline, {})
