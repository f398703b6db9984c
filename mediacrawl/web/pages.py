"""Gathers what each page shows, and renders it. A page takes the parameters of its address."""

import re
from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, get_args

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import json

from mediacrawl.api import VIEWS
from mediacrawl.api.folder import NOT_OK, Filter, Folder
from mediacrawl.api.status import SKIP_EXPLANATIONS
from mediacrawl.web import wording
from mediacrawl.web.advice import Advice, advice_for
from mediacrawl.web.cards import Card, card_of, card_of_hit
from mediacrawl.web.differences import changed_facts, changed_text
from mediacrawl.web.facts import asset_of, facts_of
from mediacrawl.web.files import EXPORT_FORMATS
from mediacrawl.web.overview import Overview
from mediacrawl.web.passages import locate, parts_of
from mediacrawl.web.reading import Layout, outline_of, pattern_for
from mediacrawl_extractors import KINDS, Record, Status, record_id

CARDS_A_PAGE, ROWS_A_PAGE = 24, 100
CHANGES = ("new", "changed", "gone")
SPAN = re.compile(r"([0-9]{1,12})-([0-9]{1,12})")

Query = Mapping[str, str]
Items = TypeVar("Items", bound=Sized)


class Pages:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._templates = Environment(
            loader=PackageLoader("mediacrawl.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        self._templates.filters |= wording.FILTERS
        self._templates.globals |= {
            "folder": folder.path.resolve().name.encode(errors="replace").decode(),
            "link": wording.link,
            "KINDS": KINDS,
            "VIEWS": VIEWS,
            "STATUSES": get_args(Status),
            "EXPORT_FORMATS": EXPORT_FORMATS,
            "SKIP_EXPLANATIONS": SKIP_EXPLANATIONS,
        }
        self._overview = Overview(folder)

    def render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(values)

    def overview(
        self, is_local: bool, confirmation: str | None = None, refusal: str = "", typed: Query | None = None
    ) -> str:
        values = {"is_local": is_local, "confirmation": confirmation, "refusal": refusal, "typed": typed}
        return self.render("overview", **values, **self._progress())

    def live(self, query: Query) -> str:
        return self.render("live", **self._progress())

    def browse(self, query: Query) -> str:
        words, wanted = query.get("q", "").strip(), {name: query.get(name, "") for name in Filter._fields}
        # Anything but a record's id could name a file on this machine.
        like = self._record(query["like"]).id if query.get("like") and not words else ""
        passages, some_words = "on" if words and query.get("passages") else "", False

        def search(offset: int) -> tuple[list[Card], int]:
            nonlocal some_words
            options = {{"kind": "kinds", "status": "statuses"}.get(name, name): it for name, it in wanted.items()}
            hits = self.folder.search(
                words, like=like, passages=bool(passages), limit=CARDS_A_PAGE, offset=offset, **options
            )
            records, some_words = self.folder.records_by_id({hit.id for hit in hits}), hits.some_words
            return [card_of_hit(records[hit.id], hit) for hit in hits if hit.id in records], hits.total

        def browse(offset: int) -> tuple[list[Card], int]:
            found = self.folder.browse(limit=CARDS_A_PAGE, offset=offset, **wanted)
            return list(map(card_of, found.records)), found.total

        cards, paging = _paged(query, CARDS_A_PAGE, search if words or like else browse)
        chosen = {"q": words, "like": like, "passages": passages, **wanted}
        named = self.folder.records_by_id(filter(None, (like, wanted["parent"], wanted["duplicate_of"])))
        return self.render(
            "browse",
            **paging,
            cards=cards,
            chosen=chosen,
            named={id: card_of(record) for id, record in named.items()},
            some_words=some_words,
            has_vectors=self.folder.has_vectors(),
        )

    def problems(self, query: Query) -> str:
        error = query.get("error", "")

        def fetch(offset: int) -> tuple[list[Record], int]:
            found = self.folder.browse(status=NOT_OK, error=error, limit=CARDS_A_PAGE, offset=offset)
            return found.records, found.total

        records, paging = _paged(query, CARDS_A_PAGE, fetch)
        rows = [(card_of(it), it.error, advice) for it, advice in zip(records, self._advice(records), strict=True)]
        return self.render("problems", **paging, rows=rows, chosen={"error": error}, is_empty=not self.folder.count())

    def changes(self, query: Query) -> str:
        runs, only = self.folder.runs(), query.get("change") if query.get("change") in CHANGES else None
        if not runs:
            return self.render("changes", runs=[])
        run, counts = next((each for each in runs if str(each[0].id) == query.get("run")), runs[0])

        def fetch(change: str, limit: int, offset: int) -> tuple[list[Card], int]:
            records = [it for _, it in self.folder.changes(change, limit=limit, offset=offset, run=run.id).records]
            held = self.folder.records_by_id(record.id for record in records)
            onward = f"/versions?run={run.id}" if change == "changed" else ""
            # Format 2 erased what was gone, so only its card is left.
            cards = [replace(card_of(it), url=f"/records/{it.id}{onward}" if it.id in held else "") for it in records]
            return cards, getattr(counts, change)

        if only:
            cards, paging = _paged(query, CARDS_A_PAGE, partial(fetch, only, CARDS_A_PAGE))
            groups = {only: cards}
        else:
            groups, paging = {name: fetch(name, CARDS_A_PAGE // 2, 0)[0] for name in CHANGES}, {}
        chosen = {"run": run.id, "change": only}
        return self.render("changes", **paging, runs=runs, run=run, counts=counts, groups=groups, chosen=chosen)

    def versions(self, query: Query) -> str:
        """Compares a version with the one after it: the one that is named, or that a run replaced, or the last."""
        record = self._record(query["id"])
        versions = self.folder.versions(record.id)
        shown = [version for version in versions if str(version.number) == query.get("version")] or versions[-1:]
        for run, _ in self.folder.runs() if "run" in query else ():
            if str(run.id) == query["run"]:
                shown = [it for it in versions if run.began_at <= it.replaced_at <= (run.ended_at or it.replaced_at)]
        values: dict[str, Any] = {"card": card_of(record), "versions": versions, "old": shown[0] if shown else None}
        if shown:
            old = shown[0].record
            new = next((version.record for version in versions if version.number > shown[-1].number), record)
            places, is_whole = changed_text(old.text or "", new.text or "")
            values |= {"facts": changed_facts(old, new), "places": places, "is_whole": is_whole}
            values["pictures"] = card_of(old).picture, card_of(new).picture
        return self.render("versions", **values)

    def skipped(self, query: Query) -> str:
        if (reason := query["reason"]) not in SKIP_EXPLANATIONS:
            raise web.HTTPNotFound
        total = next((count for name, count in self._overview.now()[1].skips.items() if name == reason), 0)
        entries, paging = _paged(
            query, ROWS_A_PAGE, lambda offset: (self.folder.skipped(reason, limit=ROWS_A_PAGE, offset=offset), total)
        )
        return self.render("skipped", **paging, reason=reason, entries=entries)

    def record(self, query: Query) -> str:
        record = self._record(query["id"])
        referrer = record.fetch and record.fetch.referrer
        ids = {"Part of": record.parent, "Duplicate of": record.duplicate_of}
        ids["Found on"] = record_id(referrer) if referrer else None
        relatives = self.folder.records_by_id(filter(None, ids.values()))
        children = self.folder.browse(parent=record.id, limit=CARDS_A_PAGE)
        copies = self.folder.browse(duplicate_of=record.duplicate_of or record.id, limit=CARDS_A_PAGE)
        parts, words = parts_of(record), pattern_for(query.get("mark", ""))
        span = (int(found[1]), int(found[2])) if (found := SPAN.fullmatch(query.get("hit", ""))) else None
        hit = locate(parts, span, words) if (span or words) and "page" not in query else None
        page = hit.part if hit else min(_number(query, "page"), len(parts))
        return self.render(
            "record",
            record=record,
            card=card_of(record),
            facts=facts_of(record),
            original=asset_of(record, "original"),
            raw=json.format(json.encode(record.raw)).decode(),
            advice=self._advice([record])[0] if record.error else None,
            relatives={name: card_of(relatives[id]) for name, id in ids.items() if id in relatives},
            copies=[card_of(copy) for copy in copies.records if copy.id != record.id],
            version_count=len(self.folder.versions(record.id)),
            children=list(map(card_of, children.records)),
            child_count=children.total,
            nodes=Layout(record, words, hit).nodes(parts[page - 1] if parts else []),
            outline=outline_of(parts),
            chosen={"mark": query.get("mark")},
            page=page,
            pages=len(parts),
        )

    def record_json(self, query: Query) -> str:
        return json.format(json.encode(self._record(query["id"]))).decode()

    def _record(self, id: str) -> Record:
        if not (record := self.folder.record(id)):
            raise web.HTTPNotFound
        return record

    def _progress(self) -> dict[str, Any]:
        state, figures = self._overview.now()
        latest, steering = list(map(card_of, figures.latest)), self.folder.steering
        troubles = {"failure": steering.failure, "left_out": steering.left_out}
        return {"state": state, "figures": figures, "latest": latest, **troubles}

    def _advice(self, records: list[Record]) -> list[Advice]:
        commands = zip(records, self.folder.commands_behind(records), strict=True)
        return [advice_for(record, command, self.folder.path) for record, command in commands]


def _paged(query: Query, size: int, fetch: Callable[[int], tuple[Items, int]]) -> tuple[Items, dict[str, Any]]:
    """`fetch` gives the items from an offset on, and how many there are. A page past the last is the last."""
    page = _number(query, "page")
    items, total = fetch((page - 1) * size)
    if not items and (last := max(1, -(-total // size))) < page:
        page = last
        items, total = fetch((page - 1) * size)
    return items, {"page": page, "total": total, "more": page * size < total}


def _number(query: Query, name: str) -> int:
    """A page number. Anything else means the first."""
    text = query.get(name, "")
    return max(1, int(text)) if text.isdecimal() and len(text) < 10 else 1
