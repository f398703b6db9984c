"""Renders many script-built pages, and reports the memory and CPU time of the crawler and its browser as they go by."""

import argparse
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import psutil

from mediacrawl_extractors.model import Record
from scripts.benchmarks.measure import MEDIACRAWL

SHELL = b"<!doctype html><div id=app></div><script src=/app.js></script>"
APP = b"""const n = Number(location.pathname.slice(1));
fetch('/data?' + n).then(answer => answer.text()).then(text => {
    app.innerHTML = `<p>${text}</p><a href=/${2 * n}>left</a> <a href=/${2 * n + 1}>right</a>` })"""
ANSWERS = {"/app.js": APP, "/data": b"A sentence that only a script can bring. " * 50, "/robots.txt": b""}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = ANSWERS.get(self.path.partition("?")[0], SHELL)
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript" if body is APP else "text/html")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def usage(crawler: psutil.Process) -> str:
    """Proportional set size, which counts once what Chromium's processes share."""
    children, memory, seconds = crawler.children(recursive=True), 0, sum(crawler.cpu_times()[:4])
    for child in children:
        with suppress(psutil.Error):
            memory += child.memory_full_info().pss
            seconds += sum(child.cpu_times()[:4])
    own = crawler.memory_full_info().pss
    return f"crawler {own / 1e6:.0f} MB, its {len(children)} processes {memory / 1e6:.0f} MB, {seconds:.0f} s of CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500)
    pages = parser.parse_args().pages
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # A few more, so that the browser is still at work at the last reading.
    command = [*MEDIACRAWL, "crawl", f"127.0.0.1:{server.server_port}/1", "--delay", "0", "--limit", str(pages + 10)]
    began, good = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as crawler:
        for count, line in enumerate(crawler.stdout or (), 1):
            record = msgspec.json.decode(line, type=Record)
            good += record.status == "ok" and bool(record.text)
            if count % 50 == 0 and count <= pages:
                seconds = time.monotonic() - began
                print(f"{count} pages, {good} ok, {seconds:.0f} s: {usage(psutil.Process(crawler.pid))}", flush=True)


if __name__ == "__main__":
    main()
