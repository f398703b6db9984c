"""A connector with a cursor, such as a catalogue's."""

import json

import pytest

import mediacrawl
from mediacrawl.connectors import CONNECTORS
from mediacrawl.connectors.base import Address, Connector, Listing
from mediacrawl_extractors import Facts, Link
from tests.crawler.sites import Answer, page, text


class Catalogue(Connector):
    name, is_inventory = "catalogue", True

    def recognizes(self, records):
        return False

    def addresses(self, origin, robots):
        return [Address(origin + "/catalogue")]

    def request_url(self, url, cursor):
        return f"{url}?after={cursor}"

    def read(self, records, cursor):
        numbers, origin = records[0].text.split()[1:], records[0].source.removesuffix("/catalogue")
        entries = [Link(f"{origin}/{n}.txt", None, "download", facts=Facts(title=f"Item {n}")) for n in numbers]
        return Listing(entries, numbers[-1] if numbers else cursor, has_more=bool(numbers))


@pytest.mark.embedded_only
def test_a_listing_goes_on_from_its_cursor_after_a_stop_and_on_a_refresh(serve, monkeypatch):
    def answer(request):
        if not request.path.startswith("/catalogue"):
            return text(json.dumps(request.path)) if request.path[1].isdigit() else Answer(status=404)
        after = int(request.path.partition("=")[2] or 0)
        return text(" ".join(["Items", *map(str, items[after : after + 2])]))

    monkeypatch.setitem(CONNECTORS, "catalogue", Catalogue())
    items, site = [1, 2, 3, 4, 5], serve({"/": page("Home"), "*": answer})
    for record in mediacrawl.crawl(site.url, site.output, delay=0.1):
        if record.kind == "text":
            break
    assert sorted(record.title for record in site.crawl().values()) == ["Home", *(f"Item {n}" for n in items)]
    items.append(6)
    assert site.crawl(refresh=True)["/6.txt"].title == "Item 6"
    assert len(site.asked("/catalogue")) == 1
