"""The coordinator's side of a cluster, which shares no disk with its nodes."""

import asyncio
import io
import logging
import os
import re
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from mediacrawl.cluster.connection import Connection
from mediacrawl.cluster.setup import Setup
from mediacrawl.jobs import Failed, Job, Outcome, ReadLocal, RunStage
from mediacrawl.nodes.dispatcher import Dispatcher
from mediacrawl.nodes.messages import Result
from mediacrawl.settings import Settings
from mediacrawl_extractors import save_asset

STAGE_INPUT = re.compile(r"[0-9a-f]{64}(\.\w+){1,2}")


class RemoteRunner(Dispatcher):
    def __init__(self, settings: Settings, seeds: Sequence[str], folder: str | None, pending: Path) -> None:
        assert settings.cluster
        super().__init__()
        if not logging.getLogger("mediacrawl").isEnabledFor(logging.DEBUG):
            # What matters is said here, in our own words and without tracebacks.
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.folder, self.pending = folder, pending
        self.connection = Connection(settings.cluster, Setup.pack(settings, list(seeds), folder is not None), self)

    def capacity(self) -> int:
        self.connection.check()
        return sum(post.cores for post in self.posts.values())

    async def close(self) -> None:
        await self.connection.close()

    def run(self, job: Job, loaded: Callable[[], None]) -> Awaitable[Outcome]:
        if isinstance(job, RunStage) and job.is_ours:
            return self._run_with_content(job, loaded)
        return super().run(job, loaded)

    async def _run_with_content(self, job: RunStage, loaded: Callable[[], None]) -> Outcome:
        source = replace(job.source, data=await asyncio.to_thread(job.source.read), path=None)
        return await super().run(replace(job, source=source), loaded)

    def _unpack(self, job: Job, result: Result) -> Outcome:
        if result.outcome is None and isinstance(job, ReadLocal) and job.path and not os.path.lexists(job.path):
            return Failed("unreadable", "it was removed during the run")
        for path, content in result.assets.items():
            assert self.folder
            # Its name follows from its content, so a worker cannot choose where it goes.
            save_asset(self.folder, io.BytesIO(content), PurePosixPath(path).suffix)
        for name, content in result.stage_inputs.items():
            if STAGE_INPUT.fullmatch(name):
                self.pending.mkdir(exist_ok=True)
                (self.pending / "unfinished").write_bytes(content)
                (self.pending / "unfinished").replace(self.pending / name)
        return super()._unpack(job, result)
