"""Maps ID3 tags to a record. mutagen presents every version as 2.4, with version 1 only filling the gaps."""

import re
from typing import Any

import filetype
from mutagen.id3 import ID3, PictureType

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import Audio

# "3" or "3/12".
POSITION = re.compile(r"\s*(\d{1,9})?\s*(?:/\s*(\d{1,9}))?")
# Comments under any other description are players' private data, such as volume levels.
COMMENT_DESCRIPTIONS = ("", "ID3v1 Comment")


def read_id3(tags: ID3, draft: Draft, audio: Audio) -> None:
    record = draft.record
    record.title = _joined(tags, "TIT2")
    record.authors = _texts(tags, "TPE1")
    record.description = _comment(tags)
    record.created = next(filter(None, map(iso_date, _texts(tags, "TDRC") + _texts(tags, "TDRL"))), None)
    record.language = next(iter(_texts(tags, "TLAN")), None)
    record.license = next((frame.url for frame in tags.getall("WCOP")), None)
    record.raw["id3_version"] = ".".join(map(str, tags.version[:2]))
    record.raw["id3"] = {key: _raw(frame) for key, frame in tags.items()}
    audio.album = _joined(tags, "TALB")
    audio.album_artist = _joined(tags, "TPE2")
    audio.composer = _joined(tags, "TCOM")
    audio.track, audio.track_total = _position(tags, "TRCK")
    audio.disc, _ = _position(tags, "TPOS")
    audio.genres = _texts(tags, "TCON")
    for lyrics in dict.fromkeys(frame.text for frame in tags.getall("USLT")):
        draft.write(lyrics)
    _attach_cover(tags, draft)


def _attach_cover(tags: ID3, draft: Draft) -> None:
    for picture in sorted(tags.getall("APIC"), key=lambda picture: picture.type != PictureType.COVER_FRONT):
        # The type that the tag declares is often wrong, and the data may be a mere link.
        if picture.data and (image := filetype.image_match(picture.data)):
            draft.attach("cover", picture.data, image.mime)
            return


def _texts(tags: ID3, name: str) -> list[str]:
    return [str(text) for frame in tags.getall(name) for text in frame.text]


def _joined(tags: ID3, name: str) -> str | None:
    return "; ".join(filter(None, _texts(tags, name))) or None


def _comment(tags: ID3) -> str | None:
    comments = {frame.desc: "\n".join(frame.text) for frame in tags.getall("COMM")}
    return next(filter(None, map(comments.get, COMMENT_DESCRIPTIONS)), None)


def _position(tags: ID3, name: str) -> tuple[int | None, int | None]:
    found = POSITION.match(_joined(tags, name) or "")
    number, total = found.groups("0") if found else ("0", "0")
    return int(number) or None, int(total) or None


def _raw(frame: Any) -> Any:
    """A text frame's values, or any other frame's fields."""
    if isinstance(getattr(frame, "text", None), list):
        return frame.text
    fields = {name: value for name, value in vars(frame).items() if name != "encoding"}
    if "sub_frames" in fields:
        fields["sub_frames"] = {key: _raw(inner) for key, inner in frame.sub_frames.items()}
    return fields
