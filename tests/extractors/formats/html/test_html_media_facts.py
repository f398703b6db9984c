import json

import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.model.links import Facts
from mediacrawl_extractors.source import Source
from tests.extractors.formats.html.test_html_links import SITE, links

BY = "https://creativecommons.org/licenses/by/4.0/"
THUMBNAIL = '<a href="big.jpg"><img src="small.jpg" alt="A gull"></a>'


def json_ld(*things):
    return f'<script type="application/ld+json">{json.dumps({"@graph": things})}</script>'


@pytest.mark.parametrize(
    "markup",
    [
        f"<figure><div>{THUMBNAIL}</div><figcaption><span>At</span><span>noon</span></figcaption></figure>",
        f'<div class="wp-caption">{THUMBNAIL}<p class="wp-caption-text">At noon</p></div>',
        f'<div>{THUMBNAIL}<div class="thumbcaption"><a href="big.jpg" title="Enlarge"></a>At noon</div></div>',
        f'<li><div><div class="thumb">{THUMBNAIL}</div><div class="gallerytext"><p>At noon</p></div></div>',
        f'<dl><dt>{THUMBNAIL}</dt><dd class="gallery-caption">At noon</dd></dl>',
        f'<div class="imageblock"><div class="content">{THUMBNAIL}</div><div class="title">At noon</div></div>',
        f"<table><caption>At noon</caption><tr><td>{THUMBNAIL}</table>",
        f'<img src="x.jpg"><p class="caption">At dawn</p>{THUMBNAIL}<p class="caption">At noon</p><img src="y.jpg">',
        f'<div class="has-caption"><div>{THUMBNAIL}</div><div><p class="Photo_imageCaption__x">At noon</p></div></div>',
        THUMBNAIL.replace("<a ", '<a data-caption="&lt;b&gt;At&lt;/b&gt; noon" '),
        THUMBNAIL.replace("<a ", '<a data-glightbox="title: At noon; type: image" '),
        THUMBNAIL.replace("<a ", '<a title="At noon" ') + '<a href="big.jpg">Download the full picture</a>',
        '<figure><img src="small.jpg" alt="A gull" data-zoom-src="big.jpg"><figcaption>At noon</figcaption></figure>',
        '<div data-src="big.jpg" data-sub-html="<h4>At noon</h4>"><img src="small.jpg" alt="A gull"></div>',
    ],
)
def test_an_original_takes_the_caption_and_alt_text_of_its_thumbnail(markup):
    original = links(markup)["big.jpg"]
    assert (original.caption, original.text, original.thumbnail) == ("At noon", "A gull", SITE + "small.jpg")


@pytest.mark.parametrize(
    "markup",
    [
        f'{THUMBNAIL}<p>Prose.</p><p>More.</p><p>Yet more.</p><div class="caption">Of a table</div>',
        f'{THUMBNAIL}<div class="code-block-caption">setup.py</div>',
        f'<div>{THUMBNAIL}<img src="x.jpg"></div><p class="caption">Which of them?</p>',
        f'<li><div>{THUMBNAIL}</div><div class="gallerytext">Big.jpg 1,600 x 1,000; 2 MB</div>',
        THUMBNAIL.replace("<a ", '<a title="Click to enlarge" data-sub-html="#caption-1" '),
    ],
)
def test_other_words_are_no_caption(markup):
    assert links(markup)["big.jpg"].caption is None


@pytest.mark.parametrize(
    ("caption", "authors", "licence"),
    [
        (
            'By <a rel="author" href="/bo">Bo Li</a>, <a rel="license" href="/terms">terms</a>',
            ["Bo Li"],
            SITE + "terms",
        ),
        (f'The pier. <span class="credit">Photo: Bo Li</span> <a href="{BY}">Some rights</a>', ["Bo Li"], BY),
        ("The pier. Photo by J. R. de Vries / Flickr (CC BY-SA 2.0)", ["J. R. de Vries"], "CC BY-SA 2.0"),
        ("The pier, © 2019 Bo Li, public domain", ["Bo Li"], "public domain"),
        ("Photo: the pier at low tide. Works enter the public domain late", [], None),
    ],
)
def test_a_caption_gives_its_credit_and_licence(caption, authors, licence):
    found = links(f"<figure>{THUMBNAIL}<figcaption>{caption}</figcaption></figure>")
    for name in ("big.jpg", "small.jpg"):
        assert (found[name].facts or Facts()) == Facts(authors=authors, license=licence)


@pytest.mark.parametrize(
    "markup",
    [
        json_ld(
            {"@type": "VideoObject", "contentUrl": "v.mp4", "name": "Tides", "creator": {"@id": "#bo"}, "license": BY},
            {"@type": "Person", "@id": "#bo", "name": "Bo"},
        ),
        json_ld({"@type": "VideoObject", "name": "Tides", "author": "Bo", "license": {"name": "BY", "url": BY}}),
        json_ld({"@type": "Episode", "name": "Tides", "author": "Bo", "license": BY, "video": {"contentUrl": "v.mp4"}}),
        f"""<div itemscope itemtype="https://schema.org/VideoObject"><link itemprop="contentUrl" href="v.mp4">
        <p itemprop="creator" itemscope><b itemprop="name">Bo</b></p><h2 itemprop="name">Tides</h2>
        <a itemprop="license" href="{BY}">BY</a></div>""",
        f"""<p about="v.mp4"><i property="dct:title">Tides</i> by <a property="cc:attributionName" href="/bo">Bo</a>
        <a rel="license" href="{BY}">BY</a></p>""",
    ],
)
def test_what_is_said_of_a_video_holds_for_each_of_its_formats(markup):
    found = links(f'<video poster="p.jpg"><source src="v.mp4"><source src="v.webm"></video>{markup}')
    assert found["v.mp4"].facts == found["v.webm"].facts == Facts("Tides", authors=["Bo"], license=BY)
    assert found["p.jpg"].facts is None


def test_what_is_said_of_a_picture_holds_for_each_of_its_sizes():
    said = json_ld({"@type": "ImageObject", "url": "s.jpg", "license": BY})
    found = links(f'<a href="big.jpg"><img src="s.jpg" srcset="m.jpg 2x"></a><img src="other.jpg">{said}')
    assert {url for url, link in found.items() if link.facts} == {"big.jpg", "m.jpg", "s.jpg"}


def test_an_article_does_not_speak_for_its_illustrations():
    image = {"@type": "ImageObject", "url": "a.jpg"}
    found = links(f"""{json_ld({"@type": "Article", "name": "News", "author": "Al", "license": BY, "image": image})}
        <meta property="og:type" content="article"><meta property="og:title" content="News">
        <meta property="og:image" content="b.jpg"><meta property="og:video" content="c.mp4">""")
    assert [link.facts for link in found.values()] == [None] * 3


def test_meta_tags_describe_the_file_that_a_page_is_about():
    found = links("""<meta property="og:title" content="Tides"><meta property="og:video" content="v.mp4">
        <meta property="og:image" content="p.jpg"><meta property="og:image:alt" content="A wave">
        <meta name="citation_title" content="On tides"><meta name="citation_author" content="Li, Bo">
        <meta name="citation_pdf_url" content="t.pdf"><meta name="citation_date" content="2019/05/01">""")
    assert [link.facts for link in found.values()] == [
        Facts("Tides"), Facts(description="A wave"), Facts("On tides", authors=["Li, Bo"], created="2019-05-01"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("markup", "is_decoration"),
    [
        ('<img src="site-logo@2x.png">', True),
        ('<a href="/"><img src="a.jpg"></a>', True),
        ('<div class="site-logo"><img src="a.png"></div>', True),
        ('<img src="img/blank.gif">', True),
        ('<img src="/cgi-bin/counter.cgi?page=4">', True),
        ('<img src="a.svg" width="16">', True),
        ('<footer><img src="a.png"></footer>', True),
        ("<style>li{background:url(/icons/a.png)}</style>", True),
        ('<img src="icon-of-saint-nicholas.jpg">', False),
        ('<img src="kitchen-counter.png" alt="A counter">', False),
        ('<body class="wp-custom-logo"><img src="a.png">', False),
        ('<figure><img src="logo.png"><figcaption>The logo of 1962</figcaption></figure>', False),
    ],
)
def test_a_sites_furniture_is_marked(markup, is_decoration):
    assert [link.decoration for link in links(markup).values() if link.role == "image"] == [is_decoration]


def feed_facts(xml):
    return {link.url.removeprefix(SITE): link.facts for link in extract(Source("f", xml.encode(), url=SITE))[0].links}


def test_an_item_describes_its_episode_and_media_rss_its_picture():
    found = feed_facts(f"""<rss xmlns:media="http://search.yahoo.com/mrss/"><channel><title>Show</title>
        <copyright>Ours</copyright><author>a@example.org (Al)</author><item><title>Fog</title><link>fog</link>
        <pubDate>1 May 2019</pubDate><description>&lt;p>One&lt;/p>&lt;p>T&lt;b>w&lt;/b>o&lt;/p></description>
        <enclosure url="1.mp3"/><media:content url="1.jpg"><media:title>Horn</media:title>
        <media:credit>Bo</media:credit><media:license href="{BY}"/></media:content></item></channel></rss>""")
    assert found == {
        "fog": None,
        "1.mp3": Facts("Fog", "One\n\nTwo", ["Al"], created="2019-05-01", license="Ours"),
        "1.jpg": Facts("Horn", authors=["Bo"], created="2019-05-01", license=BY),
    }


def test_a_sitemap_describes_its_media():
    found = feed_facts(f"""<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i"><url><loc>p</loc>
        <image:image><image:loc>a.jpg</image:loc><image:license>{BY}</image:license></image:image></url></urlset>""")
    assert found == {"p": None, "a.jpg": Facts(license=BY)}
