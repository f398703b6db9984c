"""Runs one page in the browser, answering its requests from our own client."""

import asyncio
import time
from contextlib import suppress

from msgspec.structs import replace
from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.jobs import Halt
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.download import read_body
from mediacrawl.rendering.browser import Browser, RenderError
from mediacrawl_extractors.sizes import MB
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.spool import Spool

QUIET_SECONDS = 0.2
MAX_SUBRESOURCE = 50 * MB
# What text and links can depend on. Pictures and media are fetched as resources of their own.
NEEDED_TYPES = ("script", "stylesheet", "xhr", "fetch")
OWN_REQUEST_HEADERS = ("host", "user-agent", "accept-encoding", "content-length", "connection")
FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
WATCH_CHANGES = """
window.mediacrawlChanged = performance.now();
new MutationObserver(() => { window.mediacrawlChanged = performance.now() })
    .observe(document, {childList: true, characterData: true, subtree: true});
"""


async def render(browser: Browser, client: Client, static: Source, scratch: str) -> Source:
    """The page as its scripts leave it."""
    try:
        async with browser.context() as context:
            html = await Visit(client, static, scratch).run(context)
    except TimeoutError:
        raise RenderError("timeout", f"it did not render in {client.settings.timeout:g} s") from None
    except playwright.Error as error:
        raise RenderError("render", f"the browser failed: {error.message.splitlines()[0]}") from error
    content = html.encode(errors="replace")
    return replace(static, data=content, path=None, declared_type="text/html; charset=utf-8", rendered=True)


class Visit:
    def __init__(self, client: Client, static: Source, scratch: str) -> None:
        self.client, self.static, self.scratch = client, static, scratch
        self.opened = False
        self.pending = 0
        self.last_answer = 0.0

    async def run(self, context: playwright.BrowserContext) -> str:
        timeout = self.client.settings.timeout
        await context.add_init_script(WATCH_CHANGES)
        await context.route("**/*", self._answer)
        page = await context.new_page()
        async with asyncio.timeout(timeout):
            await page.goto(self.static.name, wait_until="domcontentloaded", timeout=0)
            with suppress(TimeoutError):  # A page that never settles is read as it is.
                await asyncio.wait_for(self._settle(page), timeout / 2)
            return await page.content()

    async def _settle(self, page: playwright.Page) -> None:
        while True:
            await asyncio.sleep(QUIET_SECONDS / 2)
            unchanged = await page.evaluate("(performance.now() - window.mediacrawlChanged) / 1000")
            if not self.pending and min(unchanged, time.monotonic() - self.last_answer) >= QUIET_SECONDS:
                return

    async def _answer(self, route: playwright.Route) -> None:
        request = route.request
        with suppress(playwright.Error):  # The page may be closed by now.
            if request.is_navigation_request() and not self.opened:
                self.opened = True
                await route.fulfill(body=self.static.read(), content_type=self.static.declared_type or "text/html")
            elif request.is_navigation_request():
                await route.fulfill(status=204)  # This leaves the page where it is.
            elif request.resource_type in NEEDED_TYPES and urls.canonical(request.url):
                await self._relay(route)
            else:
                await route.abort()

    async def _relay(self, route: playwright.Route) -> None:
        request = route.request
        headers = {name: value for name, value in request.headers.items() if name not in OWN_REQUEST_HEADERS}
        self.pending += 1
        try:
            with Spool(self.scratch, MAX_SUBRESOURCE) as spool:
                url = urls.exact(request.url)
                async with self.client.follow(url, headers, request.method, request.post_data_buffer) as response:
                    await read_body(response, spool)
                body = spool.source(url, "").read()
            kept = {name: value for name, value in response.headers.items() if name.lower() not in FRAMING_HEADERS}
            await route.fulfill(status=response.status, headers=kept, body=body)
        except Halt:
            await route.abort()
        finally:
            self.pending -= 1
            self.last_answer = time.monotonic()
