import json

import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source


def read(markup):
    return extract(Source("page", data=f"<!doctype html><meta charset=utf-8>{markup}".encode()))[0]


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ('<title>Tides | The Port</title><meta property="og:site_name" content="The Port">', "Tides"),
        ("<title>Tides of March - Port</title><h1>Tides of March</h1>", "Tides of March"),
        ("<title>Tides - a history</title>", "Tides - a history"),
        ('<title>Tides</title><meta property="og:title" content="Look at this!"><h1>Tides</h1>', "Tides"),
        ('<title>The Port News - Tides</title><h1><a href="/">The Port News</a></h1>', "Tides"),
    ],
)
def test_the_sites_name_goes_only_where_it_is_certain(markup, title):
    assert read(markup).title == title


@pytest.mark.parametrize(
    ("markup", "authors"),
    [
        ('<meta name="author" content="By Anne Roy and Bo Li">', ["Anne Roy", "Bo Li"]),
        ('<meta name="DCTERMS.creator" content="Roy, Anne">', ["Roy, Anne"]),
        ('<p class="byline">By Anne Roy | 5 March 2024</p>', ["Anne Roy"]),
        ('<p itemprop="author"><b itemprop="name">Anne Roy</b> writes on tides</p>', ["Anne Roy"]),
        ("<p>作者：王喆 来源：日报</p>", ["王喆"]),
        ('<div id="comments"><b class="author">Bo Li</b></div>', []),
    ],
)
def test_authors(markup, authors):
    assert read(markup).authors == authors


def test_wrapped_json_ld_with_references():
    article = {"@type": "Article", "author": {"@id": "#a"}, "datePublished": "2024-03", "license": "CC0"}
    graph = json.dumps({"@graph": [article, {"@type": "Person", "@id": "#a", "name": "Bo"}]})
    record = read(f'<script type="application/ld+json">//<![CDATA[\n{graph};//]]></script>')
    assert (record.authors, record.created, record.license) == (["Bo"], "2024-03", "CC0")


def test_a_date_from_microdata():
    assert read('<time itemprop="datePublished" datetime="2024-03-05">Tuesday</time>').created == "2024-03-05"


def test_robots_directives():
    record = read('<meta name="ROBOTS" content="NoIndex, follow"><meta name="mediacrawl" content="noimageindex">')
    assert record.robots == ["noindex", "follow", "noimageindex"]
    assert not read('<meta name="otherbot" content="noindex">').robots
