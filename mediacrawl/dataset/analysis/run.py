"""The steps of an analysis, in order."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from heapq import nlargest
from importlib.util import find_spec
from pathlib import Path

from mediacrawl.dataset.analysis.catalog import Catalog
from mediacrawl.dataset.analysis.duplicates import find_duplicates
from mediacrawl.dataset.analysis.label_file import read_labels
from mediacrawl.dataset.analysis.pixels import PixelComparer
from mediacrawl.dataset.analysis.rank import score_records
from mediacrawl.dataset.analysis.summary import Ranked, Summary
from mediacrawl.dataset.analysis.templates import families_across_hosts, find_templates
from mediacrawl.errors import Error
from mediacrawl.programs import install_advice
from mediacrawl.settings.topic import Topic
from mediacrawl.store.analysis import Numbered, forget_analysis_of_gone
from mediacrawl.store.folder import open_to_read, open_to_write
from mediacrawl.store.layers import Analysis, value_named

NEEDS_EXTRA = f"clusters and labels need the analyze extra: {install_advice('scikit-learn')}"
TOP_RANKED = 5
INHERITED = ("license", "description", "fetch.caption", "fetch.anchor")


def analyze(
    folder: str | os.PathLike[str],
    labels: str | os.PathLike[str] | None = None,
    *,
    topic: str | None = None,
    gone: bool = False,
    on_step: Callable[[str], None] = lambda step: None,
) -> Summary:
    """Writes its conclusions into the records. Without `labels`, a CSV of sources and classes, earlier labels stay."""
    fit = Topic(topic).match if topic else None
    with open_to_read(Path(folder)):
        pass  # Refuses a folder that opening to write would create.
    with open_to_write(Path(folder)) as store:
        if not gone:
            forget_analysis_of_gone(store)
        label_file = None if labels is None else Path(labels)
        summary = _annotate(Numbered(store, gone), PixelComparer(store.folder), label_file, fit, on_step)
        store.commit()
        store.write_snapshot()
    if labels is not None and summary.labelling is None:
        raise Error(f"duplicates and rank were written, but {NEEDS_EXTRA}")
    return summary


def _annotate(
    records: Numbered,
    comparer: PixelComparer,
    label_file: Path | None,
    fit: Callable[[str], float] | None,
    on_step: Callable[[str], None],
) -> Summary:
    on_step("reading the records")
    summary, catalog = Summary(len(records)), Catalog(records)
    given = read_labels(label_file, catalog, summary.notes) if label_file else None
    on_step("finding duplicates")
    originals, summary.duplicates = find_duplicates(records, catalog, comparer)
    if comparer.lacked_pictures:
        summary.notes.append("pictures and videos that assets/ has no picture of were compared by bytes alone")
    on_step("ranking")
    ranks, inbound, hubs, authorities = score_records(records, catalog, fit)
    summary.top_hubs, summary.top_authorities = _best(hubs, catalog), _best(authorities, catalog)
    summary.links = sum(inbound)
    best = sorted((number for number, count in enumerate(inbound) if count), key=lambda number: -ranks[number])
    summary.top_ranked = [Ranked(catalog.items[at].source, ranks[at], inbound[at]) for at in best[:TOP_RANKED]]
    on_step("finding templates")
    templates = find_templates(records, catalog)
    summary.templates, summary.families = len(set(templates.values())), families_across_hosts(templates, catalog)

    clusters = labels = None
    if find_spec("sklearn"):
        on_step("labelling and clustering" if given else "clustering")
        from mediacrawl.dataset.analysis.classifier import classify
        from mediacrawl.dataset.analysis.topical_groups import find_clusters

        distinct = [number for number, item in enumerate(catalog.items) if item.has_words and number not in originals]
        if given:
            predicted, summary.labelling = classify(records, distinct, given, originals, summary.notes)
            labels = _with_copies(predicted, originals) | given
            summary.labelling.classes = _tally(labels.values())
        clusters = _with_copies(find_clusters(records, distinct), originals)
        summary.clusters = _tally(clusters.values())
    else:
        summary.notes.append(NEEDS_EXTRA)

    on_step("writing the records")
    inherited = _from_copies(records, originals)
    for number, record in enumerate(records):
        analysis = Analysis(
            duplicate_of=catalog.items[originals[number]].id if number in originals else None,
            rank=ranks[number],
            inbound_links=inbound[number],
            hub=hubs[number],
            authority=authorities[number],
            template=templates.get(number),
            inherited=inherited.get(number, {}),
            cluster=record.cluster if clusters is None else clusters.get(number),
            label=record.label if labels is None else labels.get(number),
        )
        records.annotate(record.id, analysis)
    return summary


def _best(scores: list[float], catalog: Catalog) -> list[str]:
    best = nlargest(TOP_RANKED, range(len(scores)), key=scores.__getitem__)
    return [catalog.items[number].source for number in best if scores[number]]


def _from_copies(records: Numbered, originals: dict[int, int]) -> dict[int, dict[str, tuple[str, str]]]:
    """For each original: the values of INHERITED that its copies have, each with the source that gave it."""
    inherited: dict[int, dict[str, tuple[str, str]]] = {}
    for number, original in originals.items():
        copy = records[number]
        for name in INHERITED:
            if isinstance(value := value_named(copy, name), str) and copy.kind != "html":
                inherited.setdefault(original, {}).setdefault(name, (value, copy.borrowed.get(name, copy.source)))
    return inherited


def _with_copies(names: dict[int, str], originals: dict[int, int]) -> dict[int, str]:
    return names | {copy: names[original] for copy, original in originals.items() if original in names}


def _tally(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
