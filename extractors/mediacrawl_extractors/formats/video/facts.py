"""What a video's container states about it: tags, chapters and streams."""

import re
from contextlib import suppress

from av.container import InputContainer
from av.stream import Disposition, Stream

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import (
    codec_name,
    count_if_several,
    language_of,
    plain_tags,
    sound_stream,
)
from mediacrawl_extractors.formats.xmp import read_xmp
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.media import Audio, Chapter
from mediacrawl_extractors.text.dates import iso_date

# Cameras and phones write their tags under these.
VENDOR_PREFIX = re.compile(r"^com\.(?:apple\.quicktime|android)\.")
# From the most telling to the least: the last ones only say when the file was written.
DATE_TAGS = ("creationdate", "date", "date_recorded", "date_released", "year", "creation_time")
LICENCE = re.compile(r"creative ?commons|\bCC[ -]?(?:BY|0)\b|public domain|licen[cs]e", re.IGNORECASE)


def read_tags(container: InputContainer, record: Record) -> None:
    # Ogg keeps the file's tags on its streams.
    holders = [*container.streams, container] if container.format.name == "ogg" else [container]
    tags = {VENDOR_PREFIX.sub("", name): value for each in holders for name, value in plain_tags(each.metadata).items()}

    def first(*names: str) -> str:
        return next((tags[name] for name in names if tags.get(name, "").strip()), "")

    record.title = first("title", "displayname")
    record.authors = first("artist", "author", "director", "album_artist").split(";")
    record.description = max(first("description"), first("synopsis"), key=len) or first("summary", "comment", "subject")
    record.keywords = re.split("[,;]", first("keywords", "ikey"))
    record.created = next(filter(None, (iso_date(tags.get(name)) for name in DATE_TAGS)), None)
    record.license = first("license") or (first("copyright") if LICENCE.search(first("copyright")) else None)
    sound = sound_stream(container)
    record.language = (language_of(sound) if sound else None) or first("language") or None
    record.raw["tags"] = dict(container.metadata)
    # Editing programs keep the title and the credits here.
    if packet := record.raw["tags"].pop("xmp", None):
        record.keywords, record.authors = list(filter(None, record.keywords)), list(filter(None, record.authors))
        with suppress(Corrupt):
            read_xmp(packet.encode(), record)
    record.raw["streams"] = [
        {"type": stream.type, "codec": codec_name(stream), "tags": dict(stream.metadata)}
        for stream in container.streams
    ]


def read_chapters(container: InputContainer) -> list[Chapter]:
    chapters = []
    for chapter in container.chapters():
        if unit := chapter["time_base"]:
            title = next((value for name, value in chapter["metadata"].items() if name.lower() == "title"), None)
            start, end = (round(float(ticks * unit), 3) for ticks in (chapter["start"], chapter["end"]))
            chapters.append(Chapter(title, start, end if end > start else None))
    return chapters


def read_sound(container: InputContainer) -> Audio | None:
    stream = sound_stream(container)
    if stream is None:
        return None
    audio = Audio(duration=_duration(stream), codec=codec_name(stream))
    audio.sound_tracks = count_if_several(container)
    if audio.codec:
        stated_rate = plain_tags(stream.metadata).get("bps", "")
        audio.bitrate = stream.bit_rate or (int(stated_rate) if re.fullmatch(r"\d{1,12}", stated_rate) else None)
        audio.sample_rate = stream.sample_rate or None
        audio.channels = stream.channels or None
    return audio


def cover_art(container: InputContainer) -> tuple[bytes, str] | None:
    """The first attached JPEG or PNG, and its type. Call it before any packet is read."""
    types = {"mjpeg": "image/jpeg", "png": "image/png"}
    for stream in container.streams.video:
        mime = types.get(codec_name(stream) or "")
        if mime and Disposition.attached_pic in stream.disposition:
            packet = next(container.demux(stream), None)
            return (bytes(packet), mime) if packet and packet.size else None
    return None


def _duration(stream: Stream) -> float | None:
    if stream.duration and stream.time_base:
        return round(float(stream.duration * stream.time_base), 3)
    # Matroska has it only as a tag.
    stated = plain_tags(stream.metadata).get("duration", "")
    if found := re.fullmatch(r"(\d{1,4}):(\d\d):(\d\d(?:\.\d+)?)", stated):
        return round(int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3]), 3) or None
    return None
