import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.html.dom.pictures import candidates
from mediacrawl_extractors.source import Source

SITE = "https://example.org/"


def links(markup):
    record = extract(Source("page", data=f"<!doctype html>{markup}".encode(), url=SITE, rendered=True))[0]
    assert record.status == "ok"
    return {link.url.removeprefix(SITE): link for link in record.links}


def roles(markup):
    return {url: link.role for url, link in links(markup).items()}


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="s" srcset="s 320w, big 1280w,m 640w">',
        '<img src="big" srcset="s 0.5x, m 9q">',
        '<picture><source srcset="s 1x, big 2x"><source srcset="m"><img src="s"></picture>',
        '<img src="blank.gif" width=1 height=1 data-lazy-src="big">',
        '<img src="blank.gif" data-src="s" data-srcset="s 1x, big 2x"><noscript><img src="s"></noscript>',
        '<img src="blur" alt="Gull"> <noscript><img src="big" alt="Gull"></noscript>',
        '<img src="big" data-lazy="true"><img src="pixel" width="1" height="1"><link rel="icon" href="i">',
        "<p style=\"color:red;BACKGROUND:#fff URL( 'big' )\">",
        "<p style=\"background:image-set(url(s) 1x, url('big') 2x)\">",
        '<img src="big"><noscript><img src="pixel" width="1" height="1"></noscript>',
        '<p data-bg="url(big)">',
        "<style>@font-face{src:url(f)} /* a{background:url(old)} */ p{background-image:url(b\\69 g)}</style>",
        '<meta property="og:image" content="big"><meta property="og:image:secure_url" content="same">',
        '<div><template shadowrootmode="open"><p><template shadowrootmode="open"><img src="big"></template></template>',
    ],
)
def test_one_picture_is_one_link(markup):
    assert roles(markup) == {"big": "image"}


@given(st.lists(st.tuples(st.from_regex(r"[a-z]([a-z,()]*[a-z])?", fullmatch=True), st.integers(1, 9999))))
def test_a_srcset_splits_into_what_it_was_made_of(offers):
    srcset = ",".join(f"{url} {width}w" for url, width in offers)
    assert [(url, width) for url, width, _ in candidates(srcset)] == offers


def test_an_unrelated_noscript_picture_replaces_nothing():
    assert roles('<img src="a"><noscript><img src="b"></noscript>') == {"a": "image", "b": "image"}


def test_a_video_has_its_caption_and_best_track():
    found = links("""<figure><video title="Tides"><source src="v.mp4"><track kind="chapters" src="c.vtt">
        <track src="fr.vtt"><track kind="captions" src="en.vtt"></video>
        <figcaption>At noon, by <a href="bo">Bo</a></figcaption></figure>""")
    video = found["v.mp4"]
    assert (video.text, video.caption, video.track) == ("Tides", "At noon, by Bo", SITE + "en.vtt")
    assert found["bo"].caption is None


def test_players_are_frames_and_logos_are_left_out():
    video = {"@type": "VideoObject", "contentUrl": "v.mp4", "thumbnailUrl": ["t.jpg"], "url": "watch"}
    graph = [{"video": video, "publisher": {"logo": {"@type": "ImageObject", "url": "logo"}}}, {"embedUrl": "e"}]
    assert roles(f"""<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>
        <meta property="og:video" content="p"><meta property="og:video:type" content="text/html">
        <meta property="og:video" content="og.mp4"><meta name="twitter:player" content="tw">""") == {
        "v.mp4": "video", "t.jpg": "image", "e": "frame", "p": "frame", "og.mp4": "video", "tw": "frame",
    }  # fmt: skip


def test_typed_links_relations_and_parameters():
    assert roles("""<link rel="next" href="2"><a href="r" type="application/pdf">R</a><a href="h" type="text/html">H</a>
        <object><param name="Movie" value="m.swf"><param name="flashvars" value="file=a.mp3&x=1"></object>""") == {
        "2": "link", "r": "download", "h": "link", "m.swf": "embed", "a.mp3": "audio",
    }  # fmt: skip


@pytest.mark.parametrize("content", ["0;url=to", "0, URL = 'to'", "5 to", "url=to", "0;URL='to", ".5;to"])
def test_refresh_in_its_sloppy_forms(content):
    assert roles(f'<meta http-equiv="REFRESH" content="{content}">') == {"to": "refresh"}


def test_the_best_text_is_kept():
    found = links('<a href="p"><img alt="A photograph of the pier"></a><a href="/p">More</a><a href="p">The pier</a>')
    assert found["p"].text == "The pier"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<img src="s.jpg" data-zoom-image="z.jpg" data-medium-file="m.jpg">', {"z.jpg": "image"}),
        ('<img src="s.jpg" data-orig-file="o.jpg" data-large-file="l.jpg">', {"o.jpg": "image"}),
        ('<img src="s.jpg" data-full="/media/7">', {"media/7": "image"}),
        ('<li data-anything="Scan%201.TIF" data-title="IMG_2.jpg">', {"Scan%201.TIF": "image"}),
        ('<div data-bgset="a.jpg 400w, b.jpg 900w">', {"b.jpg": "image"}),
        ("""<video data-setup='{"sources": [{"src": "v.m3u8"}]}'></video>""", {"v.m3u8": "video"}),
        ("<my-gallery :slides=\"['/1.jpg']\"></my-gallery><my-player src=a.mp3>", {"1.jpg": "image", "a.mp3": "audio"}),
        ('<li data-track="a.mp3" data-tracking="b.gif">', {"a.mp3": "audio"}),
        ('<table><tr data-href="/row/4"><td>4</table>', {"row/4": "link"}),
        ('<button hx-get="/list?page=2">More</button>', {"list?page=2": "link"}),
        ("<a href=\"javascript:popUp(%27show.php?id=4%27, 'w')\">4</a>", {"show.php?id=4": "link"}),
        ("<a href='#' onclick=\"play('a.mp3'); return false\">Play</a>", {"a.mp3": "audio"}),
        ("<p onclick=\"location = 'next.php'\">", {"next.php": "link"}),
        ('<select><option value="">Year<option value="/2019/">2019<option value="1.5">x</select>', {"2019/": "link"}),
        ("<select onchange=\"location='/y/' + this.value + '.html'\"><option value=7></select>", {"y/7.html": "link"}),
        (
            '<form action="/a.php?old"><input type=hidden name=in value=fr><p><select name=id><option value="">All'
            "<option value=7>Fog<option>Low tide</select><button>Go</button></form>",
            {"a.php?in=fr&id=7": "link", "a.php?in=fr&id=Low+tide": "link"},
        ),
        ('<iframe src="viewer.html?file=%2Fa.pdf"></iframe>', {"a.pdf": "download"}),
        ('<template><img src="t.png"><img src="{{url}}.png"></template>', {"t.png": "image"}),
        ("<script>s = ['/a-90x60.jpg', '/a-900x600.jpg', '/a-300x200.jpg']</script>", {"a-900x600.jpg": "image"}),
        ('<script type="text/template"><a href="/more"></script>', {"more": "link"}),
        ("<script>jwplayer('p').setup({file: '/v.mp4', image: '/p/1'})</script>", {"v.mp4": "video", "p/1": "image"}),
    ],
)
def test_what_only_a_script_would_follow_is_a_guess(markup, expected):
    assert {url: link.role for url, link in links(markup).items() if link.guessed} == expected


@pytest.mark.parametrize(
    "markup",
    [
        "<button onclick=\"fetch('/cart', {method: 'POST'})\">",
        "<button onclick=\"if (confirm('Sure?')) location = '/item/3/drop'\">",
        '<button data-url="/posts/3/vote"></button><div data-url="/posts/3" data-method="delete">',
        "<script>$.ajax({url: '/vote?id=3'}); new Image().src = '//ads.example/p.gif?a=1&b=2'</script>",
        "<script>var ads = {url: 'https://ads.example/frame.html', wait: '/img/spinner.gif'}</script>",
        '<a href="#" data-href="/posts/3/like">Like</a>',
        "<form action=/a method=post><select name=id><option>7</select></form>",
        "<form action=/a><select name=id><option>7</select><input name=q></form>",
        "<form action=/a><select name=id><option>7</select><input type=submit value=Save></form>",
        "<form action=/a><select name=orderby><option>price</select></form>",
        '<select name="size"><option value="S/M">S/M<option value="2.5">2.5</select>',
    ],
)
def test_what_acts_or_advertises_is_not_guessed(markup):
    assert roles(markup) == {}


def test_a_guess_adds_nothing_to_what_the_page_names_outright():
    found = extract(Source("p", data=b"<!doctype html><script>a = '/a.pdf'</script><a href=a.pdf>A</a>", url=SITE))[0]
    assert [(link.role, link.guessed) for link in found.links] == [("link", False)]


def test_a_playlist_names_its_items_and_a_player_its_captions():
    found = links("""<script>play([{title: 'Fog', mp3: 'a.mp3'}, {url: "b.mp3", name: "Rain", x: {name: 'y'}}])</script>
        <script>setup({sources: [{src: 'v.mp4'}, {src: 'v.webm'}], tracks: [{src: 'en.vtt'}]})</script>""")
    assert [(found[name].text, found[name].track) for name in ("a.mp3", "b.mp3", "v.webm")] == [
        ("Fog", None), ("Rain", None), (None, SITE + "en.vtt"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ('<iframe data-src="//www.youtube-nocookie.com/embed/abc"></iframe>', "player"),
        ('<iframe src="https://tv.example/watch/4" allow="autoplay; fullscreen"></iframe>', "player"),
        ('<lite-youtube videoid="ogfYd705cRs"></lite-youtube>', "player"),
        ('<div data-plyr-provider="vimeo" data-plyr-embed-id="76979871"></div>', "player"),
        ('<video><source src="https://youtu.be/abc" type="video/youtube"></video>', "player"),
        ('<meta property="og:video" content="https://tv.example/embed/4">', "player"),
        ('<iframe src="https://www.google.com/maps/embed?pb=1" allowfullscreen></iframe>', "frame"),
        ('<iframe src="/embed/4" allow="autoplay"></iframe>', "frame"),
        ('<a href="https://www.youtube.com/watch?v=abc">Watch</a>', "link"),
    ],
)
def test_another_sites_player_is_told_from_a_frame_and_a_link(markup, role):
    assert list(roles(markup).values()) == [role]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h3>Night baker</h3><span>Leith</span><time>May</time>", "Night baker Leith May"),
        ("<p>One</p>two<br>three", "One two three"),
        ("H<sub>2</sub>O <b>bo</b><i>ld</i> <span>A</span><span>BC</span>", "H2O bold ABC"),
        ("<script type=text/template><img src=x></script>Home", "Home"),
        ('<img alt="The pier"></a><a href="p">The pier</a><a href="p">More', "The pier"),
        ("<svg><style>a{fill:red}</style></svg>Home", "Home"),
    ],
)
def test_the_parts_of_a_link_are_parted_and_its_words_are_not(markup, text):
    assert links(f'<a href="p">{markup}</a>')["p"].text == text


def test_an_amp_picture_gives_only_its_largest_size():
    markup = b'<!doctype html><amp-img src="/small.jpg" srcset="/small.jpg 300w, /large.jpg 900w"></amp-img>'
    [record] = extract(Source("page", markup, url="https://example.org/"))
    assert [link.url for link in record.links] == ["https://example.org/large.jpg"]
