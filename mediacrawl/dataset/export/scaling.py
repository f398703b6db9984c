"""Brings a sample's picture or video to the size and the format that the options ask for."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

# Its names are looked up only when they are used, so that the export of a table does not load FFmpeg.
import mediacrawl_extractors as extractors
from mediacrawl.dataset.export.samples import SampleFactory
from mediacrawl_extractors import Record, Source

if TYPE_CHECKING:
    from mediacrawl_extractors import Stretch

Size = tuple[int, int]
JPEG, DRAWING = "image/jpeg", "image/svg+xml"


def size_of(record: Record) -> Size:
    """0 where it is not known."""
    facts = record.video or record.image
    return (facts.width or 0, facts.height or 0) if facts else (0, 0)


def is_too_large(size: Size, factory: SampleFactory) -> bool:
    return max(size) > (factory.options.max_side or max(size))


def fitted_picture(file: Path, mime: str | None, size: Size, factory: SampleFactory) -> tuple[Path, Size]:
    """The file itself, if it will do. A PNG that is scaled stays one."""
    needs_jpeg = factory.options.jpeg and mime != JPEG
    if not needs_jpeg and (mime == DRAWING or not is_too_large(size, factory)):
        return file, size
    scaled = factory.new_file(".png" if mime == "image/png" and not needs_jpeg else ".jpg")
    return scaled, extractors.save_scaled(file, mime, scaled, factory.options.max_side)


def clip_size(record: Record, factory: SampleFactory) -> Size:
    """H.264 needs even sides."""
    size = size_of(record)
    scale = min((factory.options.max_side or max(size)) / max(*size, 1), 1)
    width, height = (max(round(side * scale) // 2 * 2, 2) if side else 0 for side in size)
    return width, height


def cut(
    record: Record, original: Path, times: list[tuple[float, float]], factory: SampleFactory
) -> Iterator["Stretch"]:
    """A file for each pair of times, as far as the original reaches."""
    source = Source(record.source, path=os.fsencode(original))
    ending = ".mp4" if record.video else ".flac"
    stretches = (extractors.Stretch(start, end, factory.new_file(ending)) for start, end in times)
    if not record.video:
        return extractors.cut_recording(source, stretches, record.audio or extractors.Audio())
    return extractors.cut_video(source, stretches, clip_size(record, factory), record.audio, factory.heartbeat)
