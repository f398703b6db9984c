"""A row for each thing that a page describes as data."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from msgspec import Struct, json

from mediacrawl.dataset.export.columns import Column, columns_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Entity, Record

Properties = dict[str, list[str | Entity]]
# A page or a list holds its things under these, and a group of products its variants.
HOLDING = ("mainEntity", "itemListElement", "item", "hasVariant")
# Where a price may stand, the nearest first.
PRICED = ("", "priceSpecification.", "offers.", "offers.priceSpecification.", "offers.offers.")
PRICES = [place + name for place in PRICED for name in ("price", "lowPrice")]
CURRENCIES = [place + "priceCurrency" for place in PRICED]
DATES = ("startDate", "datePublished", "dateCreated", "uploadDate", "datePosted", "releaseDate")
# A property's name becomes a column's, so it must be a plain word.
WORD = re.compile(r"[^\W\d_][\w-]{0,60}")
TERM = re.compile(r"^https?://schema\.org/")
MOST_COLUMNS, DEEPEST_COLUMN = 200, 3


class Row(Struct):
    id: str
    source: str
    type: str | None
    name: str | None
    # These three are text, spelled as on the page.
    price: str | None
    currency: str | None
    date: str | None
    opt_out: list[str]
    properties: Properties


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    chosen = _of_types(record.entities, options.types) if options.types else record.entities
    for thing in {json.encode(thing): thing for thing in chosen}.values():
        price, currency, date = (_first(thing.properties, paths) for paths in (PRICES, CURRENCIES, DATES))
        yield Row(
            record.id, record.source, thing.type, thing.name, price, currency, date, record.opt_out, thing.properties
        )


def _of_types(things: Iterable[str | Entity], types: Collection[str]) -> Iterator[Entity]:
    """A MusicEvent is an Event: schema.org ends the names of most subtypes so."""
    for thing in (thing for thing in things if isinstance(thing, Entity)):
        names = [thing.type or "", *_values(thing.properties, "additionalType")]
        if any(name[at.start() :].lower() in types for name in names for at in re.finditer("^|[A-Z]", name)):
            yield thing
        else:
            yield from _of_types((held for name in HOLDING for held in thing.properties.get(name, ())), types)


def _values(properties: Properties, path: str) -> Iterator[str]:
    """At a path such as "offers.price". A thing there stands for its name, or else its address."""
    name, _, rest = path.partition(".")
    for value in properties.get(name, ()):
        if isinstance(value, str):
            yield from () if rest else [TERM.sub("", value)]
        elif rest:
            yield from _values(value.properties, rest)
        else:
            yield from filter(None, [value.name or _first(value.properties, ("text", "url", "contentUrl"))])


def _first(properties: Properties, paths: Iterable[str]) -> str | None:
    return next((value for path in paths for value in _values(properties, path)), None)


def _paths(properties: Properties, above: str = "") -> Iterator[str]:
    for name in filter(WORD.fullmatch, properties):
        if name != "name" and any(_values(properties, name)):
            yield above + name
        for value in properties[name]:
            if isinstance(value, Entity) and above.count(".") + 1 < DEEPEST_COLUMN:
                yield from _paths(value.properties, f"{above}{name}.")


def _cell(path: str, properties: Properties) -> str | None:
    return "; ".join(_values(properties, path)) or None


def _columns(rows: Iterable[Struct]) -> dict[str, Column]:
    """A column for each of the commonest properties. The last column holds all properties as JSON."""
    fixed, counts = columns_of(Row), Counter[str]()
    for row in rows:
        assert isinstance(row, Row)
        counts.update(path for path in set(_paths(row.properties)) if path.lower() not in (*fixed, "truncated"))
    commonest = sorted(counts, key=lambda path: (-counts[path], path))[:MOST_COLUMNS]
    found = {path: Column(str, ("properties",), partial(_cell, path)) for path in sorted(commonest)}
    whole = {"properties": fixed.pop("properties")}
    return fixed | found | whole


VIEW = View(Row, columns_of(Row), _rows, columns_for=_columns)
