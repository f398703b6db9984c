"""Cookies are sent back as Chromium sends them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl.loaders.jar import Jar
from mediacrawl.nodes.cookies import CookieJournal
from tests.crawler import commands
from tests.crawler.loaders.test_faults import with_client
from tests.crawler.loaders.test_wire import chromium_tab, raw, raw_server
from tests.crawler.sites import text

LINES = [
    r'quoted="user=ann\073 role=member"', 'half="a;b"', 'json={"a": [1, 2]}', "spaced = a b , c ", "empty=", "nameless",
    "cart[1]=x", "version=2", "path=3", "$odd name=4", "drink=café", "twice=wide; Path=/", "twice=narrow; Path=/shop/a",
    "near=1; Path=/shop/a/", "prefix=1; Path=/sho", "relative=1; Path=shop", "foreign=1; Domain=example.test",
    "own=1; Domain=127.0.0.1", "first=old", "first=new; Priority=High; Unknown", "big=" + "x" * 5000,
    "later=1; Expires=Fri, 01-Jan-2100 00:00:00 GMT", "undated=1; Expires=soon", "aged=1; Max-Age=0",
    "young=1; Max-Age=99; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
    *(f"gone{n}=1{end}" for n, date in enumerate(
        ["Thu, 01 Jan 1970 00:00:00 GMT", "Thursday, 01-Jan-98 00:00:01 GMT", "Mon, 01 Jan 1900 00:00:00 GMT",
         "Sun Nov  6 08:49:37 1994", "Thu, 01 Jan 1970 00:00:01 +0000"]
    ) for end in ("", f"; expires={date}")),
]  # fmt: skip
PATHS = ["/shop/set", "/", "/shop", "/shop/a", "/shop/a/b", "/shopping"]


def test_cookies_come_back_as_from_chromium(browser):
    def answer(path, lines):
        sent = b"".join(line[8:] for line in lines if line.startswith(b"Cookie: "))
        setting = [b"Set-Cookie: " + line.encode() for line in LINES if path == "/shop/set"]
        return raw(b"Content-Type: text/plain; charset=utf-8", *setting, body=b"[" + sent + b"]")

    async def visit(client):
        found = []
        for path in PATHS:
            async with client.request(url + path) as response:
                found.append(await response.text())
        return found

    with raw_server(answer) as url:
        with chromium_tab() as tab:
            expected = [tab.goto(url + path).text() for path in PATHS]
        ours = with_client(visit, url)
    assert [sorted(each[1:-1].split("; ")) for each in ours] == [sorted(each[1:-1].split("; ")) for each in expected]
    assert ours[3].startswith(r'[twice=narrow; quoted="user=ann\073 role=member"; ')


def test_a_cookie_stays_within_its_domain():
    jar = Jar()
    for line in ("own=1", "wide=1; Domain=.A.test", "all=1; Domain=test", "other=1; Domain=b.test", "s=1; Secure"):
        jar.receive("https://www.a.test:8443/", line)
    sent = [jar.header_for(url + "/") for url in ("http://www.a.test", "http://x.www.a.test", "http://ba.test")]
    assert sent == ["own=1; wide=1", "wide=1", ""]
    assert jar.header_for("https://a.test/", 'wide=0; mine="a b"') == 'mine="a b"; wide=1'


PIECES = ["a", "=", ";", "Expires=", "Max-Age=", "Domain=", "Path=/", "-", "9" * 50, "1 Jan ", " ", "\r", "\udce9", "²"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_whatever_is_kept_can_be_sent(line):
    (jar := Jar()).receive("http://a.test/", line)
    assert b"\r" not in jar.header_for("http://a.test/").encode()


def test_an_odd_cookie_prints_nothing(serve):
    site = serve({"/": text("Some words", Set_Cookie="a\\b é=1")})
    assert "cookie" not in commands.run("crawl", site.url, "--delay", 0).stderr


@pytest.mark.parametrize("suffix", ["co.uk", "github.io", "s3.amazonaws.com", "xn--55qx5d.cn", "any.ck", "co.uk."])
def test_no_cookie_is_for_a_whole_public_suffix(suffix):
    (jar := Jar()).start_journal()
    for line in (f"all=1; Domain={suffix}", f"site=1; Domain=a.{suffix}"):
        jar.receive(f"http://www.a.{suffix}/", line)
    jar.receive(f"http://{suffix}/", f"top=1; Domain={suffix}")
    assert [jar.header_for(f"http://{name}{suffix}/") for name in ("a.", "b.", "")] == ["site=1", "", "top=1"]
    (journal := CookieJournal()).note(jar.take_changes())
    assert [len(journal.for_host(f"{name}.{suffix}")) for name in ("x.a", "b")] == [1, 0]
