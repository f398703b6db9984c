"""Runs one page in the browser."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from msgspec.structs import replace
from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.rendering.browser import VIEWPORT, Browser, unless_hung
from mediacrawl.rendering.cookies import collect_cookies, lend_cookies, lend_storage
from mediacrawl.rendering.encoding import document_for
from mediacrawl.rendering.errors import RenderError
from mediacrawl.rendering.exploring import Exploration, start_players
from mediacrawl.rendering.fetched import links_in
from mediacrawl.rendering.media import type_by_name
from mediacrawl.rendering.predictions import MarginButtons
from mediacrawl.rendering.relay import Relay
from mediacrawl.rendering.settling import GRACE_SECONDS, Settling, State
from mediacrawl.rendering.traffic import Fault
from mediacrawl.rendering.transfers import Request, Transfers
from mediacrawl.settings.site_rules import SiteRule
from mediacrawl.urls.actions import names_an_action
from mediacrawl_extractors import Link, Problem, Source

log = logging.getLogger(__name__)

SCRIPTS = (
    "tree watch products copies gather grids controls notices parts dialogs postback pressing players scroll explore"
)
PARTS = [files("mediacrawl.rendering") / "page" / f"{name}.js" for name in SCRIPTS.split()]
# It runs before the page's own scripts.
OUR_SCRIPT = "(() => {\n" + "\n".join(part.read_text(encoding="utf-8") for part in PARTS) + "})()"
HTML = "text/html; charset=utf-8"
TRIES = 2
MAX_SCREENSHOT_HEIGHT = 8000


@dataclass
class Rendered:
    """A page as its scripts left it."""

    source: Source
    # What it asked for that its markup may not show.
    links: list[Link]
    # Those among them that only a stylesheet asked for.
    styling: set[str]
    # What it fetched, by URL.
    data: dict[str, list[bytes]]
    faults: list[Fault]
    state: State
    # Why some of its content could not be reached.
    unreached: Problem | None
    screenshot: bytes | None
    # False if a selector was waited for in vain.
    is_ready: bool


async def render(
    browser: Browser, transfers: Transfers, static: Source, static_text: int, rule: SiteRule, margins: MarginButtons
) -> Rendered:
    """`static_text` is the length of the text that the page has without its scripts."""
    for _ in range(TRIES):
        relay = Relay(transfers, static.name, await asyncio.to_thread(document_for, static))
        try:
            async with browser.context() as context:
                return await _visit(context, relay, static, static_text, rule, margins)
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
    context: playwright.BrowserContext,
    relay: Relay,
    static: Source,
    static_text: int,
    rule: SiteRule,
    margins: MarginButtons,
) -> Rendered:
    client = relay.transfers.client
    timeout = client.settings.timeout
    context.set_default_timeout(1000 * max(timeout, GRACE_SECONDS))
    thrown: list[str] = []
    async with unless_hung():
        await lend_cookies(client.cookies, context, static.name)
        await lend_storage(relay.transfers.storage, context, static.name)
        await context.add_init_script(OUR_SCRIPT)
        # Playwright dismisses dialogs as long as nobody listens for them.
        page = await context.new_page()
        page.on("popup", _close)
        page.on("pageerror", lambda error: thrown.append(error.message) if not thrown else None)
        session = await context.new_cdp_session(page)
        await relay.attach(page, session)
    await page.goto(static.name, wait_until="commit")

    settling = Settling(page, session, relay.traffic, timeout, static_text)
    is_ready = await settling.load(rule.wait_for)
    exploration = Exploration(settling, relay, rule.click, margins)
    unreached = await exploration.run()
    state, faults = settling.state, relay.traffic.failures()
    screenshot = await _photograph(page) if client.settings.screenshots else None
    await start_players(settling, relay)
    seen = await settling.ask("read")
    async with unless_hung():
        await collect_cookies(client.cookies, context)
    data = dict(relay.traffic.data)
    if thrown and not faults:
        faults.append(Fault(Request(static.name, "Document"), f"a script failed with {thrown[0][:200]!r}"))

    # A router may have moved the page, and its relative links with it.
    address = seen["address"] if urls.canonical(seen["address"]) else static.name
    # Of an element's pictures the extractor chooses the largest, which need not be the browser's choice.
    shown = {*seen["images"], static.name}
    ornaments = {url for url in relay.styling if type_by_name(url) not in ("image/jpeg", "image/webp", "image/avif")}
    noted = (Link(url, None, role, decoration=url in ornaments) for url, role in relay.noted.items())
    links = exploration.links + [link for link in noted if link.url not in shown]
    links += [Link(url, None, "link") for url in seen["popups"] if urls.canonical(url) and not names_an_action(url)]
    links += await asyncio.to_thread(list, links_in(data, address, seen["html"])) if data else []
    content = client.secrets.conceal(seen["html"], urls.split(address).host).encode(errors="replace")
    source = replace(static, data=content, path=None, declared_type=HTML, url=address, rendered=True)
    return Rendered(source, links, relay.styling, data, faults, state, unreached, screenshot, is_ready)


async def _photograph(page: playwright.Page) -> bytes | None:
    area: playwright.FloatRect = {"x": 0, "y": 0, "width": VIEWPORT["width"], "height": MAX_SCREENSHOT_HEIGHT}
    with suppress(TimeoutError, playwright.TimeoutError):
        await asyncio.wait_for(page.evaluate("scrollTo({top: 0, behavior: 'instant'})"), GRACE_SECONDS)
        return await page.screenshot(full_page=True, clip=area)
    return None


async def _close(popup: playwright.Page) -> None:
    with suppress(playwright.Error):
        await popup.close()
