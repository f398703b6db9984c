"""Runs the steps of slow stages, in processes apart from the readers'."""

import asyncio
from importlib.util import find_spec

from msgspec.structs import replace

from mediacrawl.errors import Error
from mediacrawl.jobs import RunStage
from mediacrawl.pool.supervisor import Pool
from mediacrawl.programs import install_advice
from mediacrawl.runner.speech_model import provide_model
from mediacrawl.settings import Settings
from mediacrawl_extractors import StageResult, StorageError, Transcribe


def prepare_stages(settings: Settings) -> str | None:
    """Raises Error if this machine cannot run the stages that are asked for. Returns the speech model's folder."""
    if settings.picture_text and not (find_spec("rapidocr") and find_spec("onnxruntime")):
        raise Error(f"--picture-text needs the picture-text extra: {install_advice('rapidocr', 'onnxruntime')}")
    if not settings.transcribe:
        return None
    if not (find_spec("faster_whisper") and find_spec("safetensors")):
        raise Error(f"--transcribe needs the speech extra: {install_advice('faster-whisper', 'safetensors')}")
    return str(provide_model(settings.speech_model))


class StageRunner:
    def __init__(self, settings: Settings) -> None:
        self.pool, self._settings = Pool(settings), settings
        self._prepared: asyncio.Future[str | None] | None = None

    async def run(self, job: RunStage) -> StageResult:
        self._prepared = self._prepared or asyncio.ensure_future(asyncio.to_thread(prepare_stages, self._settings))
        try:
            folder = await asyncio.shield(self._prepared)
        except Error as error:
            raise StorageError(str(error)) from error  # It is no fault of the resource, so it stops the run.
        request = replace(job.request, model=folder) if isinstance(job.request, Transcribe) else job.request
        return await self.pool.run_stage(job.source, request)
