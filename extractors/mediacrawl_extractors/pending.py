"""Leaves what a slow stage will need on the disk, so that nothing is fetched twice. Each is named by its content."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mediacrawl_extractors.errors import StorageError
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.registry import CAMERA_RAW, PHOTOSHOP
from mediacrawl_extractors.source import Source

if TYPE_CHECKING:
    from mediacrawl_extractors.draft import Draft

# The endings of a whole file, and of a video's sound alone.
WHOLE, SOUND = ".whole", ".sound"
# Pixels. Nothing legible fits in less.
LEAST_SIDE = 16


def may_hold_speech(record: Record) -> bool:
    return record.audio is not None and record.status in ("ok", "partial") and not record.text


def is_raster_picture(record: Record) -> bool:
    sides = (record.image.width or 0, record.image.height or 0) if record.image else (0,)
    is_decoded = record.mime not in ("image/svg+xml", PHOTOSHOP, *CAMERA_RAW)
    return is_decoded and min(sides) >= LEAST_SIDE and record.status in ("ok", "partial")


def frame_ending(time: float) -> str:
    return f".{round(time * 1000)}.jpg"


def leave_inputs(source: Source, draft: "Draft") -> None:
    record, options = draft.record, draft.options
    is_users_file = source.path is not None and os.fsdecode(source.path) == source.name
    if is_users_file or options.pending is None:
        return
    is_heard = "sound" in options.leave and not draft.has_text and may_hold_speech(record)
    if is_heard and record.video:
        from mediacrawl_extractors.formats.video.sound import copy_sound

        # Not every codec fits the container, and then the whole file will do.
        with suppress(ValueError), _input(draft, SOUND) as path:
            copy_sound(source, path, draft.allow)
            return
    if is_heard or ("pictures" in options.leave and is_raster_picture(record)):
        with _input(draft, WHOLE) as path, source.open() as content, path.open("wb") as copy:
            shutil.copyfileobj(content, copy)


def leave_frame(draft: "Draft", time: float, jpeg: bytes) -> None:
    if draft.options.pending:
        with _input(draft, frame_ending(time)) as path:
            path.write_bytes(jpeg)


@contextmanager
def _input(draft: "Draft", ending: str) -> Iterator[Path]:
    """Gives a path to write to. The input appears whole or not at all."""
    target = Path(draft.options.pending or "", f"{draft.record.sha256}{ending}")
    unfinished = target.with_name(f"{os.getpid()}.unfinished")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield unfinished
        unfinished.replace(target)
    except OSError as error:
        raise StorageError(f"cannot write to {target.parent}: {error.strerror}") from error
