"""One Chromium for the whole run, which can reach nothing by itself."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from playwright import async_api as playwright

from mediacrawl.programs import BROWSER_ADVICE, find_browser
from mediacrawl.rendering.errors import RenderError

log = logging.getLogger(__name__)

ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# What Playwright and Chromium say when the sandbox is what failed.
SANDBOX_FAILURE = re.compile("sandboxing failed|No usable sandbox|SUID sandbox|without --no-sandbox|to new namespace")
CLOSE_SECONDS = 3
HUNG_SECONDS = 30
VIEWPORT: playwright.ViewportSize = {"width": 1280, "height": 1024}


@asynccontextmanager
async def unless_hung() -> AsyncIterator[None]:
    """A time limit for calls that Playwright gives none. It raises a browser's error, not a page's timeout."""
    try:
        async with asyncio.timeout(HUNG_SECONDS):
            yield
    except TimeoutError:
        raise playwright.Error(f"it did not answer for {HUNG_SECONDS:g} s") from None


class Browser:
    """Starts when it is first needed, and again if it dies."""

    def __init__(self, user_agent: str, pages: int) -> None:
        self._user_agent = user_agent
        self._pages = asyncio.Semaphore(pages)
        self._starting = asyncio.Lock()
        self._sandboxed = True
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._dead_end: asyncio.Server | None = None

    @asynccontextmanager
    async def context(self) -> AsyncIterator[playwright.BrowserContext]:
        """A fresh profile for one page."""
        async with self._pages:
            context = await self._new_context()
            try:
                yield context
            finally:
                # Playwright reports the death of its driver untyped.
                with suppress(Exception):
                    await asyncio.wait_for(context.close(), CLOSE_SECONDS)

    async def close(self) -> None:
        await self._stop()
        if self._dead_end:
            self._dead_end.close()

    async def _new_context(self) -> playwright.BrowserContext:
        async with self._starting:
            if self._chromium:
                with suppress(Exception):  # The browser or its driver is dead, or hangs.
                    return await self._open(self._chromium)
                await self._stop()
            self._chromium = await self._launch()
            return await self._open(self._chromium)

    async def _open(self, chromium: playwright.Browser) -> playwright.BrowserContext:
        async with unless_hung():
            return await chromium.new_context(
                user_agent=self._user_agent, viewport=VIEWPORT, service_workers="block", accept_downloads=False
            )

    async def _stop(self) -> None:
        driver, self._driver, self._chromium = self._driver, None, None
        if driver:
            # The driver takes its browser with it. Ctrl-C may have ended it already.
            with suppress(Exception):
                await asyncio.wait_for(driver.stop(), CLOSE_SECONDS)

    async def _launch(self) -> playwright.Browser:
        if (program := find_browser()) is None:
            raise RenderError("missing_program", f"it needs rendering and no browser was found. {BROWSER_ADVICE}")
        async with unless_hung():
            self._driver = self._driver or await playwright.async_playwright().start()
        # Whatever escapes interception, such as a prefetch or a popup, ends at this proxy, which hangs up.
        self._dead_end = self._dead_end or await asyncio.start_server(lambda _, peer: peer.close(), "127.0.0.1")
        port = self._dead_end.sockets[0].getsockname()[1]
        launch = partial(
            self._driver.chromium.launch,
            executable_path=program,
            args=ARGUMENTS,
            proxy={"server": f"http://127.0.0.1:{port}", "bypass": "<-loopback>"},
            handle_sigint=False,
        )
        if self._sandboxed:
            try:
                return await launch(chromium_sandbox=True)
            except playwright.Error as error:
                if not SANDBOX_FAILURE.search(error.message):
                    raise
            self._sandboxed = False
            log.warning("Chromium's sandbox cannot start here (as root, or in a container), so pages run without it")
        return await launch(chromium_sandbox=False)
