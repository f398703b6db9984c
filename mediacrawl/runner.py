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
from mediacrawl_extractors.model import Fetch
from mediacrawl_extractors.registry import STREAMED
from mediacrawl_extractors.source import Options
from mediacrawl_extractors.spool import Spool

if TYPE_CHECKING:
    from mediacrawl.loaders.client import Client
    from mediacrawl.rendering import Renderer

log = logging.getLogger(__name__)

PLAYLIST = "application/vnd.apple.mpegurl"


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
    def renderer(self) -> "Renderer":
        from mediacrawl.rendering import Renderer

        return Renderer(self.client, self.pool, self.options)

    async def close(self) -> None:
        await self.pool.close()
        for name in ("renderer", "client"):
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
            records[0].fetch = fetch
            if records[0].mime == PLAYLIST:
                from mediacrawl.streams import read_stream

                records[0] = await read_stream(self.client, self.pool, self.options, source, records[0])
            elif records[0].kind == "html" and records[0].status != "error" and self.settings.render != "never":
                records[0] = await self.renderer.complete(source, records[0])
        return Extracted(records)
