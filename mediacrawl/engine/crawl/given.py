"""Sees that every row of a seed table is in some record's `given`, when the crawl is done."""

from collections.abc import Iterator

from mediacrawl.engine.crawl.results import Results
from mediacrawl.jobs import explain_skip
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.layers import Given, is_among
from mediacrawl.store.stored import StoredRecord
from mediacrawl.urls.seeds import over_http
from mediacrawl_extractors import Problem, Record, failed_record

ROWS_PER_STEP = 2000


def join_rows(store: Store, results: Results) -> Iterator[list[Record]]:
    """Most rows reach their record as it is stored. Others come to it later, or have a URL that gives no record."""
    records: list[Record] = []
    # Thousands of rows may lead to one placeholder.
    shared: set[int | None] = set()
    for count, url in enumerate(store.seed_rows.unjoined(), 1):
        if (end := end_of_row(store, url)) and end.id not in shared:
            given = Given(store.seed_rows.cells_for([end.url, *store.frontier.redirecting_to(end.url)]))
            if len(given.rows) > 2:
                shared.add(end.id)
            if not (stored := store.records.own(end)):
                records += _account_for(end, given, store, results)
            elif not is_among(given, stored.layers):
                records += results.pipeline.add_content(stored, given)
        if count % ROWS_PER_STEP == 0:
            yield records
            records = []
    yield records


def end_of_row(store: Store, url: str) -> Entry | None:
    """Where a seed leads: through its redirects, and over http if its https was a wrong guess."""
    end = store.frontier.end_of_chain(url)
    is_wrong_guess = end and not end.visited and store.seed_rows.is_guess(url)
    return (is_wrong_guess and store.frontier.end_of_chain(over_http(url))) or end


def _account_for(entry: Entry, given: Given, store: Store, results: Results) -> list[Record]:
    limit = results.settings.limit
    if not (entry.reason or entry.noindex) or (limit is not None and store.records.roots >= limit):
        return []
    cause = explain_skip(entry.reason, entry.detail) if entry.reason else "it says noindex"
    unlisted = store.records.extracted(entry)
    stored = results.pipeline.finish(StoredRecord(failed_record(entry.url, Problem("skipped", cause)), [given]))
    if stored is None or store.records.were_dropped(entry):
        return []
    store.records.replace(entry, [stored])
    if unlisted:
        store.records.set_aside(entry, unlisted)
    return [stored.merged()]
