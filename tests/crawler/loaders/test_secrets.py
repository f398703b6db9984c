"""What a site repeats of the user's secrets is not kept, and the site still gets what it asked for."""

import gzip
import json
import logging
from html import escape
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl import Hooks
from mediacrawl.loaders.secrets import Secrets, secrets_in_header
from tests.crawler.loaders.test_signed_downloads import all_that_is_kept
from tests.crawler.sites import Answer, moved, page, shell, text, words
from tests.extractors.archives import zipped

KEY = "hu5h+hu5h/hu5h="
ESCAPED = quote(KEY, safe="")
HEADER = [f"Authorization: Bearer {KEY}"]


@pytest.mark.embedded_only
def test_no_echo_of_a_header_is_kept(serve, caplog):
    class Quoting(Hooks):
        def accept_response(self, response):
            if response.url.endswith("/hook"):
                raise ValueError(response.headers["X-Echo"])
            return True

    caplog.set_level(logging.DEBUG)
    targets = [f"/in?k={ESCAPED}", f"/{ESCAPED}/in", f"/in?next=%2F%3Fk%3D{quote(ESCAPED)}", f"/link?k={KEY}"]
    routes = {target: page(f"Inside {number}") for number, target in enumerate(targets)} | {
        "/query": moved(targets[0]),
        "/path": moved(targets[1], 301),
        "/refresh": Answer(headers={"Refresh": f"0; url={targets[2]}"}),
        "/echo": page(f"Key {KEY}", targets[3], body=f"<p>Your key is {KEY}. Keep it.</p>", words_of="echo"),
        "/bad": moved(f"ftp://{ESCAPED}"),
        "/hook": text("Words", X_Echo=KEY),
        "/named": text("More words", ETag=f'"{KEY}"', Content_Disposition=f"inline; filename={ESCAPED}.txt"),
    }
    site = serve(routes | {"/": page("Home", *(path for path in routes if path not in targets))})
    records = site.crawl(header=HEADER, warc=True, keep_files=True, hooks=Quoting(), render="never")
    assert {f"Inside {number}" for number in range(4)} <= {record.title for record in records.values()}
    assert b"hu5h" not in caplog.text.encode() + all_that_is_kept(site.output)


def test_a_later_run_still_reaches_an_address_with_the_secret(serve):
    other = serve({f"/a.txt?k={ESCAPED}": text("Far away")}, host="127.0.0.2")
    site = serve({"/": page("Home", f"/in?k={ESCAPED}", f"{other.url}/a.txt?k={ESCAPED}")})
    site.routes[f"/in?k={ESCAPED}"] = page("Inside")
    first = site.crawl(header=HEADER, allow_private=True, render="never")
    assert [record.status for record in first.values()] == ["ok"] * 3
    assert set(site.crawl(header=HEADER, allow_private=True, render="never", refresh=True)) == set(first)
    assert len(other.asked(f"/a.txt?k={ESCAPED}")) == len(site.asked(f"/in?k={ESCAPED}")) == 2
    assert site.changes() == {}


def test_a_secret_within_a_packed_file_is_masked_in_its_record(serve):
    site = serve({"/": Answer(gzip.compress(zipped({"a.txt": f"Your key is {KEY}."})), type="application/gzip")})
    site.crawl(header=HEADER)
    assert f"Your key is {'*' * len(KEY)}.".encode() in (kept := all_that_is_kept(site.output))
    assert b"hu5h" not in kept


@pytest.mark.embedded_only
def test_a_secret_that_a_script_shows_is_not_kept(serve, browser):
    script = f"fetch('/key').then(got => got.text()).then(key => app.innerText = key + ' {words(1)}')"
    site = serve({"/": shell(script), "/key": text(KEY)})
    assert site.crawl(header=HEADER, warc=True, keep_files=True)["/"].text.startswith("redacted-")
    assert b"hu5h" not in all_that_is_kept(site.output)


def test_a_placeholder_serves_only_its_own_host():
    secrets = Secrets([KEY])
    target = secrets.conceal(f"/in?k={ESCAPED}", "a.test")
    assert secrets.conceal(f'<a href="//a.test/in?k={ESCAPED}">', "b.test") == f'<a href="//a.test{target}">'
    assert secrets.reveal(target, "a.test") == f"/in?k={ESCAPED}"
    assert secrets.reveal(target, "b.test") == target


@pytest.mark.parametrize(
    ("line", "secrets"),
    [
        ("Accept-Language: en-GB,en;q=0.9", []),
        ("Referer: https://a.test/start?from=12345678", []),
        ("X-Requested-With: XMLHttpRequest", []),
        ("X-Environment: production", []),
        ("X-Day: 2026-11-28", []),
        ("X-Api-Key: opensesame", ["opensesame"]),
        ("X-Gate: a81bc77e02", ["a81bc77e02"]),
        ('Cookie: theme=midnight; id="a81bc77e02"; session=letmein', ["a81bc77e02", "letmein"]),
    ],
)
def test_which_headers_hold_secrets(line, secrets):
    assert sorted(set(secrets_in_header(*line.split(": ", 1)))) == secrets


def test_a_short_secret_counts_only_as_a_whole_value():
    assert [Secrets(["abc12"]).are_in(each) for each in ("/?k=abc12&", "/abc12", "/?k=abc123")] == [True, False, False]


@settings(max_examples=40)
@given(st.text("ab1+/= &%é", min_size=4, max_size=9).map("s3cr{}".format))
def test_every_spelling_is_found(value):
    for spell in (str, quote, quote_plus, escape, json.dumps, lambda each: quote(quote(each, safe="")).lower()):
        assert "s3cr" not in Secrets([value]).scrub({"a": [f"/x?k={spell(value)}"]})["a"][0]


@pytest.mark.embedded_only
def test_a_repeated_cookie_does_not_reach_the_warc(serve):
    inside = text("Inside", Link="</next?s=c00k1e%2Bvalu3>; rel=next", X_Session="c00k1e+valu3", X_Plain="stays")
    site = serve({"/": moved("/in?s=c00k1e%2Bvalu3", Set_Cookie="s=c00k1e+valu3"), "/in?s=c00k1e%2Bvalu3": inside})
    assert [record.text for record in site.crawl(warc=True).values()] == ["Inside"]
    assert b"X-Plain: stays" in (kept := all_that_is_kept(site.output / "warc"))
    assert b"c00k1e" not in kept
