"""Crawls script-built lists of many kinds, whose rows are known, and counts those that come whole and in order."""

import argparse
import json
import random
import re
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mediacrawl

APP = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
# The last two of each are in languages that mediacrawl has no words for.
CHOICES: dict[str, list[object]] = {
    "kind": ["more", "next", "numbers", "growing", "virtual"],
    "markup": ["paragraphs", "items", "table", "cards"],
    "timing": ["now", "timer", "fetch"],
    "rebuilds": [False, True],
    "batch": [4, 7, 12],
    "rows": [25, 29, 36],
    "more": ["Load more", "Показать ещё", "加载更多", "Dangos mwy", "Sýna fleiri"],
    "next": ["Next", "›", "다음", "Nesaf", "Hurrengoa"],
}


def plan_of(path: str) -> dict[str, object]:
    chance = random.Random(path)
    return {name: chance.choice(values) for name, values in CHOICES.items()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        is_page = self.path.startswith("/list/")
        page = f"<!doctype html><div id=app></div><script>const plan = {json.dumps(plan_of(self.path))};{APP}</script>"
        self.send_response(200 if is_page or self.path == "/data" else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode() if is_page else b"")

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first page")
    arguments = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    seeds = [f"{origin}/list/{arguments.first + n}" for n in range(arguments.pages)]
    whole = exact = 0
    with tempfile.TemporaryDirectory() as folder:
        mediacrawl.crawl(seeds, folder, mediacrawl.Settings(delay=0, depth=0, whole_page=True)).wait()
        for record in mediacrawl.read(folder):
            plan = plan_of(record.source.removeprefix(origin))
            found = [int(number) for number in re.findall(r"Packet (\d+) holds", record.text or "")]
            wanted = list(range(int(str(plan["rows"]))))
            whole, exact = whole + (set(found) == set(wanted)), exact + (found == wanted)
            if found != wanted or record.error:
                print(record.source, record.error, plan, found)
    print(f"of {len(seeds)} lists, {whole} are whole, and {exact} have each row once and in order")


if __name__ == "__main__":
    main()
