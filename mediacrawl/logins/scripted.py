"""Signs in with the browser, for a form that scripts build or send."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.jobs import Failed, Halt
from mediacrawl.loaders import walls
from mediacrawl.logins.pages import Page, is_on_site, is_sign_in_label, leads_elsewhere
from mediacrawl.rendering import Renderer
from mediacrawl.rendering.cookies import collect_cookies, collect_storage, lend_cookies
from mediacrawl.rendering.errors import RenderError
from mediacrawl.rendering.relay import REFUSED, STAY, Relay, as_request
from mediacrawl.rendering.render import HTML, OUR_SCRIPT
from mediacrawl.rendering.settling import LOOK_SECONDS, Settling
from mediacrawl.rendering.transfers import Reply, Transfers
from mediacrawl_extractors import Source

# Multiples of --timeout, for one step with all its redirects.
STEP_TIME = 3
MARKUP = """() => {
  const copy = document.documentElement.cloneNode(true), fields = document.querySelectorAll("input");
  copy.querySelectorAll("input").forEach((field, n) => (field.hidden = !fields[n].checkVisibility()));
  return copy.outerHTML;
}"""
LABELS = "nodes => nodes.map((node) => node.innerText || node.value || node.ariaLabel || '')"
CONTROLS = ":is(a, button, input[type=submit], input[type=button], [role=button]):visible"
BUTTONS_AFTER = "xpath=(following::button | following::input[@type='submit' or @type='button'])[position() < 5]"
NAME_BEFORE = "xpath=preceding::input[not(@type) or @type='text' or @type='email' or @type='tel']"


class SiteRelay(Relay):
    """Lets the page go anywhere on the seed's site. Once something is typed, nothing goes to any other."""

    def __init__(self, transfers: Transfers, seed: str) -> None:
        super().__init__(transfers, seed, REFUSED)
        self.seed, self.has_typed = seed, False
        # Pages and posts: how many have been asked for, and how many are unanswered.
        self.begun = self.open = 0
        # Why the page did not get where it wanted.
        self.obstacle: Halt | None = None

    async def answer(self, event: dict[str, Any]) -> Reply:
        if not urls.canonical(event["request"]["url"]):
            return REFUSED
        request = as_request(event)
        self._main_frame = self._main_frame or event["frameId"]
        is_page = request.type == "Document"
        if not is_on_site(request.url, self.seed) and (is_page or self.has_typed):
            if is_page and event["frameId"] == self._main_frame:
                self.obstacle = leads_elsewhere(request.url)
            return STAY if is_page else REFUSED
        if not is_page and request.method == "GET":
            return await super().answer(event)
        self.begun, self.open = self.begun + 1, self.open + 1
        try:
            reply = await self.download(request)
        finally:
            self.open -= 1
        if is_page and (challenge := walls.wall_in(Source(request.url, reply.body), reply.status, with_logins=False)):
            self.obstacle = Halt(challenge)
            return STAY
        return reply


class ScriptedVisitor:
    def __init__(self, page: playwright.Page, session: playwright.CDPSession, relay: SiteRelay) -> None:
        self.page, self.session, self.relay = page, session, relay

    async def open(self, url: str) -> Page:
        with suppress(playwright.Error):  # A file, or a page that is refused, ends the navigation.
            await self.page.goto(url, wait_until="commit")
        return await self._settled()

    async def go_to_form(self, page: Page) -> Page:
        if await self._press_sign_in(self.page.locator(CONTROLS)):
            return await self._settled()
        return await self.open(entrance) if (entrance := page.entrance) else page

    async def submit(self, page: Page, user: str, password: str) -> Page:
        self.relay.has_typed = True
        if page.password_field:
            last = self.page.locator("input[type=password]:visible").first
            if page.name_field and await (names := last.locator(NAME_BEFORE).locator("visible=true")).count():
                await names.last.fill(user)
            await last.fill(password)
        else:
            last = self.page.locator(f"form {walls.NAME_FIELDS}:visible").last
            await last.fill(user)
        if not await self._press_sign_in(last.locator(BUTTONS_AFTER).locator("visible=true")):
            await last.press("Enter")
        return await self._settled()

    async def _press_sign_in(self, controls: playwright.Locator) -> bool:
        labels: list[str] = await controls.evaluate_all(LABELS)
        # The shortest is "Sign in", and not "Sign in with" another site.
        fitting = [(len(label), n) for n, label in enumerate(labels) if is_sign_in_label(label)]
        if fitting:
            await controls.nth(min(fitting)[1]).dispatch_event("click")
        return bool(fitting)

    async def _settled(self) -> Page:
        relay, timeout = self.relay, self.relay.transfers.client.settings.timeout
        async with asyncio.timeout(STEP_TIME * timeout):
            while not relay.obstacle:
                begun = relay.begun
                # A page that is replaced meanwhile gives no answer.
                with suppress(RuntimeError, TimeoutError, playwright.Error):
                    await Settling(self.page, self.session, relay.traffic, timeout, 0).load()
                    if begun == relay.begun and not relay.open:
                        url, markup = self.page.url, await self.page.evaluate(MARKUP)
                        return Page(Source(url, markup.encode(errors="replace"), declared_type=HTML, url=url))
                await asyncio.sleep(LOOK_SECONDS)
        raise relay.obstacle


@asynccontextmanager
async def scripted_visitor(renderer: Renderer, seed: str) -> AsyncIterator[ScriptedVisitor]:
    """The cookies and the storage that it ends with go to the pages that follow."""
    relay, jar = SiteRelay(renderer.transfers, seed), renderer.client.cookies
    try:
        async with renderer.browser.context() as context:
            context.set_default_timeout(1000 * renderer.settings.timeout)
            await lend_cookies(jar, context, seed)
            await context.add_init_script(OUR_SCRIPT)
            page = await context.new_page()
            session = await context.new_cdp_session(page)
            await relay.attach(page, session)
            yield ScriptedVisitor(page, session, relay)
            await collect_cookies(jar, context)
            renderer.transfers.storage.update(await collect_storage(page))
    except (TimeoutError, playwright.Error, RenderError):
        # The cause is left off, since Playwright quotes what it was typing.
        raise Halt(Failed("render", "the browser failed while signing in", transient=True)) from None
    finally:
        await relay.close()
