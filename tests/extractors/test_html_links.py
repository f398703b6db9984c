import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.html.pictures import candidates
from mediacrawl_extractors.source import Source

SITE = "https://example.org/"


def links(markup):
    record = extract(Source("page", data=f"<!doctype html>{markup}".encode(), url=SITE))[0]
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
