import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.html.content import fields
from mediacrawl_extractors.source import ReadOptions, Source

PAGE = b"""<!doctype html><title>Shop</title><h1 class=name> Tea<b>pot</b>\n</h1><script id=data>{"a": 1}</script>
<ul><li>red<li>blue<script>x()</script><li></ul><a href="/a?x=1&amp;y=2" data-ID=7>A</a><a>B</a>"""


def read(selector, page=PAGE):
    return extract(Source("page.html", page, filename="page.html", selectors={"it": selector}), ReadOptions())[0]


@pytest.mark.parametrize(
    ("selector", "values"),
    [
        ("h1", ["Teapot"]),
        ("h1, .name", ["Teapot"]),
        ("h1::text, li::text", ["Teapot", "red", "blue"]),
        ("ul ::text", ["red blue"]),
        ("a::attr(href)", ["/a?x=1&y=2"]),
        ("a::attr('data-ID')", ["7"]),
        ("#data", ['{"a": 1}']),
        ("table", []),
    ],
)
def test_a_selector_fills_its_field(selector, values):
    record = read(selector)
    assert (record.status, record.fields) == ("ok", {"it": values})


def test_nested_matches_are_cut_off_and_say_so(monkeypatch):
    monkeypatch.setattr(fields, "MOST_NODES", 1000)
    record = read("div", b"<!doctype html><title>Deep</title>" + b"<div>word " * 100)
    assert (record.status, record.error.code) == ("partial", "too_large")
    assert 0 < len(record.fields["it"]) < 100
