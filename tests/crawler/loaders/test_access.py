import logging
import os
import select
import socket
import threading
from base64 import b64encode
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

import mediacrawl
from mediacrawl import Settings
from mediacrawl.errors import UsageError
from mediacrawl.loaders import check_access
from mediacrawl.urls.seeds import parse_seed, parse_seeds
from tests.crawler.loaders.test_faults import fetch, with_client
from tests.crawler.sites import Answer, moved, page

SECRET = "hunter2hunter2"
LOGIN = "Basic " + b64encode(f"me:{SECRET}".encode()).decode()
HELLO = {"*": Answer(b"hello")}


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Tunnel(BaseRequestHandler):
    def handle(self):
        head = self.request.recv(65536).decode()
        if LOGIN not in head:
            self.request.sendall(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", int(head.split()[1].rpartition(":")[2]))) as far:
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.request, self.request: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def with_login(url):
    return url.replace("://", f"://me:{SECRET}@")


def test_tls_is_verified(secure):
    site, ca_file = secure
    assert fetch(site.url + "/").code == "tls"
    assert fetch(site.url + "/", ca_file=ca_file) == b"hello"
    assert fetch(site.url.replace("127.0.0.1", "localhost") + "/", ca_file=ca_file).code == "tls"


def test_tls_passes_through_a_proxy_that_alone_sees_its_password(secure):
    site, ca_file = secure
    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        proxy = f"http://localhost:{server.server_address[1]}"
        assert fetch(site.url + "/", proxy=with_login(proxy), ca_file=ca_file) == b"hello"
        assert fetch(site.url + "/", proxy=with_login(proxy)).code == "tls"
        assert "407" in fetch(site.url + "/", proxy=proxy, ca_file=ca_file).message
        server.shutdown()
    assert LOGIN not in str(site.requests[0].headers)


def test_proxies_take_turns(serve):
    site, proxies = serve({}), [serve({"*": page("Home", "/a", "/b")}) for _ in range(2)]
    assert len(site.crawl(proxy=[with_login(proxy.url) for proxy in proxies], render="never")) == 3
    assert not site.requests
    for proxy in proxies:
        assert {request.headers["Proxy-Authorization"] for request in proxy.requests} == {LOGIN}


@pytest.mark.parametrize("spell", [str.lower, str.upper])
@pytest.mark.embedded_only
def test_the_proxy_variables_count_but_netrc_does_not(serve, monkeypatch, tmp_path, spell):
    site, proxy = serve(HELLO), serve({"*": Answer(b"proxied")})
    (tmp_path / "netrc").write_text("default login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv(spell("http_proxy"), proxy.url.removeprefix("http://"))
    assert fetch(site.url + "/") == b"proxied"
    monkeypatch.setenv(spell("no_proxy"), "a.test, 127.0.0.1")
    assert fetch(site.url + "/") == b"hello"
    assert not any("Authorization" in request.headers for request in site.requests + proxy.requests)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_address_policy_holds_behind_a_proxy(serve, host):
    seed, private, proxy = serve({}), serve({}), serve(HELLO)
    assert fetch(f"http://{host}:{private.server_port}/", seed=seed.url, proxy=proxy.url).reason == "address"
    assert not proxy.requests


@pytest.mark.parametrize(("gap", "newline", "encoding"), [("\t", "\n", "utf-8"), ("  ", "\r\n", "utf-8-sig")])
def test_a_browsers_cookies_and_the_user_agent_are_sent(serve, tmp_path, gap, newline, encoding):
    lines = [
        "#HttpOnly_127.0.0.1 FALSE / FALSE 0 session a=b",
        "127.0.0.1 FALSE / FALSE 99999999999.5 version 2",
        "127.0.0.1 FALSE / FALSE 0 empty",
        "",
        "127.0.0.1 FALSE / FALSE 1000 expired x",
        "127.0.0.1 FALSE / TRUE 0 secure x",
        "127.0.0.1 FALSE /other FALSE 0 elsewhere x",
        ".a.test TRUE / FALSE 0 foreign x",
    ]
    (tmp_path / "c.txt").write_bytes(newline.join(lines).replace(" ", gap).encode(encoding))
    site = serve(HELLO)
    fetch(site.url + "/", cookies=tmp_path / "c.txt", user_agent="examplebot/1")
    assert set(site.requests[0].headers["Cookie"].split("; ")) == {"session=a=b", "version=2", "empty="}
    assert site.requests[0].headers["User-Agent"] == "examplebot/1"


def test_a_crawl_uses_the_files_of_its_settings(secure, tmp_path):
    site, ca_file = secure
    (tmp_path / "c.txt").write_text('127.0.0.1\tFALSE\t/\tTRUE\t0\tsession\t"a b"')
    assert site.crawl(ca_file=ca_file, cookies=tmp_path / "c.txt", user_agent="examplebot/1")["/"].text == "hello"
    assert {(each.headers["Cookie"], each.headers["User-Agent"]) for each in site.requests} == {
        ('session="a b"', "examplebot/1")
    }


def test_bad_access_settings_are_refused_without_quoting_secrets(tmp_path):
    (wrong := tmp_path / "wrong").write_text(f'[{{"name": "id", "value": "{SECRET}"}}]')
    (empty := tmp_path / "empty").touch()
    files = [(name, path) for name in ("cookies", "ca_file") for path in (wrong, empty, tmp_path / "missing")]
    proxies = [("proxy", with_login(url)) for url in ("socks5://a.test", "http://a.test:port")]
    for name, value in [*files, *proxies, ("user_agent", "two\nlines")]:
        with pytest.raises(UsageError, match=name) as raised:
            check_access(Settings(**{name: value}))
        assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    "typed", ["ftp://me:{}@a.test", "https://me:{}/x@a.test", "http://a b/?token={}", "https://me:{}", "me:x?{}@a b"]
)
def test_a_malformed_seed_is_not_quoted_with_its_secret(typed):
    with pytest.raises(UsageError) as raised:
        parse_seed(typed.format(SECRET))
    assert SECRET not in str(raised.value)


def test_seeds_that_differ_only_in_secrets_are_refused():
    assert parse_seeds(["me:pw@a.test/?id=1&API_KEY=k"] * 2) == ["https://a.test/?id=1"]
    for seeds in (["a.test/?token=1", "a.test/?token=2"], ["me:1@a.test/a", "you:2@a.test/b"]):
        with pytest.raises(UsageError, match="two seeds"):
            parse_seeds(seeds)


@pytest.mark.parametrize("target", [f"/in?token={SECRET}", f"/in?next=%2F%3Ftoken%3D{SECRET}", f"/{SECRET}/in", "/"])
def test_secrets_reach_their_site_and_nothing_that_is_kept(serve, caplog, target):
    caplog.set_level(logging.DEBUG)
    other = serve({"/a.txt": Answer(b"hello", type="text/plain")})
    start = moved(target, Set_Cookie=f"id={SECRET}")
    site = serve({f"/?token={SECRET}": start, target: page("Inside", other.url + "/a.txt", "/missing")})
    settings = Settings(**site.settings, allow_private=True, header=f"X-Key: {SECRET}")
    mediacrawl.crawl(f"{with_login(site.url)}/?token={SECRET}", site.output, settings).wait()
    assert "Inside" in [record.title for record in site.records().values()]
    assert {request.headers["Authorization"] for request in site.requests} == {LOGIN}
    assert site.asked(target)[0].headers["Cookie"] == f"id={SECRET}"
    assert {request.headers["Authorization"] for request in other.requests} == {None}
    kept = caplog.text.encode() + b"".join(path.read_bytes() for path in site.output.rglob("*") if path.is_file())
    assert SECRET.encode() not in kept
    assert LOGIN.encode() not in kept


def test_a_websocket_goes_through_the_proxy_too(serve):
    site, proxy = serve({}), serve({})
    outcome = with_client(
        lambda client: client.open_socket(site.url + "/live", {}, ()), site.url, proxy=with_login(proxy.url)
    )
    assert outcome.http_status == 404
    assert proxy.asked(site.url + "/live")[0].headers["Proxy-Authorization"] == LOGIN
    assert not site.requests
