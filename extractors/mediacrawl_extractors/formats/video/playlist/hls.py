"""Parses an HLS playlist (RFC 8216). Addresses stay as they are written: nothing is resolved or opened."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.playlist.manifest import Manifest, ManifestLimit, MediaSegment, Part, Rendition

LINE = re.compile(r"[^\r\n]+")
ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]++) *= *(?:"([^"]*)"|([^,]*))')
NUMBER = re.compile(r"\d{1,20}(?:\.\d+)?")
BYTE_RANGE = re.compile(r"(\d{1,18})(?:@(\d{1,18}))?")
VECTOR = re.compile(r"(?:0x)?([0-9a-f]{1,32})", re.IGNORECASE)
VARIABLE = re.compile(r"\{\$([\w-]++)\}")
SOUND_CODECS = ("mp4a", "ac-3", "ec-3", "ac-4", "opus", "flac", "alac", "mp3")


def parse(text: str, url: str = "", imported: dict[str, str] | None = None) -> Manifest:
    """Variables may come from the query of its own `url`, and be `imported` from the playlist that listed it."""
    parser = _Parser(url, imported or {})
    for found in LINE.finditer(text):
        line = parser.substitute(found[0].strip().lstrip("\ufeff"))
        if line.startswith("#"):
            name, _, value = line.partition(":")
            parser.read_tag(name.upper().removeprefix("#").removeprefix("EXT-X-"), value.strip())
        elif line:
            parser.read_address(line)
    _pair_alternatives(parser.playlist)
    parser.playlist.sound_tracks = _count_sounds(parser.playlist)
    return parser.playlist


def _count_sounds(playlist: Manifest) -> int:
    """Groups repeat the same tracks in other qualities, and may name them otherwise."""
    sounds = [each for each in playlist.alternatives if each.attributes.get("TYPE") == "AUDIO"]
    languages = {each.attributes.get("LANGUAGE", "").lower() for each in sounds} - {""}
    unnamed = Counter(each.attributes.get("GROUP-ID") for each in sounds if not each.attributes.get("LANGUAGE"))
    return max(len(languages), *unnamed.values(), 0)


def _pair_alternatives(playlist: Manifest) -> None:
    first: dict[tuple[str | None, str | None], Rendition] = {}
    for each in sorted(playlist.alternatives, key=_rank):
        first.setdefault((each.attributes.get("TYPE"), each.attributes.get("GROUP-ID")), each)

    def chosen(variant: Rendition, kind: str) -> Rendition | None:
        found = first.get((kind, variant.attributes.get(kind)))
        return found if found and found.listing not in ("", variant.listing) else None

    def paired(variant: Rendition) -> Rendition:
        sound = None if variant.has_only_sound else chosen(variant, "AUDIO")
        # An alternative without an address describes the sound in the variant's own segments.
        heard = first.get(("AUDIO", variant.attributes.get("AUDIO")))
        language = heard.language if heard and (sound or not chosen(variant, "AUDIO")) else None
        return replace(variant, language=language, sound=sound, subtitles=chosen(variant, "SUBTITLES"))

    playlist.variants = list(map(paired, playlist.variants))


def _rank(alternative: Rendition) -> tuple[bool, ...]:
    """Forced subtitles hold only the odd line in a foreign language, and a description talks over the programme."""
    stated = alternative.attributes
    is_description = "describes-video" in stated.get("CHARACTERISTICS", "")
    return (
        stated.get("FORCED") == "YES",
        stated.get("DEFAULT") != "YES",
        is_description,
        stated.get("AUTOSELECT") != "YES",
    )


def _variant(uri: str, stated: dict[str, str]) -> Rendition:
    lines = min(map(_number, stated.get("RESOLUTION", "").lower().split("x")))
    is_sound = all(codec.strip().startswith(SOUND_CODECS) for codec in stated.get("CODECS", "").lower().split(","))
    return Rendition(uri, stated, _number(stated.get("BANDWIDTH", "")), lines, is_sound and not lines)


class _Parser:
    """A tag describes the next address or, like a key, all that follow."""

    def __init__(self, url: str, imported: dict[str, str]) -> None:
        self.playlist, self.tally, self.imported = Manifest("hls"), ManifestLimit(), imported
        pairs = (pair.partition("=") for pair in reversed(url.partition("?")[2].split("&")))
        self.query = {name: unquote(value) for name, _, value in pairs}
        self.first_number = 0
        self.time = self.period = 0.0
        self.pending: dict[str, str] = {}
        self.header: Part | None = None
        self.plain_key: dict[str, str] = {}
        self.protection: str | None = None

    def substitute(self, line: str) -> str:
        def value(reference: re.Match[str]) -> str:
            text = self.playlist.variables.get(reference[1], reference[0])
            self.tally.add(len(text), entries=0)
            return text

        return VARIABLE.sub(value, line)

    def read_tag(self, name: str, value: str) -> None:
        match name:
            case "EXTINF" | "BYTERANGE" | "GAP" | "STREAM-INF":
                self.pending[name] = value
            case "DISCONTINUITY":
                self.period = self.time
            case "ENDLIST":
                self.playlist.ended = True
            case "PLAYLIST-TYPE" if value.upper() == "VOD":
                self.playlist.ended = True
            case "MEDIA-SEQUENCE":
                self.first_number = int(value) if re.fullmatch(r"\d{1,20}", value) else 0
            case "DEFINE":
                self._define(_attributes(value))
            case "KEY":
                self._read_key(_attributes(value))
            case "MAP":
                stated = _attributes(value)
                self.header = self._part(stated.get("URI", ""), stated.get("BYTERANGE"), 0)
            case "MEDIA":
                self.tally.add(0)
                stated = _attributes(value)
                uri = stated.pop("URI", "")
                self.playlist.alternatives.append(Rendition(uri, stated, language=stated.get("LANGUAGE")))

    def read_address(self, uri: str) -> None:
        self.tally.add(0)
        tags, self.pending = self.pending, {}
        segments = self.playlist.segments
        if "STREAM-INF" in tags:
            self.playlist.variants.append(_variant(uri, _attributes(tags["STREAM-INF"])))
            return
        before = segments[-1].part.span if segments and segments[-1].part.uri == uri else None
        part = self._part(uri, tags.get("BYTERANGE"), before.stop if before else 0)
        duration = _number(tags.get("EXTINF", ""))
        segments.append(MediaSegment(part, self.time, duration, self.header, self.period, "GAP" in tags))
        self.time += duration
        if self.protection and not self.plain_key:
            self.playlist.protection = self.protection

    def _define(self, stated: dict[str, str]) -> None:
        for attribute, values in (("IMPORT", self.imported), ("QUERYPARAM", self.query)):
            if (name := stated.get(attribute, "")) in values:
                self.playlist.variables[name] = values[name]
        if "NAME" in stated:
            self.playlist.variables[stated["NAME"]] = stated.get("VALUE", "")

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


def _attributes(text: str) -> dict[str, str]:
    return {name.upper(): quoted or bare.strip() for name, quoted, bare in ATTRIBUTE.findall(text)}


def _number(text: str) -> float:
    return float(found[0]) if (found := NUMBER.match(text)) else 0
