"""Finds the input for a step of a slow stage among what is on the disk."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from mediacrawl.jobs import RunStage
from mediacrawl.stages import StageRequest, Step
from mediacrawl.store.assets import asset_file
from mediacrawl.store.frontier import Entry
from mediacrawl.urls.files import path_of
from mediacrawl_extractors import PENDING, SOUND, WHOLE, Record, Source, frame_ending


class Inputs:
    def __init__(self, folder: Path, on_cluster: bool) -> None:
        self._folder, self._pending, self._on_cluster = folder, folder / PENDING, on_cluster

    def job_for(self, record: Record, entry: Entry, step: Step, function: str) -> RunStage | None:
        """None if the resource must be fetched or unpacked again."""
        request = StageRequest(function, step.arguments, step.model)
        if step.takes == "text":
            return RunStage(Source(record.source), request)
        if step.frame is not None:
            frames = record.video.keyframes if record.video else []
            saved = self._assets([frame.path for frame in frames if frame.time == step.frame])
            own = [self._left(record, frame_ending(step.frame)), *saved]
        elif step.takes_thumbnail:
            own = self._assets([asset.path for asset in record.assets if asset.role == "thumbnail"])
            own.append(self._left(record, WHOLE))
        elif (path := _users_file(record, entry)) is not None:
            return RunStage(Source(record.source, path=path), request)
        else:
            kept = self._assets([asset.path for asset in record.assets if asset.role == "original"])
            # A whole video is too much to send with each step.
            own = [self._left(record, SOUND), self._left(record, WHOLE)]
            own += [] if record.video and self._on_cluster else kept
        sources = (Source(record.source, path=os.fsencode(path), filename=path.name) for path in own if path.is_file())
        return next((RunStage(source, request, is_ours=True) for source in sources), None)

    def discard(self, record: Record) -> None:
        frames = record.video.keyframes if record.video else []
        for ending in (WHOLE, SOUND, *(frame_ending(frame.time) for frame in frames)):
            self._left(record, ending).unlink(missing_ok=True)

    def discard_all(self) -> None:
        shutil.rmtree(self._pending, ignore_errors=True)

    def _left(self, record: Record, ending: str) -> Path:
        # A folder from someone else must not be able to name a file to read or to remove.
        return self._pending / ("".join(filter(str.isalnum, record.sha256 or "")) + ending)

    def _assets(self, paths: list[str | None]) -> list[Path]:
        return [file for path in paths if (file := asset_file(self._folder, path))]


def _users_file(record: Record, entry: Entry) -> bytes | None:
    if record.parent is None and entry.url.startswith("file:") and entry.fingerprint:
        with suppress(OSError):
            if Path(os.fsdecode(path := path_of(entry.url))).stat().st_size == record.size:
                return path
    return None
