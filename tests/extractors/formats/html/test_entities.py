"""JSON-LD, microdata and RDFa give one form."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json as fast_json

from mediacrawl_extractors import Entity, ReadOptions, Source, extract

GRAPH = [
    {"@type": "schema:Product", "name": "Rope &amp; hook", "url": "/rope", "offers": {"@id": "#offer"}},
    {"@id": "https://a.test/page#offer", "@type": "Offer", "price": {"@value": 7.5}},
]
SYNTAXES = [
    f'<script type="application/ld+json">{json.dumps({"@graph": GRAPH})}</script>',
    """<div itemscope itemtype="http://schema.org/Product" itemref="far"><a itemprop="name url" href="/rope">Rope
    &amp; hook</a></div><p id="far" hidden><b itemprop="offers" itemscope itemtype="http://schema.org/Offer">
    <data itemprop="price" value="7.5">€7,50</data></b>""",
    """<div vocab="https://schema.org/" typeof="Product"><a property="name url" href="/rope">Rope &amp; hook</a>
    <link property="offers" href="#offer"></div><p resource="#offer" typeof="Offer"><b property="price">7.5</b>""",
    """<div typeof="s:Product"><a property="s:name" rel="s:url" href="/rope">Rope &amp; hook</a>
    <div rel="s:offers"><p typeof="s:Offer"><b property="s:price" content="7.5">€7,50</b></div></div>""",
]


def record_of(body):
    content = f"<!doctype html><title>Shop</title><p>Words</p>{body}".encode()
    [record] = extract(Source("https://a.test/page", content, url="https://a.test/page"), ReadOptions())
    return record


def linked(document):
    return record_of(f'<script type="application/ld+json">{json.dumps(document)}</script>')


@pytest.mark.parametrize("body", SYNTAXES)
def test_each_syntax_gives_the_same_product(body):
    offer = Entity("Offer", None, {"price": ["7.5"]})
    properties = {"name": ["Rope & hook"], "url": ["https://a.test/rope"], "offers": [offer]}
    assert record_of(body).entities[0] == Entity("Product", "Rope & hook", properties)


def test_markup_that_describes_nothing_gives_nothing():
    assert not record_of('<i itemscope></i><b typeof="mw:File" about="#1"><i property="a">b</i></b>').entities


def test_comments_and_last_commas_are_forgiven():
    [thing] = record_of('<script type="application/ld+json">{"url": "http://a.test/,]", // One\n}</script>').entities
    assert thing.properties == {"url": ["http://a.test/,]"]}


def test_things_that_share_an_id_and_disagree_stay_apart():
    things = [{"@id": "#a", "@type": "Event", "name": name} for name in ("One", "Two", "One")]
    assert [entity.name for entity in linked(things).entities] == ["One", "Two"]


def test_references_in_circles_stay_small():
    others = [{"@id": f"#{number}"} for number in range(40)]
    record = linked([other | {"@type": "Person", "name": "Ann", "knows": others} for other in others])
    assert record.status == "ok" and len(record.entities) == 40 and len(fast_json.encode(record.entities)) < 5_000_000


keys = st.sampled_from(["@id", "@type", "@graph", "@value", "@list", "name", "url", "id", "type", "a:b", ""])
leaves = st.sampled_from([None, True, 1.5, "", "#a", "#b", "_:c", "Product", "\ud800", "http://["])
# With more leaves, nearly all the time goes into making the examples.
values = st.recursive(leaves, lambda it: st.lists(it, max_size=3) | st.dictionaries(keys, it, max_size=4), max_leaves=8)


@given(st.dictionaries(keys, values, max_size=5))
def test_any_json_gives_a_record_that_can_be_stored(document):
    record = linked(document)
    assert record.status == "ok"
    assert fast_json.decode(fast_json.encode(record.entities), type=list[Entity]) == record.entities
