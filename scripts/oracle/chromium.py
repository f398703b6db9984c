"""Prints a line of JSON for each file: what Chromium shows of it. families/pages.py runs this without a network."""

import json
import socket
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Route, sync_playwright

from mediacrawl.programs import find_browser
from scripts.oracle.families.pages import documents

# Nothing listens there. The document is handed to the browser, and every other request is refused.
ADDRESS = "http://127.0.0.1/page"
POLICY = "default-src 'none'; style-src 'unsafe-inline'"
SCRIPT = Path(__file__).with_suffix(".js").read_text()
# This gives elements the role and the name that they have in the accessibility tree.
ARGUMENTS = ["--enable-blink-features=ComputedAccessibilityInfo", "--blink-settings=imagesEnabled=false"]


class Tab:
    def __init__(self, browser: Browser) -> None:
        self._waiting: list[tuple[bytes, str]] = []
        self.page = browser.new_page(java_script_enabled=False, service_workers="block")
        self.page.route("**/*", self._answer)

    def pieces(self, document: tuple[bytes, str]) -> Any:
        self._waiting = [document]
        self.page.goto(ADDRESS, wait_until="domcontentloaded", timeout=60_000)
        return self.page.evaluate(SCRIPT)

    def _answer(self, route: Route) -> None:
        if self._waiting and route.request.url == ADDRESS:
            body, content_type = self._waiting.pop()
            route.fulfill(body=body, headers={"Content-Type": content_type, "Content-Security-Policy": POLICY})
        else:
            route.abort("aborted")


def main() -> None:
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("this must run in a network namespace of its own")
    with sync_playwright() as playwright:
        tab = Tab(browser := playwright.chromium.launch(executable_path=find_browser(), args=ARGUMENTS))
        for name in sys.argv[1:]:
            try:
                pieces = [piece for document in documents(Path(name)) for piece in json.loads(tab.pieces(document))]
            except Error:
                tab.page.close()
                tab, pieces = Tab(browser), []
            print(json.dumps(pieces or None), flush=True)


if __name__ == "__main__":
    main()
