"""Runs the steps of slow stages, in processes apart from the readers'."""

import asyncio
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from mediacrawl.errors import Error
from mediacrawl.jobs import RunStage
from mediacrawl.pool.supervisor import Pool
from mediacrawl.programs import install_advice
from mediacrawl.settings import Settings, flag_of
from mediacrawl.stages import StageResult
from mediacrawl.stages.registry import stages_of
from mediacrawl_extractors import StorageError

# What this machine adds to a step's arguments, by the step's function.
Prepared = dict[str, dict[str, Any]]


def prepare_stages(settings: Settings) -> Prepared:
    """Raises Error if this machine cannot run the stages that are asked for."""
    stages = stages_of(settings)
    for stage in stages:
        if not all(map(find_spec, stage.needs)):
            advice = install_advice(*stage.needs.values())
            raise Error(f"{flag_of(stage.switch)} needs the {stage.extra} extra: {advice}")
    return {stage.function: stage.prepare() for stage in stages}


class StageRunner:
    def __init__(self, settings: Settings) -> None:
        self.pool, self._settings = Pool(settings), settings
        self._prepared: asyncio.Future[Prepared] | None = None

    async def run(self, job: RunStage) -> StageResult:
        self._prepared = self._prepared or asyncio.ensure_future(asyncio.to_thread(prepare_stages, self._settings))
        try:
            prepared = await asyncio.shield(self._prepared)
        except Error as error:
            raise StorageError(str(error)) from error  # It is no fault of the resource, so it stops the run.
        request = replace(job.request, arguments=job.request.arguments | prepared[job.request.function])
        return await self.pool.run_stage(job.source, request)
