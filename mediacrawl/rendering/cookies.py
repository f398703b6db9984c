"""Shares a site's cookies and storage between our client and a page's short-lived profile."""

import json
import math
from contextlib import suppress

from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.loaders.jar import Cookie, Jar

RESTORE = """(origin, kept) => location.origin === origin &&
  [localStorage, sessionStorage].forEach((storage, n) => kept[n].forEach((pair) => storage.setItem(...pair)))"""


async def lend_cookies(jar: Jar, context: playwright.BrowserContext, url: str) -> None:
    for cookie in list(jar.of_host(url)):
        with suppress(playwright.Error):  # Chromium is stricter than the jar.
            await context.add_cookies([{
                "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "path": cookie.path,
                "secure": cookie.secure, "httpOnly": cookie.http_only,
            }])  # fmt: skip


async def collect_cookies(jar: Jar, context: playwright.BrowserContext) -> None:
    """The files that a page leads to may be served only with the cookies that it was given."""
    for each in await context.cookies():
        expires = each["expires"] if each["expires"] > 0 else math.inf
        jar.add(
            Cookie(each["name"], each["value"], each["domain"], each["path"], each["secure"], each["httpOnly"], expires)
        )


async def lend_storage(storage: dict[str, object], context: playwright.BrowserContext, url: str) -> None:
    if kept := storage.get(origin := urls.split(url).origin):
        await context.add_init_script(f"({RESTORE})({json.dumps(origin)}, {json.dumps(kept)})")


async def collect_storage(page: playwright.Page) -> dict[str, object]:
    """By origin. An application may keep its session there."""
    return {urls.split(page.url).origin: await page.evaluate("[localStorage, sessionStorage].map(Object.entries)")}
