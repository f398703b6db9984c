"""Runs the steps of slow stages, in processes apart from the readers'."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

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
Value = TypeVar("Value")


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
        self._models: dict[str, asyncio.Future[Path]] = {}

    async def run(self, job: RunStage) -> StageResult:
        request = job.request
        self._prepared = self._prepared or _in_background(partial(prepare_stages, self._settings))
        try:
            arguments = request.arguments | (await asyncio.shield(self._prepared))[request.function]
            if model := request.model:
                if model not in self._models:
                    stage = next(it for it in stages_of(self._settings) if it.function == request.function)
                    self._models[model] = _in_background(partial(stage.provide, model))
                arguments["model"] = str(await asyncio.shield(self._models[model]))
        except Error as error:
            raise StorageError(str(error)) from error  # It is no fault of the resource, so it stops the run.
        return await self.pool.run_stage(job.source, replace(request, arguments=arguments))


def _in_background(call: Callable[[], Value]) -> asyncio.Future[Value]:
    """Unlike the event loop's threads, this one does not make Ctrl-C wait for the end of a download."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(future)
