"""Runs the pages that need it in a browser."""

from functools import cached_property
from typing import TYPE_CHECKING

from mediacrawl.loaders.client import Client
from mediacrawl.pool.supervisor import Pool
from mediacrawl_extractors.model import Problem, Record
from mediacrawl_extractors.source import Options, Source

if TYPE_CHECKING:
    from mediacrawl.rendering.browser import Browser


class Renderer:
    """Playwright is imported, and the browser started, only when a page needs them."""

    def __init__(self, client: Client, pool: Pool, options: Options) -> None:
        self.client, self.pool, self.options, self.settings = client, pool, options, client.settings

    @cached_property
    def browser(self) -> "Browser":
        from mediacrawl.rendering.browser import Browser

        return Browser(self.client.user_agent, pages=2 * self.settings.worker_count)

    async def close(self) -> None:
        if "browser" in vars(self):
            await self.browser.close()

    async def complete(self, source: Source, static: Record) -> Record:
        """The page's record: `static`, whose `fetch` is set, unless the page needs rendering."""
        if self.settings.render != "always" and not (static.error and static.error.code == "needs_rendering"):
            return static
        from mediacrawl.rendering.browser import RenderError
        from mediacrawl.rendering.render import render

        try:
            page = await render(self.browser, self.client, source, self.options.scratch or "")
        except RenderError as error:
            static.status, static.error = "partial", Problem(error.code, str(error))
            return static
        record = (await self.pool.extract(page, Options()))[0]
        # These describe what the server sent.
        record.mime, record.size, record.sha256, record.assets = static.mime, static.size, static.sha256, static.assets
        assert static.fetch
        record.fetch, static.fetch.rendered = static.fetch, True
        return record
