"""Gathers what each page shows, and renders it. A page takes the parameters of its address."""

import threading
import time
from collections.abc import Mapping
from itertools import islice
from typing import Any, get_args

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import json

from mediacrawl.dataset.search import search
from mediacrawl.jobs import SKIP_EXPLANATIONS
from mediacrawl.store import browse
from mediacrawl.store.browse import Filter
from mediacrawl.store.folder import open_to_read
from mediacrawl.web import wording
from mediacrawl.web.cards import card_of, card_of_hit
from mediacrawl.web.control import Control
from mediacrawl.web.facts import asset_of, facts_of
from mediacrawl.web.files import EXPORT_FORMATS
from mediacrawl.web.passages import parts_of
from mediacrawl_extractors.kinds import KINDS
from mediacrawl_extractors.model import Status, record_id

CARDS_A_PAGE, ROWS_A_PAGE, LATEST = 24, 100, 6
# Counts are reused for this many times as long as they took, so that watching a large crawl barely slows it.
COUNT_REUSE = 10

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
            "STATUSES": get_args(Status),
            "EXPORT_FORMATS": EXPORT_FORMATS,
            "SKIP_EXPLANATIONS": SKIP_EXPLANATIONS,
        }
        self._counting = threading.Lock()
        self._counts: dict[str, Any] = {}
        self._counts_expire = 0.0

    def render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(values)

    def overview(self, query: Query, refusal: str = "", typed: str = "") -> str:
        return self.render("overview", done=query.get("done"), refusal=refusal, typed=typed, **self._progress())

    def live(self, query: Query) -> str:
        return self.render("live", **self._progress())

    def browse(self, query: Query) -> str:
        words, page = query.get("q", "").strip(), _number(query, "page")
        offset, total = (page - 1) * CARDS_A_PAGE, None
        wanted = Filter(*(query.get(name, "") for name in Filter._fields))
        with open_to_read(self.folder) as store:
            if words:
                wanted = Filter(wanted.kind, wanted.status)
                kinds, statuses = wanted.kind.split(), wanted.status.split()
                hits = search(self.folder, words, kinds=kinds, statuses=statuses, limit=CARDS_A_PAGE + 1, offset=offset)
                cards = [
                    card_of_hit(found, hit) for hit in hits[:CARDS_A_PAGE] if (found := browse.find(store, hit.id))
                ]
                more = len(hits) > CARDS_A_PAGE
            else:
                cards = list(map(card_of, browse.matching(store, wanted, CARDS_A_PAGE, offset)))
                total = browse.count(store, wanted)
                more = offset + CARDS_A_PAGE < total
        chosen = {"q": words, **wanted._asdict()}
        return self.render("browse", cards=cards, chosen=chosen, total=total, page=page, more=more)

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
        parts, sought = parts_of(record), query.get("at")
        holding = (number for number, part in enumerate(parts, 1) if any(each.anchor == sought for each in part))
        page = min(next(holding, 1) if sought else _number(query, "page"), len(parts))
        return self.render(
            "record",
            record=record,
            card=card_of(record),
            facts=facts_of(record),
            original=asset_of(record, "original"),
            raw=json.format(json.encode(record.raw)).decode(),
            relatives=relatives,
            children=children,
            child_count=child_count,
            passages=parts[page - 1] if parts else [],
            page=page,
            pages=len(parts),
        )

    def record_json(self, query: Query) -> str:
        with open_to_read(self.folder) as store:
            if not (record := browse.find(store, query["id"])):
                raise web.HTTPNotFound
        return json.format(json.encode(record)).decode()

    def _progress(self) -> dict[str, Any]:
        state = self.control.state()
        with self._counting:
            if (began := time.monotonic()) >= self._counts_expire:
                with open_to_read(self.folder) as store:
                    self._counts = {
                        "census": browse.take_census(store),
                        "entries": store.frontier.count_by_state(),
                        "skips": store.frontier.count_skipped(),
                        "latest": list(map(card_of, browse.latest(store, LATEST))),
                    }
                self._counts_expire = began + (time.monotonic() - began) * COUNT_REUSE
            return self._counts | {"state": state, "failure": self.control.failure}


def _number(query: Query, name: str) -> int:
    """A page number. Anything else means the first."""
    text = query.get(name, "")
    return max(1, int(text)) if text.isdecimal() and len(text) < 10 else 1
