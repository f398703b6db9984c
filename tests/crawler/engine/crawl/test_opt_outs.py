"""The signals by which publishers reserve their work from AI training, from the server to the record."""

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import mediacrawl
from mediacrawl.urls.opt_outs import SiteSignals, preferences_in, reservations_in, signals_in
from tests.crawler.sites import TDM_RULES, Answer, moved, page, text
from tests.extractors.archives import zipped

NO_TRAINING, RESERVED = "content-signal:ai-train=no", "tdm-reservation"
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:p="http://ns.useplus.org/ldf/xmp/1.0/" p:DataMining="http://ns.useplus.org/ldf/vocab/DMI-{}"/>
</rdf:RDF></x:xmpmeta>"""


def picture(term="UNSPECIFIED", **headers):
    Image.new("RGB", (40, 40)).save(content := io.BytesIO(), "JPEG", xmp=XMP.format(term).encode())
    return Answer(content.getvalue(), headers={name.replace("_", "-"): value for name, value in headers.items()})


def opt_outs(site, **settings):
    return {path: record.opt_out for path, record in site.crawl(**settings).items() if record.opt_out}


@pytest.mark.parametrize(
    ("name", "value", "signals"),
    [
        ("X-Robots-Tag", "NoAI, noimageai", ["noai", "noimageai"]),
        ("X-Robots-Tag", "otherbot: noai", []),
        ("TDM-Reservation", " 1", [RESERVED]),
        ("TDM-Reservation", "2", []),
        ("Content-Signal", "search=no, AI-Train = No", [NO_TRAINING]),
        ("Content-Signal", "ai-train=yes, ai-input=no", []),
        ("Content-Usage", "train-ai=y, train-genai=n", ["content-usage:train-genai=n"]),
        ("Content-Usage", "bots=n", ["content-usage:bots=n"]),
        ("Content-Usage", "bots=n, train-ai=y", []),
    ],
)
def test_headers(name, value, signals):
    assert signals_in([(name, value)]) == signals


def test_the_longest_rule_of_our_group_counts():
    rules = "User-agent: a\nUser-agent: *\ncontent-usage : train-ai=n # all\nContent-Usage: /ok/ train-ai=y\n"
    rules += "Content-Signal: /ok/*.jpg$ ai-train=no\n\nUser-agent: b\nContent-Signal: ai-train=no\n"
    site = SiteSignals(preferences_in(rules))
    found = [site.of(f"https://a.test{path}") for path in ("/a", "/ok/a", "/ok/a.jpg")]
    assert found == [{"content-usage:train-ai=n"}, set(), {NO_TRAINING}]
    assert not preferences_in(rules + "User-agent: MediaCrawl/1\nAllow: /")


@given(st.text("ab/*", max_size=6), st.sampled_from(["", "$"]), st.text("ab/", max_size=6))
def test_patterns_match_as_a_regular_expression_would(pattern, end, path):
    site = SiteSignals(reservations=[(f"/{pattern}{end}", True)])
    assert bool(site.of(f"https://a.test/{path}")) == bool(re.match(pattern.replace("*", ".*") + end, path))


def test_a_page_in_place_of_the_sites_file_is_no_answer():
    assert [reservations_in(it) for it in ("<html>", "", '[1, {"location": 2}]')] == [None, [], []]


def test_each_signal_reaches_its_files(serve):
    cdn = serve({"/far.jpg": picture()}, host="127.0.0.2")
    routes = {
        "/iptc.jpg": picture("PROHIBITED-AIMLTRAINING"),
        "/allowed.jpg": picture("ALLOWED"),
        "/press/a.jpg": picture(),
        "/press/free/a.jpg": picture(),
        "/press/lifted.jpg": picture(TDM_Reservation="0"),
        "/press/lifted": page("Lifted", body='<meta name="tdm-reservation" content="0">'),
        "/box.zip": Answer(zipped({"a.txt": b"Words"}), headers={"X-Robots-Tag": "noai"}),
        "/shy": page("Shy", "/notes.txt", body='<meta name="robots" content="noimageai"><img src="/old.jpg">'),
        "/news": page("News", body=f'<img src="{cdn.url}/far.jpg"><img src="/allowed.jpg">'),
    }
    rules = '[{"location": "/press/free", "tdm-reservation": 0}, {"location": "/press/", "tdm-reservation": 1}]'
    site = serve({"/": page("Home", "/shown.jpg", *routes), **routes, "/notes.txt": text("Notes")})
    site.routes |= {"/old.jpg": moved("/shown.jpg"), "/shown.jpg": picture()}
    site.routes |= {TDM_RULES: moved("/tdm.json"), "/tdm.json": text(rules)}
    site.routes["/robots.txt"] = text("User-agent: *\nContent-Signal: /news ai-train=no")
    assert opt_outs(site, allow_private=True) == {
        "/iptc.jpg": ["data-mining:prohibited-aimltraining"],
        "/press/a.jpg": [RESERVED],
        "/box.zip": ["noai"],
        "/shy": ["noimageai"],
        "/shown.jpg": ["noimageai"],
        "/news": [NO_TRAINING],
        f"{cdn.url}/far.jpg": [NO_TRAINING],
    }
    assert [record.opt_out for record in mediacrawl.read(site.output) if record.parent] == [["noai"]]
    assert site.paths[:2] == ["/robots.txt", TDM_RULES] and len(site.asked(TDM_RULES)) == 1


def test_signals_come_and_go_while_the_bytes_stay(serve):
    home = page("Home", body='<img src="/a.jpg">')
    site = serve({"/": home, "/a.jpg": picture()})
    plain, again = dict(site.routes), {"kinds": ["image"], "refresh": True}
    assert opt_outs(site, **again) == {}
    site.routes["/"] = Answer(home.body, headers={"X-Robots-Tag": "noai"})
    site.routes["/a.jpg"] = picture(Content_Usage="train-ai=n")
    site.routes["/robots.txt"] = text("User-agent: *\nContent-Signal: ai-train=no")
    site.routes[TDM_RULES] = text('[{"location": "/", "tdm-reservation": 1}]')
    everything = {"/a.jpg": [NO_TRAINING, "content-usage:train-ai=n", "noai", RESERVED]}
    assert opt_outs(site, **again) == everything
    assert site.changes() == {"/a.jpg": "changed"}
    site.routes[TDM_RULES] = Answer(status=503)
    assert opt_outs(site, **again) == everything
    site.routes = plain
    assert opt_outs(site, **again) == {}


def test_a_picture_stays_reserved_while_any_page_that_shows_it_says_so(serve):
    shown, shy = '<img src="/a.jpg">', '<meta name="robots" content="noai">'
    site = serve({"/": page("Home", "/b", body=shown + shy), "/b": page("B", body=shown + shy), "/a.jpg": picture()})
    site.crawl()
    site.routes["/"] = page("Home", "/b", body=shown)
    assert opt_outs(site, refresh=True) == {"/b": ["noai"], "/a.jpg": ["noai"]}
