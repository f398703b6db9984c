"""The one shape that every kind of tag takes, and its way into the record."""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import filetype
from mutagen.id3 import TCON

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.audio.lyrics import TimedLine, write_lyrics
from mediacrawl_extractors.model.media import Audio, Chapter
from mediacrawl_extractors.text.dates import iso_date

# What ID3, Vorbis, APE, MP4, ASF, RIFF, AIFF and FFmpeg call each field, best first.
# Names are compared in lower case, without spaces, underscores or hyphens.
NAMES = {
    "title": "tit2 title ©nam inam name titl",
    "artist": "tpe1 artist ©art author iart auth artists performer",
    "album": "talb album ©alb wm/albumtitle iprd",
    "album_artist": "tpe2 albumartist aart wm/albumartist",
    "composer": "tcom composer ©wrt ©com wm/composer imus",
    "genre": "tcon genre ©gen wm/genre ignr",
    "track": "trck tracknumber track trkn wm/tracknumber itrk iprt trac partnumber",
    "track_total": "tracktotal totaltracks ifrm",
    "disc": "tpos discnumber disc disk wm/partofset",
    "disc_total": "disctotal totaldiscs",
    "date": "tdrc tyer date year ©day wm/year icrd daterecorded tdrl datereleased originationdate tdor originaldate",
    "description": "ldes synopsis tdes desc description comm comment comments ©cmt icmt anno isbj",
    "keywords": "tkwd keywords keyw ikey",
    "language": "tlan language wm/language ilng",
    "license": "license wcop tcop copyright cprt ©cpy icop (c)",
    "lyrics": "uslt lyrics unsyncedlyrics ©lyr wm/lyrics",
    "cue_sheet": "cuesheet",
}
FILLERS = re.compile(r"[ _-]")
# "3" or "3/12".
POSITION = re.compile(r"\s*(\d{1,9})?\s*(?:(?:/|of)\s*(\d{1,9}))?")
LIST_SEPARATOR = re.compile(r";| / |\0")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# In a cue sheet. A time is minutes, seconds and 75ths.
CUE_TRACK = re.compile(r"^[ \t]*TRACK\s", re.MULTILINE | re.IGNORECASE)
CUE_TITLE = re.compile(r'^[ \t]*TITLE[ \t]+"?([^\r\n]*)', re.MULTILINE | re.IGNORECASE)
CUE_START = re.compile(r"INDEX\s+0?1\s+(\d{1,4}):(\d\d):(\d\d)", re.IGNORECASE)
FRONT_COVER = 3


@dataclass
class Tags:
    values: dict[str, list[str]] = field(default_factory=dict)
    # Each with its ID3 picture type.
    pictures: list[tuple[int, bytes]] = field(default_factory=list)
    chapters: list[Chapter] = field(default_factory=list)
    timed_lyrics: list[TimedLine] = field(default_factory=list)

    def add(self, name: str, texts: Iterable[str]) -> None:
        if filled := [text for text in texts if text.strip(" \t\r\n\0\ufeff")]:
            self.values.setdefault(FILLERS.sub("", name.lower()), []).extend(filled)

    def fields(self) -> dict[str, list[str]]:
        known = {
            key: [self.values[name] for name in names.split() if name in self.values] for key, names in NAMES.items()
        }
        known["date"] = [[date] for texts in known["date"] for text in texts if (date := _date(text))]
        return {key: list(dict.fromkeys(choices[0])) for key, choices in known.items() if choices}


def describe(found: list[Tags], draft: Draft) -> None:
    """Each field comes from the first of the tags that has it."""
    record = draft.record
    fields = ChainMap(*(tags.fields() for tags in found))
    record.title = _joined(fields, "title")
    record.authors = [name for text in _listed(fields, "artist") for name in _artists(text)]
    record.description = "\n".join(fields.get("description", []))
    record.keywords = [word for text in _listed(fields, "keywords") for word in text.split(",")]
    record.created = _joined(fields, "date")
    record.language = _joined(fields, "language")
    record.license = _joined(fields, "license")
    _attach_cover([picture for tags in found for picture in tags.pictures], draft)
    if not (record.audio or fields):
        return
    audio = record.audio = record.audio or Audio()
    audio.album = _joined(fields, "album")
    audio.album_artist = _joined(fields, "album_artist")
    audio.composer = _joined(fields, "composer")
    audio.track, audio.track_total = _position(fields, "track")
    audio.disc, audio.disc_total = _position(fields, "disc")
    audio.genres = [name for name in dict.fromkeys(TCON(text=_listed(fields, "genre")).genres) if name != "Unknown"]
    # The fullest list, since some kinds hold only 255.
    lists = [_cue_sheet(text) for text in fields.get("cue_sheet", [])] + [tags.chapters for tags in found]
    audio.chapters = _closed(max(lists, key=len, default=[]), audio.duration)
    timed = next((tags.timed_lyrics for tags in found if tags.timed_lyrics), [])
    write_lyrics(fields.get("lyrics", []), timed, draft)


def _date(text: str) -> str | None:
    """Of "℗ 2004", "2004/2011" or "05/06/2004", the first year is certain."""
    return iso_date(text) or (year[0] if (year := YEAR.search(text)) and "01-01" not in text else None)


def _cue_sheet(text: str) -> list[Chapter]:
    chapters = []
    for track in CUE_TRACK.split(text)[1:]:
        if start := CUE_START.search(track):
            title = found[1].strip().removesuffix('"') if (found := CUE_TITLE.search(track)) else None
            chapters.append(Chapter(title, round(int(start[1]) * 60 + int(start[2]) + int(start[3]) / 75, 3), None))
    return chapters


def _joined(fields: Mapping[str, list[str]], key: str) -> str | None:
    return "; ".join(fields.get(key, [])) or None


def _listed(fields: Mapping[str, list[str]], key: str) -> list[str]:
    return [part.strip() for text in fields.get(key, []) for part in LIST_SEPARATOR.split(text) if part.strip()]


def _artists(text: str) -> list[str]:
    """A bare slash parts full names only: "AC/DC" is one artist."""
    names = text.split("/")
    return names if all(len(name.split()) > 1 and len(name.split()[-1]) > 1 for name in names) else [text]


def _position(fields: Mapping[str, list[str]], key: str) -> tuple[int | None, int | None]:
    number, total = _numbers(_joined(fields, key))
    return number, total or _numbers(_joined(fields, f"{key}_total"))[0]


def _numbers(text: str | None) -> tuple[int | None, int | None]:
    found = POSITION.match(text or "")
    number, total = found.groups("0") if found else ("0", "0")
    return int(number) or None, int(total) or None


def _closed(chapters: list[Chapter], duration: float | None) -> list[Chapter]:
    """In order, with a chapter that states no end lasting until the next."""
    ordered = sorted(chapters, key=lambda chapter: chapter.start)
    for chapter, end in zip(ordered, [*(later.start for later in ordered[1:]), duration], strict=False):
        if chapter.end is None or chapter.end <= chapter.start:
            chapter.end = end if end is not None and end >= chapter.start else None
    return ordered


def _attach_cover(pictures: list[tuple[int, bytes]], draft: Draft) -> None:
    for _, data in sorted(pictures, key=lambda picture: picture[0] != FRONT_COVER):
        # The type that the tag declares is often wrong, and the data may be a mere link.
        if data and (image := filetype.image_match(data)):
            draft.attach("cover", data, image.mime)
            return
