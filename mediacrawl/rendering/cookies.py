"""Shares a site's cookies between our client and a page's short-lived profile."""

from contextlib import suppress
from http.cookies import CookieError, SimpleCookie

import aiohttp
from playwright import async_api as playwright
from yarl import URL


async def lend_cookies(jar: aiohttp.CookieJar, context: playwright.BrowserContext, url: str) -> None:
    host_only = {(entry[0], entry[-1]) for entry in jar.host_only_cookies}
    host = "." + (URL(url, encoded=True).raw_host or "")
    for cookie in [cookie for cookie in jar if host.endswith("." + cookie["domain"])]:
        dot = "" if (cookie["domain"], cookie.key) in host_only else "."
        with suppress(playwright.Error):  # Chromium is stricter than the jar.
            await context.add_cookies([{
                "name": cookie.key, "value": cookie.value, "domain": dot + cookie["domain"],
                "path": cookie["path"] or "/", "secure": bool(cookie["secure"]), "httpOnly": bool(cookie["httponly"]),
            }])  # fmt: skip


async def collect_cookies(jar: aiohttp.CookieJar, context: playwright.BrowserContext) -> None:
    """The files that a page leads to may be served only with the cookies that it was given."""
    for cookie in await context.cookies():
        name, domain, parsed = cookie["name"], cookie["domain"], SimpleCookie()
        with suppress(CookieError, ValueError):
            parsed[name] = cookie["value"]
            parsed[name].set(name, cookie["value"], cookie["value"])
            parsed[name]["path"], parsed[name]["secure"] = cookie["path"], cookie["secure"]
            parsed[name]["httponly"] = cookie["httpOnly"]
            parsed[name]["domain"] = domain if domain.startswith(".") else ""
            jar.update_cookies(parsed, URL(f"https://{domain.lstrip('.')}/"))
