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


BODY = "<p>" + "The pilots told the board that the north pier must be widened before the ferry can berth. " * 4 + "</p>"


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Mill - Orrin Harbour Wiki</title><h1>Mill</h1>", "Mill"),
        ("<title>Orrin Wiki - Mill</title><h1>Orrin Wiki</h1><h2>Mill</h2>", "Mill"),
        ('<title>Mill | Orrin</title><link rel="canonical" href="https://www.orrin.org/mill">', "Mill"),
        ("<title>Mill | Orrin Press</title><footer>© 2024 Orrin Press. All rights reserved</footer>", "Mill"),
    ],
)
def test_the_site_is_known_by_what_the_page_shows(markup, title):
    assert read(markup).title == title


@pytest.mark.parametrize(
    ("line", "authors", "created", "modified"),
    [
        ("<div>By Anne Roy and Bo Li · March 5, 2024</div>", ["Anne Roy", "Bo Li"], "2024-03-05", None),
        ("<div>5. März 2024</div><div>Anne Roy</div>", ["Anne Roy"], "2024-03-05", None),
        ('<time datetime="2024-03-05T09:00Z">Tuesday</time>', [], "2024-03-05T09:00+00:00", None),
        ("<div>Published 2023-01-02, updated 5 March 2024</div>", [], "2023-01-02", "2024-03-05"),
        ("<div>Photo by Anne Roy</div>", [], None, None),
        ("<div>Offer ends March 5, 2024</div>", [], None, None),
        (
            "<p>The pier, which was opened on March 5, 1924 by the provost of the town, is too narrow.</p>",
            [],
            None,
            None,
        ),
    ],
)
def test_bylines(line, authors, created, modified):
    record = read(f"<title>Pier</title><main><h1>Pier</h1>{line}{BODY}</main>")
    assert (record.authors, record.created, record.modified) == (authors, created, modified)


@pytest.mark.parametrize(
    ("head", "above", "below", "created"),
    [
        ("<meta name=dc.date content=2021-06-14>", "<p>Received: 2 May 2020<p>14 June 2021", "", "2021-06-14"),
        ("", "<time class=updated datetime=2019-08-02>2 Aug 2019</time><time>5 March 2017</time>", "", "2017-03-05"),
        ("<meta property=og:type content=article>", "", "<p>© Port News<p>12 October 2026", None),
    ],
)
def test_other_dates_are_not_that_of_publication(head, above, below, created):
    assert read(f"{head}<title>Pier</title><main><h1>Pier</h1>{above}{BODY * 2}</main>{below}").created == created


def test_a_date_in_the_footer_or_the_address():
    record = read(f"<h1>Pier</h1>{BODY * 12}<footer>Last updated on Mar 05, 2024.</footer>")
    assert (record.created, record.modified) == (None, "2024-03-05")
    assert read('<link rel="canonical" href="https://example.org/2024/03/05/pier/">').created == "2024-03-05"
    assert read('<link rel="canonical" href="https://example.org/2024/03/">').created is None


def test_a_page_takes_no_date_from_a_teaser_below_it():
    teaser = '<div class=card><h3><a href="/move">How to move a piano</a></h3><p>June 27, 2025</div>'
    assert read(f"<title>Removals</title><h1>Removals</h1>{BODY * 12}{teaser}").created is None


def test_a_labelled_date_may_stand_some_way_from_the_headline():
    topics = "".join(f"<div>Topic {number}</div>" for number in range(8))
    assert read(f"<title>Pier</title><p>Posted on 5 March 2024{topics}<h1>Pier</h1>{BODY}").created == "2024-03-05"


def test_a_shown_date_without_its_day_leaves_the_stated_one():
    record = read(f'<meta name=date content="2024-07-01"><title>Pier</title><h1>Pier</h1><p>2024-06-00</p>{BODY}')
    assert (record.status, record.created) == ("ok", "2024-07-01")


def test_a_listing_takes_no_date_or_author_from_its_items():
    item = (
        '<div><h2><a href="{0}">What the harbour master said on day {0}</a></h2><div>By Anne Roy, March {0}, 2024</div>'
    )
    record = read(
        "<title>News</title><main><h1>News</h1>" + "".join(item.format(n) + BODY + "</div>" for n in range(1, 7))
    )
    assert (record.authors, record.created) == ([], None)


@pytest.mark.parametrize(
    "markup",
    [
        '<figure><img src="a.jpg"><figcaption><a rel="license" href="https://example.org/by">CC</a></figcaption></figure>',
        '<img src="a.jpg"><p>Photo: Anne Roy, <a rel="license" href="https://example.org/by">CC</a></p>',
        '<div itemscope itemtype="https://schema.org/ImageObject"><meta itemprop="license" content="CC0"></div>',
        '<script type="application/ld+json">{"@type": "VideoObject", "license": "CC0"}</script>',
    ],
)
def test_a_pictures_licence_is_not_its_pages(markup):
    assert read(markup).license is None
    assert read(markup + '<footer><a rel="license" href="/terms">Terms</a></footer>').license == "/terms"


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        *((f"By {name}", [name]) for name in ("Min Jin Lee", "Max Read", "Thu Nguyen", "Emily Post")),
        ("By Anne Roy Thu, 7 March 2024", ["Anne Roy"]),
        *((line, []) for line in ("5 Min Read", "Read More", "Guest Post", "My Account")),
    ],
)
def test_names_that_are_also_common_words(line, authors):
    assert read(f'<p class="byline">{line}</p>').authors == authors


def test_json_ld_names_in_parts_and_roles_and_a_licence_by_its_id():
    people = [{"givenName": "Bo", "familyName": "Li"}, {"@type": "Role", "author": {"name": "Anne Roy"}}]
    article = {"@type": "Article", "author": people, "license": {"@id": "https://a.test/by"}}
    record = read(f'<script type="application/ld+json">{json.dumps(article)}</script>')
    assert (record.authors, record.license) == (["Bo Li", "Anne Roy"], "https://a.test/by")
