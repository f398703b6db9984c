"""A real web server on loopback whose answers a test scripts, and which remembers what it was asked."""

import json
import random
import string
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import mediacrawl
from mediacrawl.store.folder import open_to_read
from mediacrawl.urls import SITEMAP_PATHS

LIBRARY = Path(__file__).parents[2] / "samples" / "site" / "library"


@dataclass
class Answer:
    """A body that is not bytes is an iterable of chunks, sent until it ends and the connection closes."""

    body: object = b""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


HANG_UP = Answer(status=0)
TDM_RULES = "/.well-known/tdmrep.json"
NOT_FOUND = Answer(b"nothing here", 404, "text/plain")


def words(key, count=80):
    chance = random.Random(repr(key))
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 8))) for _ in range(count))


def page(title, *links, body="", head="", words_of=None):
    anchors = " ".join(f'<a href="{link}">to {link}</a>' for link in links)
    text = words(words_of or title)
    html = f"<!doctype html><title>{title}</title>{head}<main><p>{text}.</p>{body}</main><nav>{anchors}</nav>"
    return Answer(html.encode())


def shell(script):
    """A page with no content until its script runs."""
    return Answer(f'<!doctype html><title>Shell</title><div id="app"></div><script>{script}</script>'.encode())


def text(content, type="text/plain", **headers):
    return Answer(content.encode(), type=type, headers={k.replace("_", "-"): v for k, v in headers.items()})


def sample_path(suffix):
    return next(LIBRARY.glob(f"*{suffix}"))


def sample(suffix):
    return Answer(sample_path(suffix).read_bytes(), type="application/octet-stream")


def moved(location, status=302, **headers):
    return Answer(status=status, headers={"Location": location} | {k.replace("_", "-"): v for k, v in headers.items()})


def sequence(*answers):
    """Each answer once, and then the last for ever."""
    remaining = list(answers)
    return lambda _: remaining.pop(0) if remaining[1:] else remaining[0]


def binary_tree(size):
    """Routes for pages / and /2 to /size, where page n links to 2n and 2n + 1."""
    return {
        f"/{n}" if n > 1 else "/": page(f"Node {n}", *(f"/{child}" for child in (2 * n, 2 * n + 1) if child <= size))
        for n in range(1, size + 1)
    }


def changes_in(folder, **filters):
    file = folder.with_name(folder.name + "-changes.jsonl")
    mediacrawl.export(folder, file, view="changes", **filters)
    return {row["source"]: row["change"] for row in map(json.loads, file.read_bytes().splitlines())}


def versions_in(folder):
    file = folder.with_name(folder.name + "-versions.jsonl")
    mediacrawl.export(folder, file, view="versions")
    return list(map(json.loads, file.read_bytes().splitlines()))


def wait_until(condition, seconds=40):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=content, time=time.monotonic())
        # Most crawls ask for these files, and only a site that has them takes note.
        if self.path.endswith((TDM_RULES, *SITEMAP_PATHS[1:])) and self.path not in self.server.routes:
            answer = NOT_FOUND
        else:
            self.server.requests.append(request)
            answer = self.server.routes.get(self.path) or self.server.routes.get("*", NOT_FOUND)
        answer = answer(request) if callable(answer) else answer
        whole = isinstance(answer.body, bytes)
        self.close_connection = answer is HANG_UP or not whole
        if answer is HANG_UP:
            return
        self.send_response(answer.status)
        length = {"Content-Length": len(answer.body)} if whole else {"Connection": "close"}
        for name, value in ({"Content-Type": answer.type} | length | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [answer.body] if whole else answer.body:
            self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path, or "*" for any other, to an Answer or to a function from the request to one."""

    request_queue_size = 256
    settings = MappingProxyType({"delay": 0, "patience": 0.3})
    # Or a Session.
    crawler = mediacrawl

    def __init__(self, routes, output, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.output, self.requests = routes, output, []
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """The crawler hangs up on purpose."""

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    @contextmanager
    def holding(self, path):
        """Keeps one answer back, so that a run cannot end however slow the test is."""
        release, answer = threading.Event(), self.routes[path]
        self.routes[path] = lambda _: release.wait() and answer
        try:
            yield
        finally:
            release.set()

    def crawl(self, seed="/", **settings):
        self.crawler.crawl(self.url + seed, self.output, mediacrawl.Settings(**self.settings | settings)).wait()
        return self.records()

    def records(self):
        """By path, children left out."""
        own = [record for record in mediacrawl.read(self.output) if not record.parent]
        by_path = {record.source.removeprefix(self.url): record for record in own}
        assert len(by_path) == len(own), "a URL has two records"
        return by_path

    def changes(self, **filters):
        """By path."""
        return {source.removeprefix(self.url): change for source, change in changes_in(self.output, **filters).items()}

    def skipped(self):
        with open_to_read(self.output) as store:
            entries = [entry for reason in store.frontier.count_skipped() for entry in store.frontier.skipped(reason)]
        return {entry.url.removeprefix(self.url): entry.reason for entry in entries}
