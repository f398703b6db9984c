"""What the web page asks of a store: counts, a page of records, one record and its relatives."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mediacrawl.errors import UsageError
from mediacrawl.jobs import SkipReason
from mediacrawl.store.folder import Store
from mediacrawl.store.stored import PARTS, merged_record
from mediacrawl_extractors import Record, asset_holders, record_id

LOCAL, NOT_OK = "local files", "not ok"
ANALYZED = "id IN (SELECT record FROM layers WHERE name = 'Analysis' AND json_extract(json, '$.{0}') = :{0})"
CONDITIONS = {
    "kind": "kind = :kind",
    "status": f"(status = :status OR (:status = '{NOT_OK}' AND status != 'ok'))",
    "host": f"host = replace(:host, '{LOCAL}', '')",
    "error": "error_code = :error",
    "parent": "parent = :parent",
    **{name: ANALYZED.format(name) for name in ("duplicate_of", "cluster", "label", "template")},
}

# What was left out for these reasons is missing, not unwanted.
MISSED: tuple[SkipReason, ...] = ("outage", "robots_unavailable", "sitemap", "catalogue")


class Filter(NamedTuple):
    """What is left empty lets everything through."""

    kind: str = ""
    status: str = ""
    host: str = ""
    error: str = ""
    parent: str = ""
    duplicate_of: str = ""
    cluster: str = ""
    label: str = ""
    template: str = ""


@dataclass
class Census:
    """Records by each of their traits."""

    kinds: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    size: int = 0


@dataclass
class WorkLeft:
    """Of one source."""

    # By host.
    queued: Counter[str] = field(default_factory=Counter)
    # What another try may bring: records that are not ok, and what was missed.
    failures: int = 0
    # Why something that it has a record of was out of reach.
    outage: str | None = None


def work_left(store: Store) -> defaultdict[int, WorkLeft]:
    """By the source's id."""
    left: defaultdict[int, WorkLeft] = defaultdict(WorkLeft)
    query = "SELECT source, host, count(*) FROM entries WHERE state IN ('queued', 'active', 'parked') GROUP BY 1, 2"
    for source, host, entries in store.database.execute(query):
        left[source].queued[host] = entries
    query = f"""
        SELECT source, count(*), max(detail) FILTER (WHERE reason = 'outage') FROM entries
        WHERE state = 'skipped' AND reason IN {MISSED} GROUP BY 1"""
    for source, entries, outage in store.database.execute(query):
        left[source].failures, left[source].outage = entries, outage
    # The inner query reads only the census.
    query = """
        SELECT entries.source, count(*) FROM records JOIN entries ON entry = entries.id WHERE NOT dropped
        AND position IN (SELECT position FROM records WHERE status IN ('error', 'partial', 'encrypted')) GROUP BY 1"""
    for source, records in store.database.execute(query):
        left[source].failures += records
    return left


def take_census(store: Store) -> Census:
    query = """
        SELECT kind, status, host, error_code, count(*), coalesce(sum(size) FILTER (WHERE parent IS NULL), 0)
        FROM records GROUP BY 1, 2, 3, 4"""
    census = Census()
    for kind, status, host, error, records, size in store.database.execute(query):
        census.kinds[kind] += records
        census.statuses[status] += records
        census.hosts[host or LOCAL] += records
        census.size += size
        if error:
            census.errors[error] += records
    return census


def count(store: Store, wanted: Filter) -> int:
    query = f"SELECT count(*) FROM records {_where(wanted)}"
    return int(store.database.execute(query, wanted._asdict()).fetchone()[0])


def matching(store: Store, wanted: Filter, limit: int, offset: int = 0) -> Iterator[Record]:
    page = f"SELECT position FROM records {_where(wanted)} ORDER BY position LIMIT :limit OFFSET :offset"
    query = f"SELECT {PARTS} FROM records WHERE position IN ({page}) ORDER BY position"
    rows = store.database.execute(query, wanted._asdict() | {"limit": limit, "offset": offset})
    return map(_with_reachable_assets, rows)


def positions(store: Store, wanted: Filter) -> list[int]:
    return [at for (at,) in store.database.execute(f"SELECT position FROM records {_where(wanted)}", wanted._asdict())]


def latest(store: Store, limit: int) -> Iterator[Record]:
    rows = store.database.execute(f"SELECT {PARTS} FROM records ORDER BY position DESC LIMIT ?", (limit,))
    return map(_with_reachable_assets, rows)


def find(store: Store, id: str | None) -> Record | None:
    row = store.database.execute(f"SELECT {PARTS} FROM records WHERE id = ? LIMIT 1", (id,)).fetchone()
    return _with_reachable_assets(row) if row else None


def named(store: Store, name: str) -> Record | None:
    """By its id or its source."""
    name = name.encode(errors="backslashreplace").decode()
    return find(store, name) or find(store, record_id(name))


def filter_of(traits: dict[str, str]) -> Filter:
    for name in traits.keys() - Filter._fields:
        raise UsageError(f"{name} is not a filter; choose from {', '.join(Filter._fields)}")
    return Filter(**traits)


def _where(wanted: Filter) -> str:
    conditions = [CONDITIONS[name] for name, value in wanted._asdict().items() if value]
    return "WHERE " + " AND ".join(conditions) if conditions else ""


def _with_reachable_assets(row: tuple[Any, ...]) -> Record:
    """An asset that a hook has given a web address cannot be shown."""
    record = merged_record(row)
    for holder in asset_holders([record]):
        if holder.path and "://" in holder.path and not holder.path.startswith("s3://"):
            holder.path = None
    return record


def asset_paths(store: Store, name: str) -> Iterator[str]:
    """Where the records that use this file, and their earlier versions, say that it is."""
    for (user,) in store.database.execute("SELECT record FROM asset_uses WHERE name = ?", (name,)):
        id, is_version, _ = user.partition("@")
        records = [version.record for version in store.versions.of(id)] if is_version else [find(store, id)]
        paths = (holder.path or "" for holder in asset_holders(list(filter(None, records))))
        yield from (path for path in paths if path.endswith(f"/{name}"))
