"""Parses an HLS playlist (RFC 8216). Addresses stay as they are written: nothing is resolved or opened."""

import re
from dataclasses import dataclass, field

from mediacrawl_extractors.errors import Corrupt, Encrypted, TooLarge, Unsupported

# More than two days, at two seconds each.
MAX_ENTRIES = 100_000
LINE = re.compile(r"[^\r\n]+")
ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]++) *= *(?:"([^"]*)"|([^,]*))')
NUMBER = re.compile(r"\d{1,20}(?:\.\d+)?")
BYTE_RANGE = re.compile(r"(\d{1,18})(?:@(\d{1,18}))?")
VECTOR = re.compile(r"(?:0x)?([0-9a-f]{1,32})", re.IGNORECASE)


class Live(Unsupported):
    code = "live"


class Protected(Encrypted):
    code = "drm"


@dataclass(frozen=True)
class Part:
    """A file, or a range of its bytes."""

    uri: str
    span: range | None = None
    # Where its AES-128 key is, if it is encrypted.
    key: str | None = None
    vector: int = 0


@dataclass(frozen=True)
class MediaSegment:
    part: Part
    duration: float
    # What a decoder must read first: the header of a fragmented MP4.
    header: Part | None
    # The playlist admits that it does not have this one.
    is_gap: bool
    # A discontinuity lies somewhere before it, so its timestamps do not continue those of the first segment.
    is_spliced: bool


@dataclass(frozen=True)
class Rendition:
    """A further playlist: the stream in one quality, or its sound or subtitles in one language."""

    uri: str
    attributes: dict[str, str]

    @property
    def bandwidth(self) -> float:
        return _number(self.attributes.get("BANDWIDTH", ""))

    @property
    def lines(self) -> float:
        """The picture's shorter side, so 720 for 720p even when upright; 0 if it is not stated."""
        return min(map(_number, self.attributes.get("RESOLUTION", "").lower().split("x")))


@dataclass
class Playlist:
    segments: list[MediaSegment] = field(default_factory=list)
    variants: list[Rendition] = field(default_factory=list)
    alternatives: list[Rendition] = field(default_factory=list)
    ended: bool = False
    # The scheme that locks it, unless a plain key opens it.
    protection: str | None = None

    @property
    def duration(self) -> float:
        return round(sum(segment.duration for segment in self.segments), 3)

    def check_readable(self) -> None:
        if self.protection:
            raise Protected(f"the stream is protected by DRM ({self.protection[:100]})")
        if not self.variants and not self.segments:
            raise Corrupt("the playlist lists no segments")
        if not self.variants and not self.ended:
            raise Live("it is a live stream: its playlist has no end")


def parse(text: str) -> Playlist:
    parser = _Parser()
    for found in LINE.finditer(text):
        line = found[0].strip().lstrip("\ufeff")
        if line.startswith("#"):
            name, _, value = line.partition(":")
            parser.read_tag(name.upper().removeprefix("#").removeprefix("EXT-X-"), value.strip())
        elif line:
            parser.read_address(line)
    return parser.playlist


class _Parser:
    """A tag describes the next address or, like a key, all that follow."""

    def __init__(self) -> None:
        self.playlist = Playlist()
        self.entries = 0
        self.first_number = 0
        self.spliced = False
        self.pending: dict[str, str] = {}
        self.header: Part | None = None
        self.plain_key: dict[str, str] = {}
        self.protection: str | None = None

    def read_tag(self, name: str, value: str) -> None:
        match name:
            case "EXTINF" | "BYTERANGE" | "GAP" | "STREAM-INF":
                self.pending[name] = value
            case "DISCONTINUITY":
                self.spliced = bool(self.playlist.segments)
            case "ENDLIST":
                self.playlist.ended = True
            case "PLAYLIST-TYPE" if value.upper() == "VOD":
                self.playlist.ended = True
            case "MEDIA-SEQUENCE":
                self.first_number = int(value) if re.fullmatch(r"\d{1,20}", value) else 0
            case "KEY":
                self._read_key(_attributes(value))
            case "MAP":
                stated = _attributes(value)
                self.header = self._part(stated.get("URI", ""), stated.get("BYTERANGE"), 0)
            case "MEDIA":
                self._count_entry()
                stated = _attributes(value)
                self.playlist.alternatives.append(Rendition(stated.pop("URI", ""), stated))

    def read_address(self, uri: str) -> None:
        self._count_entry()
        tags, self.pending = self.pending, {}
        segments = self.playlist.segments
        if "STREAM-INF" in tags:
            self.playlist.variants.append(Rendition(uri, _attributes(tags["STREAM-INF"])))
            return
        before = segments[-1].part.span if segments and segments[-1].part.uri == uri else None
        part = self._part(uri, tags.get("BYTERANGE"), before.stop if before else 0)
        segments.append(MediaSegment(part, _number(tags.get("EXTINF", "")), self.header, "GAP" in tags, self.spliced))
        if self.protection and not self.plain_key:
            self.playlist.protection = self.protection

    def _read_key(self, key: dict[str, str]) -> None:
        """The same segments may be offered under a plain key and under DRM."""
        method, system = key.get("METHOD", "NONE").upper(), key.get("KEYFORMAT", "identity")
        if method == "NONE":
            self.plain_key, self.protection = {}, None
        elif method == "AES-128" and system == "identity" and not key.get("URI", "").startswith("skd:"):
            self.plain_key = key
        else:
            self.protection = method if system == "identity" else system

    def _part(self, uri: str, byte_range: str | None, default_start: int) -> Part:
        span = None
        if byte_range is not None:
            if not (found := BYTE_RANGE.fullmatch(byte_range)) or not int(found[1]):
                raise Corrupt(f"the playlist has a byte range that cannot be read: {byte_range[:60]}")
            start = int(found[2] or default_start)
            span = range(start, start + int(found[1]))
        if not self.plain_key:
            return Part(uri, span)
        stated = VECTOR.fullmatch(self.plain_key.get("IV", ""))
        vector = int(stated[1], 16) if stated else self.first_number + len(self.playlist.segments)
        return Part(uri, span, self.plain_key.get("URI", ""), vector)

    def _count_entry(self) -> None:
        self.entries += 1
        if self.entries > MAX_ENTRIES:
            raise TooLarge(f"the playlist has more than {MAX_ENTRIES:,} entries")


def _attributes(text: str) -> dict[str, str]:
    return {name.upper(): quoted or bare.strip() for name, quoted, bare in ATTRIBUTE.findall(text)}


def _number(text: str) -> float:
    return float(found[0]) if (found := NUMBER.match(text)) else 0
