"""Runs one page in the browser."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from msgspec.structs import replace
from playwright import async_api as playwright

from mediacrawl.rendering.browser import VIEWPORT, Browser
from mediacrawl.rendering.cookies import collect_cookies, lend_cookies
from mediacrawl.rendering.encoding import document_for
from mediacrawl.rendering.errors import RenderError
from mediacrawl.rendering.relay import Relay
from mediacrawl.rendering.settling import GRACE_SECONDS, Settling
from mediacrawl.rendering.transfers import Transfers
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.source import Source

log = logging.getLogger(__name__)

WATCH = files("mediacrawl.rendering").joinpath("watch.js").read_text(encoding="utf-8")
TRIES = 2
MAX_SCREENSHOT_HEIGHT = 8000


@dataclass
class Rendered:
    """A page as its scripts left it."""

    source: Source
    # What it asked for that its markup may not show.
    links: list[Link]
    # The reason for each script or piece of data that could not be had, by its URL.
    faults: dict[str, str]
    shows_placeholder: bool
    screenshot: bytes | None
    # False if a selector was waited for in vain.
    is_ready: bool


async def render(
    browser: Browser, transfers: Transfers, static: Source, static_text: int, wait_for: str | None = None
) -> Rendered:
    """`static_text` is the length of the text that the page has without its scripts."""
    for _ in range(TRIES):
        relay = Relay(transfers, await asyncio.to_thread(document_for, static))
        try:
            async with browser.context() as context:
                return await _visit(context, relay, static, static_text, wait_for)
        except (TimeoutError, playwright.TimeoutError):
            raise RenderError("timeout", f"it did not render in {transfers.client.settings.timeout:g} s") from None
        except RenderError:
            raise
        except Exception as error:  # Playwright reports the death of its driver untyped.
            log.debug("the browser failed on %s", static.name, exc_info=True)
            reason = str(error).partition("\n")[0]
        finally:
            await relay.close()
    raise RenderError("render", f"the browser failed: {reason}")


async def _visit(
    context: playwright.BrowserContext, relay: Relay, static: Source, static_text: int, wait_for: str | None
) -> Rendered:
    client, faults = relay.transfers.client, relay.traffic.faults
    timeout = client.settings.timeout
    context.set_default_timeout(1000 * max(timeout, GRACE_SECONDS))
    await lend_cookies(client.cookies, context, static.name)
    await context.add_init_script(WATCH)
    # Playwright dismisses dialogs as long as nobody listens for them.
    page = await context.new_page()
    page.on("popup", _close)
    thrown: list[str] = []
    page.on("pageerror", lambda error: thrown.append(error.message) if not thrown else None)
    await relay.attach(page)
    await page.goto(static.name, wait_until="commit")

    settling = Settling(page, relay.traffic, timeout, static_text)
    is_ready = await settling.run(wait_for)
    seen = await settling.ask("read()")
    await collect_cookies(client.cookies, context)
    if thrown and not faults:
        faults[static.name] = f"a script failed with {thrown[0][:200]!r}"

    # Of an element's pictures the extractor chooses the largest, which need not be the browser's choice.
    shown = set(seen["images"])
    links = [Link(url, None, role) for url, role in relay.noted.items() if url not in shown and url != static.name]
    links += [Link(url, None, "link") for url in seen["popups"] if url.startswith(("http:", "https:"))]
    content = seen["html"].encode(errors="replace")
    source = replace(static, data=content, path=None, declared_type="text/html; charset=utf-8", rendered=True)
    screenshot = await _photograph(page) if client.settings.screenshots else None
    return Rendered(source, links, dict(faults), settling.state.placeholder, screenshot, is_ready)


async def _photograph(page: playwright.Page) -> bytes | None:
    area: playwright.FloatRect = {"x": 0, "y": 0, "width": VIEWPORT["width"], "height": MAX_SCREENSHOT_HEIGHT}
    with suppress(TimeoutError, playwright.TimeoutError):
        await asyncio.wait_for(page.evaluate("scrollTo({top: 0, behavior: 'instant'})"), GRACE_SECONDS)
        return await page.screenshot(full_page=True, clip=area)
    return None


async def _close(popup: playwright.Page) -> None:
    with suppress(playwright.Error):
        await popup.close()
