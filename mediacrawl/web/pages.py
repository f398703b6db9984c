"""Gathers what each page shows, and renders it. A page takes the parameters of its address."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, get_args

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import json

from mediacrawl.dataset import VIEWS
from mediacrawl.dataset.filters import query_of
from mediacrawl.dataset.search import Hits, find_hits
from mediacrawl.engine.last_command import recall
from mediacrawl.jobs import SKIP_EXPLANATIONS
from mediacrawl.store import browse
from mediacrawl.store.browse import NOT_OK, Filter
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.web import wording
from mediacrawl.web.advice import Advice, advice_for
from mediacrawl.web.cards import card_of, card_of_hit
from mediacrawl.web.control import Control
from mediacrawl.web.facts import asset_of, facts_of
from mediacrawl.web.files import EXPORT_FORMATS
from mediacrawl.web.overview import Overview
from mediacrawl.web.passages import parts_of, piece_with
from mediacrawl.web.reading import Layout, outline_of, pattern_for
from mediacrawl_extractors import KINDS, Record, Status, record_id

CARDS_A_PAGE, ROWS_A_PAGE = 24, 100

Query = Mapping[str, str]


class Pages:
    def __init__(self, control: Control) -> None:
        self.control, self.folder = control, control.folder
        self._templates = Environment(
            loader=PackageLoader("mediacrawl.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        self._templates.filters |= wording.FILTERS
        self._templates.globals |= {
            "folder": self.folder.resolve().name.encode(errors="replace").decode(),
            "link": wording.link,
            "KINDS": KINDS,
            "VIEWS": VIEWS,
            "STATUSES": get_args(Status),
            "EXPORT_FORMATS": EXPORT_FORMATS,
            "SKIP_EXPLANATIONS": SKIP_EXPLANATIONS,
        }
        self._overview = Overview(control)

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
        wanted = Filter(*(query.get(name, "") for name in Filter._fields))
        with open_to_read(self.folder) as store:
            if words:
                hits = self._hits(store, words, wanted, offset)
                cards = [card_of_hit(found, hit) for hit in hits if (found := browse.find(store, hit.id))]
                total, some_words = hits.total, hits.some_words
            else:
                cards = list(map(card_of, browse.matching(store, wanted, CARDS_A_PAGE, offset)))
                total = browse.count(store, wanted)
        values = {"cards": cards, "chosen": {"q": words, **wanted._asdict()}, "total": total, "some_words": some_words}
        return self.render("browse", **values, page=page, more=offset + CARDS_A_PAGE < total)

    def problems(self, query: Query) -> str:
        page, wanted = _number(query, "page"), Filter(status=NOT_OK, error=query.get("error", ""))
        with open_to_read(self.folder) as store:
            total = browse.count(store, wanted)
            records = browse.matching(store, wanted, CARDS_A_PAGE, (page - 1) * CARDS_A_PAGE)
            rows = [(card_of(record), record.error, self._advice(store, record)) for record in records]
        values = {"rows": rows, "total": total, "chosen": {"error": wanted.error}}
        return self.render("problems", **values, page=page, more=page * CARDS_A_PAGE < total)

    def changes(self, query: Query) -> str:
        page, wanted = _number(query, "page"), query.get("change", "")
        with open_to_read(self.folder) as store:
            found = store.history.changes(None, wanted or None, CARDS_A_PAGE + 1, (page - 1) * CARDS_A_PAGE)
            cards = [replace(card_of(record), note=change) for change, record in found]
            values = {"counts": store.history.count(), "chosen": {"change": wanted}, "cards": cards[:CARDS_A_PAGE]}
        return self.render("changes", **values, page=page, more=len(cards) > CARDS_A_PAGE)

    def skipped(self, query: Query) -> str:
        reason, page = query["reason"], _number(query, "page")
        if reason not in SKIP_EXPLANATIONS:
            raise web.HTTPNotFound
        with open_to_read(self.folder) as store:
            end = page * ROWS_A_PAGE
            entries = list(islice(store.frontier.skipped(reason, end + 1), end - ROWS_A_PAGE, None))
        more = len(entries) > ROWS_A_PAGE
        return self.render("skipped", reason=reason, entries=entries[:ROWS_A_PAGE], page=page, more=more)

    def record(self, query: Query) -> str:
        with open_to_read(self.folder) as store:
            if not (record := browse.find(store, query["id"])):
                raise web.HTTPNotFound
            referrer = record.fetch and record.fetch.referrer
            ids = {"Part of": record.parent, "Duplicate of": record.duplicate_of}
            ids["Found on"] = record_id(referrer) if referrer else None
            relatives = {name: card_of(found) for name, id in ids.items() if (found := browse.find(store, id))}
            children = list(map(card_of, browse.matching(store, Filter(parent=record.id), CARDS_A_PAGE)))
            child_count = browse.count(store, Filter(parent=record.id))
            copies = list(map(card_of, browse.matching(store, Filter(duplicate_of=record.id), CARDS_A_PAGE)))
            advice = self._advice(store, record) if record.error else None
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
            advice=advice,
            relatives=relatives,
            copies=copies,
            children=children,
            child_count=child_count,
            nodes=Layout(record, words, hit[1] if hit else None).nodes(parts[page - 1] if parts else []),
            outline=outline_of(parts),
            chosen={"mark": query.get("mark")},
            page=page,
            pages=len(parts),
        )

    def record_json(self, query: Query) -> str:
        with open_to_read(self.folder) as store:
            if not (record := browse.find(store, query["id"])):
                raise web.HTTPNotFound
        return json.format(json.encode(record)).decode()

    def _progress(self) -> dict[str, Any]:
        state, figures = self._overview.now()
        return {"state": state, "figures": figures, "failure": self.control.failure}

    def _advice(self, store: Store, record: Record) -> Advice:
        return advice_for(record, recall(store, is_crawl=True), recall(store, is_crawl=False), self.folder)

    def _hits(self, store: Store, words: str, wanted: Filter, offset: int) -> Hits:
        """The index knows kinds and statuses. Any other filter is given to it as the records that pass."""
        only, others = query_of(wanted.kind, wanted.status, gone=False), wanted._replace(kind="", status="")
        only = only._replace(positions=browse.positions(store, others) if any(others) else None)
        return find_hits(store, words, only, CARDS_A_PAGE, offset)


def _number(query: Query, name: str) -> int:
    """A page number. Anything else means the first."""
    text = query.get(name, "")
    return max(1, int(text)) if text.isdecimal() and len(text) < 10 else 1
