"""Runs the pages that need it in a browser."""

import io
from functools import cached_property
from typing import TYPE_CHECKING

from mediacrawl.loaders.client import Client
from mediacrawl.pool.staging import staged_folder
from mediacrawl.pool.supervisor import Pool
from mediacrawl.rendering.errors import RenderError
from mediacrawl.rendering.scripts import read_scripts
from mediacrawl.rendering.sections import FILE_ROLES, Section, Sections, new_links, same_site, text_grew
from mediacrawl.rendering.transfers import Transfers
from mediacrawl.settings.site_rules import SiteRule
from mediacrawl_extractors.assets import save_asset
from mediacrawl_extractors.formats.html.shell import ENOUGH_TEXT
from mediacrawl_extractors.model import Asset, Problem, Record, take_text
from mediacrawl_extractors.source import ReadOptions, Source

if TYPE_CHECKING:
    from mediacrawl.rendering.browser import Browser
    from mediacrawl.rendering.render import Rendered


MOST_PAGES = 8


class Renderer:
    """Playwright is imported, and the browser started, only when a page needs them."""

    def __init__(self, client: Client, pool: Pool, options: ReadOptions) -> None:
        self.client, self.pool, self.options, self.settings = client, pool, options, client.settings
        self.transfers = Transfers(client, options.scratch)
        self.sections = Sections()

    @cached_property
    def browser(self) -> "Browser":
        from mediacrawl.rendering.browser import Browser

        return Browser(self.client.user_agent, pages=min(2 * self.settings.worker_count, MOST_PAGES))

    async def close(self) -> None:
        await self.transfers.close()
        if "browser" in vars(self):
            await self.browser.close()

    async def complete(self, source: Source, static: Record, rule: SiteRule, earlier_length: int | None) -> Record:
        """The page's record: `static`, whose `fetch` is set, unless the page needs rendering.

        `earlier_length` is that of its text in an earlier run, if it was rendered then.
        """
        is_shell = static.error is not None and static.error.code == "needs_rendering"
        if is_shell or (rule.render or self.settings.render) == "always":
            return await self._insist(source, static, rule.wait_for, earlier_length or 0)
        if (scripts := read_scripts(source.read())) == "none":
            return static
        if earlier_length is not None:
            return await self._insist(source, static, rule.wait_for, earlier_length)
        section = self.sections.of(source.name, suspect=scripts == "loading")
        async with section.probing:
            if not section.needs_rendering:
                return await self._try(source, static, section) if section.wants_probe() else static
        return await self._try(source, static, section)

    async def _insist(self, source: Source, static: Record, wait_for: str | None, earlier_length: int) -> Record:
        try:
            page, record = await self._render(source, static, wait_for)
        except RenderError as error:
            return _partial(static, error.code, str(error))
        record = self._adopt(page, record, static)
        if not page.is_ready:
            _partial(record, "timeout", f"{wait_for!r} did not appear in {self.settings.timeout:g} s")
        elif not record.error and _lost_text_to_a_fault(page, record, earlier_length):
            _lacking(record, page)
        return record

    async def _try(self, source: Source, static: Record, section: Section) -> Record:
        """For a page that has content as it is. It is partial only where more was to be expected."""
        expected = section.needs_rendering
        try:
            page, record = await self._render(source, static)
        except RenderError as error:
            if expected:
                return _partial(static, error.code, str(error))
            section.learn(static, None)
            return static
        if section.learn(static, record):
            return self._adopt(page, record, static)
        if page.faults and (page.shows_placeholder or (expected and _failed_at_home(page))):
            return _lacking(static, page)
        return static

    async def _render(self, source: Source, static: Record, wait_for: str | None = None) -> "tuple[Rendered, Record]":
        from mediacrawl.rendering.render import render

        page = await render(self.browser, self.transfers, source, len(static.text or ""), wait_for)
        record = (await self.pool.extract(page.source, ReadOptions()))[0]
        if record.status == "error" and record.error:
            raise RenderError(record.error.code, f"the rendered page could not be read: {record.error.message}")
        # Scripts may also take links away, as a carousel does.
        for links in (static.links, page.links):
            known = {link.url for link in record.links}
            record.links += [link for link in links if link.url not in known]
        return page, record

    def _adopt(self, page: "Rendered", record: Record, static: Record) -> Record:
        # These describe what the server sent.
        record.mime, record.size, record.sha256, record.assets = static.mime, static.size, static.sha256, static.assets
        assert static.fetch
        record.fetch, static.fetch.rendered = static.fetch, True
        if self.client.recorder:
            self.client.recorder.note_rendering(page.source)
        if _stayed_a_shell(page, record, static):
            _lacking(record, page)
        if static.text and not record.text:
            take_text(record, static)
        if page.screenshot:
            folder = staged_folder() or self.options.folder
            path = save_asset(folder, io.BytesIO(page.screenshot), ".png") if folder else None
            record.assets.append(Asset("screenshot", path, "image/png"))
        elif self.settings.screenshots and not record.error:
            _partial(record, "timeout", "its screenshot could not be taken in time")
        return record


def _stayed_a_shell(page: "Rendered", record: Record, static: Record) -> bool:
    if not page.faults:
        return False
    if page.shows_placeholder and not text_grew(static, record):
        return True
    if len(record.text or "") >= ENOUGH_TEXT or any(link.role in FILE_ROLES for link in new_links(static, record)):
        return False
    # A few words may be the whole page, or only its apology. Another site's failure is likely an advert's.
    was_shell = static.error is not None and static.error.code == "needs_rendering"
    return was_shell and (_failed_at_home(page) or not record.text or record.text == static.text)


def _lost_text_to_a_fault(page: "Rendered", record: Record, earlier_length: int) -> bool:
    """Another site's failure is likely an advert's, so it counts only where much is missing."""
    share = 1 if _failed_at_home(page) else 0.7
    return bool(page.faults) and len(record.text or "") < share * earlier_length


def _failed_at_home(page: "Rendered") -> bool:
    return any(same_site(url, page.source.name) for url in page.faults)


def _lacking(record: Record, page: "Rendered") -> Record:
    url = max(page.faults, key=lambda url: same_site(url, page.source.name))
    # The query is left out, since it may hold a token.
    return _partial(record, "render", f"its content did not load: {url.partition('?')[0][:200]}: {page.faults[url]}")


def _partial(record: Record, code: str, message: str) -> Record:
    record.status, record.error = "partial", Problem(code, message)
    return record
