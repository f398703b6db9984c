"""Gathers what each page shows, and renders it. A page takes the parameters of its address."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import json

from mediacrawl.api import VIEWS
from mediacrawl.api.folder import NOT_OK, Filter, Folder
from mediacrawl.api.status import SKIP_EXPLANATIONS
from mediacrawl.web import wording
from mediacrawl.web.advice import Advice, advice_for
from mediacrawl.web.cards import card_of, card_of_hit
from mediacrawl.web.facts import asset_of, facts_of
from mediacrawl.web.files import EXPORT_FORMATS
from mediacrawl.web.overview import Overview
from mediacrawl.web.passages import parts_of, piece_with
from mediacrawl.web.reading import Layout, outline_of, pattern_for
from mediacrawl_extractors import KINDS, Record, Status, record_id

CARDS_A_PAGE, ROWS_A_PAGE = 24, 100

Query = Mapping[str, str]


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
        words, page = query.get("q", "").strip(), _number(query, "page")
        offset, some_words = (page - 1) * CARDS_A_PAGE, False
        wanted = {name: query.get(name, "") for name in Filter._fields}
        if words:
            others = {name: value for name, value in wanted.items() if name not in ("kind", "status")}
            kinds, statuses = wanted["kind"], wanted["status"]
            hits = self.folder.search(
                words, kinds=kinds, statuses=statuses, gone=False, limit=CARDS_A_PAGE, offset=offset, **others
            )
            records = self.folder.records_by_id(hit.id for hit in hits)
            cards = [card_of_hit(records[hit.id], hit) for hit in hits if hit.id in records]
            total, some_words = hits.total, hits.some_words
        else:
            found = self.folder.browse(limit=CARDS_A_PAGE, offset=offset, **wanted)
            cards, total = list(map(card_of, found.records)), found.total
        values = {"cards": cards, "chosen": {"q": words, **wanted}, "total": total, "some_words": some_words}
        return self.render("browse", **values, page=page, more=offset + CARDS_A_PAGE < total)

    def problems(self, query: Query) -> str:
        page, error = _number(query, "page"), query.get("error", "")
        found = self.folder.browse(status=NOT_OK, error=error, limit=CARDS_A_PAGE, offset=(page - 1) * CARDS_A_PAGE)
        advised = zip(found.records, self._advice(found.records), strict=True)
        rows = [(card_of(record), record.error, advice) for record, advice in advised]
        values = {"rows": rows, "total": found.total, "chosen": {"error": error}}
        return self.render("problems", **values, page=page, more=page * CARDS_A_PAGE < found.total)

    def changes(self, query: Query) -> str:
        page, wanted = _number(query, "page"), query.get("change", "")
        found = self.folder.changes(wanted or None, limit=CARDS_A_PAGE + 1, offset=(page - 1) * CARDS_A_PAGE)
        cards = [replace(card_of(record), note=change) for change, record in found.records]
        values = {"counts": found.counts, "chosen": {"change": wanted}, "cards": cards[:CARDS_A_PAGE]}
        return self.render("changes", **values, page=page, more=len(cards) > CARDS_A_PAGE)

    def skipped(self, query: Query) -> str:
        reason, page = query["reason"], _number(query, "page")
        if reason not in SKIP_EXPLANATIONS:
            raise web.HTTPNotFound
        entries = self.folder.skipped(reason, limit=ROWS_A_PAGE + 1, offset=(page - 1) * ROWS_A_PAGE)
        more = len(entries) > ROWS_A_PAGE
        return self.render("skipped", reason=reason, entries=entries[:ROWS_A_PAGE], page=page, more=more)

    def record(self, query: Query) -> str:
        record = self._record(query)
        referrer = record.fetch and record.fetch.referrer
        ids = {"Part of": record.parent, "Duplicate of": record.duplicate_of}
        ids["Found on"] = record_id(referrer) if referrer else None
        relatives = self.folder.records_by_id(filter(None, ids.values()))
        children = self.folder.browse(parent=record.id, limit=CARDS_A_PAGE)
        copies = self.folder.browse(duplicate_of=record.id, limit=CARDS_A_PAGE)
        parts, words = parts_of(record), pattern_for(query.get("mark", ""))
        hit = piece_with(parts, words, _number(query, "offset")) if words and "page" not in query else None
        page = hit[0] if hit else min(_number(query, "page"), len(parts))
        return self.render(
            "record",
            record=record,
            card=card_of(record),
            facts=facts_of(record),
            original=asset_of(record, "original"),
            raw=json.format(json.encode(record.raw)).decode(),
            advice=self._advice([record])[0] if record.error else None,
            relatives={name: card_of(relatives[id]) for name, id in ids.items() if id in relatives},
            copies=list(map(card_of, copies.records)),
            children=list(map(card_of, children.records)),
            child_count=children.total,
            nodes=Layout(record, words, hit[1] if hit else None).nodes(parts[page - 1] if parts else []),
            outline=outline_of(parts),
            chosen={"mark": query.get("mark")},
            page=page,
            pages=len(parts),
        )

    def record_json(self, query: Query) -> str:
        return json.format(json.encode(self._record(query))).decode()

    def _record(self, query: Query) -> Record:
        if not (record := self.folder.record(query["id"])):
            raise web.HTTPNotFound
        return record

    def _progress(self) -> dict[str, Any]:
        state, figures = self._overview.now()
        latest = list(map(card_of, figures.latest))
        return {"state": state, "figures": figures, "latest": latest, "failure": self.folder.steering.failure}

    def _advice(self, records: list[Record]) -> list[Advice]:
        commands = zip(records, self.folder.commands_behind(records), strict=True)
        return [advice_for(record, command, self.folder.path) for record, command in commands]


def _number(query: Query, name: str) -> int:
    """A page number. Anything else means the first."""
    text = query.get(name, "")
    return max(1, int(text)) if text.isdecimal() and len(text) < 10 else 1
