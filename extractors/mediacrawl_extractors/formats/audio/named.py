"""Reads the tags that are plain names and values: Vorbis comments, MP4, ASF and APE."""

import base64
import re
from contextlib import suppress
from typing import Any, BinaryIO

from mutagen import MutagenError
from mutagen.apev2 import APETextValue, APEv2
from mutagen.asf import ASF
from mutagen.flac import Picture
from mutagen.mp4 import MP4, AtomDataType, MP4FreeForm

from mediacrawl_extractors.formats.audio.tags import FRONT_COVER, Tags
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.media import Chapter

CHAPTER_NAME = re.compile(r"chapter\d+")
CHAPTER_TIME = re.compile(r"(\d{1,4}):(\d\d?):(\d\d?(?:\.\d{1,9})?)")
# The picture's type and size, then its MIME type and description in UTF-16.
ASF_PICTURE = re.compile(rb"(.).{4}(?:(?:..)*?\0\0){2}", re.DOTALL)


def read_tags(recording: Any, record: Record) -> Tags:
    if isinstance(recording, MP4):
        return _mp4(recording, record)
    return _asf(recording, record) if isinstance(recording, ASF) else _vorbis(recording, record)


def read_ape(content: BinaryIO, record: Record) -> Tags:
    tags = Tags()
    with suppress(MutagenError, ValueError):
        for name, value in APEv2(content).items():
            if isinstance(value, APETextValue):
                keep(tags, record, "ape", name, list(value))
            elif name.lower().startswith("cover art"):
                tags.pictures.append((FRONT_COVER if "front" in name.lower() else 0, bytes(value).partition(b"\0")[2]))
    return tags


def keep(tags: Tags, record: Record, family: str, name: str, values: list[Any]) -> None:
    """Adds values both to the tags and to the record's raw metadata."""
    record.raw.setdefault(family, {}).setdefault(name, []).extend(values)
    tags.add(name.rpartition(":")[2], [str(value) for value in values if not isinstance(value, bytes)])


def _vorbis(recording: Any, record: Record) -> Tags:
    tags = Tags(pictures=[(picture.type, picture.data) for picture in getattr(recording, "pictures", [])])
    for name, value in recording.tags or []:
        if name.lower() not in ("metadata_block_picture", "coverart"):
            keep(tags, record, "vorbis", name, [value])
            continue
        with suppress(MutagenError, ValueError):
            data = base64.b64decode(value)
            picture = None if name.lower() == "coverart" else Picture(data)
            tags.pictures.append((picture.type, picture.data) if picture else (0, data))
    for name, values in tags.values.items():
        if CHAPTER_NAME.fullmatch(name) and (time := CHAPTER_TIME.match(values[0])):
            start = int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3])
            tags.chapters.append(Chapter(next(iter(tags.values.get(name + "name", [])), None), start, None))
    if not tags.chapters and (sheet := getattr(recording, "cuesheet", None)):
        # Index 0 is the pause before a track. The last track only marks the end, and has no index.
        for track in sheet.tracks:
            starts = (track.start_offset + index.index_offset for index in track.indexes if index.index_number == 1)
            tags.chapters += [Chapter(None, round(start / recording.info.sample_rate, 3), None) for start in starts]
    return tags


def _mp4(recording: Any, record: Record) -> Tags:
    tags = Tags(
        chapters=[Chapter(chapter.title, round(chapter.start, 3), None) for chapter in recording.chapters or []]
    )
    for name, values in (recording.tags or {}).items():
        if name == "covr":
            tags.pictures += [(FRONT_COVER, bytes(cover)) for cover in values]
        else:
            keep(tags, record, "mp4", name, list(map(_mp4_value, values)) if isinstance(values, list) else [values])
    return tags


def _mp4_value(value: Any) -> Any:
    if isinstance(value, MP4FreeForm) and value.dataformat == AtomDataType.UTF8:
        return value.decode(errors="replace")
    return "/".join(map(str, value)) if isinstance(value, tuple) else value


def _asf(recording: Any, record: Record) -> Tags:
    tags = Tags()
    for name, attribute in recording.tags or []:
        value = attribute.value
        if name == "WM/Picture" and isinstance(value, bytes) and (header := ASF_PICTURE.match(value)):
            tags.pictures.append((header[1][0], value[header.end() :]))
        else:
            keep(tags, record, "asf", name, [value])
    return tags
