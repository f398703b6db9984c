"""Runs the pages that need it in a browser."""

import asyncio
import io
from copy import copy
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.jobs import Extracted, Halt, Redirected
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.walls import wall_at
from mediacrawl.pool.staging import staged_folder
from mediacrawl.pool.supervisor import Pool
from mediacrawl.rendering.errors import RenderError
from mediacrawl.rendering.judging import content_grew, filled_places, is_shell, new_links, new_words, what_it_lacks
from mediacrawl.rendering.predictions import MarginButtons
from mediacrawl.rendering.probes import Probes
from mediacrawl.rendering.purposes import is_same_site
from mediacrawl.rendering.sheets import Sheets
from mediacrawl.rendering.templates import Template, Trait, read_template
from mediacrawl.rendering.transfers import Request, Transfers
from mediacrawl.settings.site_rules import NO_RULE, SiteRule
from mediacrawl.urls.actions import names_an_action
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors import Asset, Link, Problem, ReadOptions, Record, Source, save_asset, take_text

if TYPE_CHECKING:
    from mediacrawl.rendering.browser import Browser
    from mediacrawl.rendering.render import Rendered


MOST_PAGES = 8
MOST_HOSTS = 2000


class Renderer:
    """Playwright is imported, and the browser started, only when a page needs them."""

    def __init__(
        self, client: Client, pool: Pool, options: ReadOptions, warm: "dict[object, Browser] | None" = None
    ) -> None:
        """`warm` holds browsers that are shared between runs. That is safe, since each page gets a fresh profile."""
        self._warm = warm
        self.client, self.pool, self.options, self.settings = client, pool, options, client.settings
        self.transfers = Transfers(client, options.scratch)
        self.sheets = Sheets(self.transfers)
        self.probes_of = lru_cache(MOST_HOSTS)(lambda host: Probes())
        self.margins_of = lru_cache(MOST_HOSTS)(lambda host: MarginButtons())

    @cached_property
    def browser(self) -> "Browser":
        from mediacrawl.rendering.browser import Browser

        made_with = self.client.user_agent, min(2 * self.settings.worker_count, MOST_PAGES)
        return Browser(*made_with) if self._warm is None else self._warm.setdefault(made_with, Browser(*made_with))

    async def close(self) -> None:
        await self.transfers.close()
        if "browser" in vars(self) and self._warm is None:
            await self.browser.close()

    async def complete(self, source: Source, static: Record, rule: SiteRule, earlier_length: int | None) -> Extracted:
        """The page's one record: `static`, whose `fetch` is set, unless the page needs rendering.

        `earlier_length` is the length of its text if an earlier run rendered it, or 0 if it is yet to be rendered.
        """
        completed = await self._choose(source, static, rule, earlier_length)
        if completed.records[0] is static and not {"html", "image"}.isdisjoint(self.settings.kinds or ["html"]):
            await self._apply_sheets(source, static)
        return completed

    async def _apply_sheets(self, source: Source, static: Record) -> None:
        pictures, style = await self.sheets.effects_on(source.read(), static)
        if style and (again := (await self.pool.extract(replace(source, style=style), self.options))[0]).text:
            for field in ("text", "comments", "segments", "blocks", "links"):
                setattr(static, field, getattr(again, field))
        static.links += (Link(url, None, "image", guessed=True) for url in pictures)

    async def _choose(self, source: Source, static: Record, rule: SiteRule, earlier_length: int | None) -> Extracted:
        is_forced = (rule.render or self.settings.render) == "always"
        if is_forced or (is_shell(static) and not static.text):
            return Extracted([await self._render_required(source, static, rule, earlier_length or 0)])
        if (template := read_template(source.read(), source.name)) is None:
            _leave_route(source)
            return Extracted([static])
        if earlier_length or urls.route_of(source.name):
            return Extracted([await self._render_required(source, static, rule, earlier_length or 0)])
        if is_shell(static):
            template.traits.add(Trait("shell", template.digest))
        probes = self.probes_of(urls.split(source.name).host)
        probes.meet(template)
        if earlier_length == 0 or probes.expects_gain(template):
            return await self._render_on_trial(source, static, template, probes, is_expected=True)
        # A page that gets no record is no reason to start a browser.
        is_listed = is_shell(static) or not forbids(static, "noindex")
        if is_listed and probes.is_in_doubt(template):
            async with probes.probing:
                if probes.is_in_doubt(template) and not probes.expects_gain(template):
                    return await self._render_on_trial(source, static, template, probes, is_expected=False)
        if (is_expected := probes.expects_gain(template)) or (is_listed and probes.wants_spot_check()):
            return await self._render_on_trial(source, static, template, probes, is_expected)
        return Extracted([_as_merely_short(static)], unrendered=probes.note_skipped(template))

    async def _render_required(self, source: Source, static: Record, rule: SiteRule, earlier_length: int) -> Record:
        try:
            page, record = await self._render(source, static, rule)
        except RenderError as error:
            return _partial(static, error.problem)
        lack = what_it_lacks(page, record, static, was_built=True, had=earlier_length)
        if not page.is_ready:
            lack = Problem("timeout", f"{rule.wait_for!r} did not appear in {self.settings.timeout:g} s")
        if record.text != static.text or new_links(static, record, page):
            await self._follow_router(source, page)
        elif not lack:
            _leave_route(source)
        return self._adopt(page, record, static, lack)

    async def _render_on_trial(
        self, source: Source, static: Record, template: Template, probes: Probes, is_expected: bool
    ) -> Extracted:
        """Renders a page that has some content already. Its static record is kept unless rendering adds to it."""
        try:
            page, record = await self._render(source, static)
        except RenderError as error:
            if is_expected or is_shell(static):
                return Extracted([_partial(static, error.problem)])
            probes.note_miss(template)
            return Extracted([static], unrendered=probes.note_skipped(template))
        links = new_links(static, record, page)
        has_grown = await asyncio.to_thread(content_grew, static, record, page, template)
        has_gained = probes.first_seen(link.url for link in links) or has_grown
        lack = what_it_lacks(page, record, static, was_built=has_gained or is_expected)
        if has_gained:
            await self._follow_router(source, page)
            names = probes.note_gain(template, await asyncio.to_thread(filled_places, template, page))
            return Extracted([self._adopt(page, record, static, lack)], to_render=names)
        if not lack:
            probes.note_miss(template, (url for url in page.data if is_same_site(url, source.name)))
        if is_expected and (links or new_words(static, record)):
            return Extracted([self._adopt(page, record, static, lack)])
        return Extracted([_partial(static, lack) if lack else _as_merely_short(static)])

    async def _render(self, source: Source, static: Record, rule: SiteRule = NO_RULE) -> "tuple[Rendered, Record]":
        from mediacrawl.rendering.render import render

        margins = self.margins_of(urls.split(source.name).host)
        page = await render(self.browser, self.transfers, source, len(static.text or ""), rule, margins)
        record = (await self.pool.extract(page.source, self.options))[0]
        if record.status == "error" and record.error:
            raise RenderError(record.error.code, f"the rendered page could not be read: {record.error.message}")
        if wall := wall_at(page.source, replace(record, links=record.links + page.links, fetch=static.fetch)):
            raise Halt(wall)
        # Scripts may also take links away, as a carousel does. Blocks point into the list, so it only grows.
        known = {link.url: link for link in record.links}
        for link in (*static.links, *page.links):
            if (listed := known.get(link.url)) is None:
                record.links.append(known.setdefault(link.url, copy(link)))
                continue
            if listed.guessed and not link.guessed:
                listed.role, listed.guessed = link.role, False
            listed.text, listed.caption = listed.text or link.text, listed.caption or link.caption
            listed.track, listed.thumbnail = listed.track or link.track, listed.thumbnail or link.thumbnail
        return page, record

    async def _follow_router(self, source: Source, page: "Rendered") -> None:
        """An application that moves to another address as it starts has redirected there, if it is served there too."""
        address = urls.canonical(page.source.url or "") or source.name
        if urls.without_route(address) == urls.without_route(source.name):
            asked, shown = (urls.route_of(url).partition("?")[0].strip("#!/") for url in (source.name, address))
            # One that only adds to the route that was asked for notes its state there, such as a map's position.
            if shown and not (asked and shown.startswith(asked)):
                raise Halt(Redirected(address))
        # One that only shortens its path may be hiding what it was asked for.
        elif not urls.split(source.name).path.startswith(urls.split(address).path) and not names_an_action(address):
            reply = await self.transfers.begin(Request(urls.without_route(address), "Document")).reply
            if reply.status == 200 and reply.body == source.read():
                raise Halt(Redirected(address))

    def _adopt(self, page: "Rendered", record: Record, static: Record, lack: Problem | None) -> Record:
        # These describe what the server sent.
        record.mime, record.size, record.sha256 = static.mime, static.size, static.sha256
        record.robots = list(dict.fromkeys([*static.robots, *record.robots]))
        assert static.fetch
        record.fetch, static.fetch.rendered = static.fetch, True
        if self.client.recorder:
            self.client.recorder.note_rendering(page.source)
        if lack:
            _partial(record, lack)
        if static.text and not record.text:
            take_text(record, static)
        if page.screenshot:
            folder = staged_folder() or self.options.folder
            path = save_asset(folder, io.BytesIO(page.screenshot), ".png") if folder else None
            record.assets.append(Asset("screenshot", path, "image/png"))
        elif self.settings.screenshots and not record.error:
            _partial(record, Problem("timeout", "its screenshot could not be taken in time"))
        return record


def _leave_route(source: Source) -> None:
    """A route that changes nothing is an anchor, and leads to the page itself."""
    if urls.route_of(source.name):
        raise Halt(Redirected(urls.without_route(source.name), permanent=True))


def _as_merely_short(static: Record) -> Record:
    """Clears `needs_rendering`, since rendering has shown that this page, or pages like it, are merely short."""
    if is_shell(static):
        static.status, static.error = "ok", None
    return static


def _partial(record: Record, problem: Problem) -> Record:
    record.status, record.error = "partial", problem
    return record
