"""Does one job: load, then extract. It never touches the store, so it can run on any machine."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from mediacrawl.config import OPTIONS, Settings
from mediacrawl.jobs import Download, Extracted, Failed, Halt, Job, Outcome, ReadLocal, ReadRobots, RobotsRead, Skipped
from mediacrawl.pool.supervisor import Pool
from mediacrawl_extractors.errors import StorageError
from mediacrawl_extractors.model import Fetch, Problem, Record
from mediacrawl_extractors.registry import STREAMED
from mediacrawl_extractors.source import Options, Source
from mediacrawl_extractors.spool import Spool

if TYPE_CHECKING:
    from mediacrawl.loaders.browser import Browser
    from mediacrawl.loaders.client import Client

log = logging.getLogger(__name__)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def extraction_options(settings: Settings, folder: str | None = None, scratch: str | None = None) -> Options:
    """Each option is the setting of the same name."""
    return Options(
        folder, scratch, **{name: getattr(settings, name) for name in Options.__struct_fields__ if name in OPTIONS}
    )


class Runner:
    """The client and the browser are imported on first use: local files need neither."""

    def __init__(self, settings: Settings, seeds: Sequence[str], folder: str | None, scratch: str) -> None:
        self.settings, self.seeds, self.scratch = settings, seeds, scratch
        self.options = extraction_options(settings, folder, scratch)
        self.pool = Pool(settings)

    @cached_property
    def client(self) -> "Client":
        from mediacrawl.loaders.client import Client

        return Client(self.settings, self.seeds)

    @cached_property
    def browser(self) -> "Browser":
        from mediacrawl.loaders.browser import Browser

        return Browser(self.client.user_agent, pages=2 * self.settings.worker_count)

    async def close(self) -> None:
        await self.pool.close()
        for name in ("browser", "client"):
            if name in vars(self):
                await getattr(self, name).close()

    async def run(self, job: Job, loaded: Callable[[], None]) -> Outcome:
        """Calls `loaded` once the job needs its host no longer. Only StorageError is raised."""
        try:
            match job:
                case ReadLocal(source):
                    return Extracted(await self.pool.extract(source, self.options))
                case ReadRobots(origin):
                    return RobotsRead((await self.client.read_robots(origin)).text)
                case Download():
                    return await self._download(job, loaded)
        except Halt as halt:
            return halt.outcome
        except StorageError:
            raise
        except Exception as error:
            log.debug("a job crashed", exc_info=True)
            return Failed("crash", f"mediacrawl itself failed on it: {error!r}")

    async def _download(self, job: Download, loaded: Callable[[], None]) -> Outcome:
        from mediacrawl.loaders.download import download

        with Spool(self.scratch, self.settings.max_size or STREAMED) as spool:
            source, http_status = await download(self.client, job, spool)
            fetch = Fetch(http_status, now())
            loaded()
            records = await self.pool.extract(source, self.options)
            if records[0].kind == "html" and not job.accept_page:
                return Skipped("scope")
            if self._should_render(records[0]):
                records[0], fetch.rendered = await self._render(source, records[0])
        records[0].fetch = fetch
        return Extracted(records)

    def _should_render(self, record: Record) -> bool:
        if record.kind != "html" or record.status == "error" or self.settings.render == "never":
            return False
        return self.settings.render == "always" or bool(record.error and record.error.code == "needs_rendering")

    async def _render(self, source: Source, static: Record) -> tuple[Record, bool]:
        from mediacrawl.loaders.browser import RenderError
        from mediacrawl.loaders.render import render

        try:
            page = await render(self.browser, self.client, source, self.scratch)
        except RenderError as error:
            static.status, static.error = "partial", Problem(error.code, str(error))
            return static, False
        record = (await self.pool.extract(page, Options()))[0]
        # These describe what the server sent.
        record.mime, record.size, record.sha256, record.assets = static.mime, static.size, static.sha256, static.assets
        return record, True
