"""What a stream's manifest says, in the same terms for HLS and DASH. Nothing that it names is opened here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from mediacrawl_extractors.errors import Corrupt, Encrypted, TooLarge, Unsupported

# More than two days, at two seconds each.
MAX_ENTRIES = 100_000
# For all addresses together, which templates and variables can make far longer than the manifest.
MAX_ADDRESS_BYTES = 100_000_000
# Where a range of bytes stops if it runs to the end of its file.
OPEN_END = 2**62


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
    # Other addresses of the same file.
    mirrors: tuple[str, ...] = ()


class Excerpt(NamedTuple):
    """The part of a track that its period plays."""

    # Seconds by the track's own clock.
    start: float
    duration: float | None


@dataclass(frozen=True)
class MediaSegment:
    part: Part
    # Seconds into the stream, and its length. Both may be rounded.
    start: float
    duration: float
    # What a decoder must read first: the header of a fragmented MP4.
    header: Part | None = None
    # When its period starts. Each period, such as an advert, has its own clock and may have its own encoding.
    period: float = 0
    # The manifest admits that it does not have this one.
    is_gap: bool = False
    excerpt: Excerpt | None = None


@dataclass(frozen=True)
class Rendition:
    """The stream in one quality, or its sound or subtitles in one language."""

    # The address of the manifest with its segments, or a function that gives that manifest.
    listing: "str | Callable[[], Manifest]"
    # As the format names them.
    attributes: dict[str, str]
    bandwidth: float = 0
    # The picture's shorter side, so 720 for 720p even when upright; 0 if it is not stated.
    lines: float = 0
    has_only_sound: bool = False
    # That of its subtitles or its sound, as declared.
    language: str | None = None
    # What a player would start with, where these are not in the rendition's own segments.
    sound: "Rendition | None" = None
    subtitles: "Rendition | None" = None


@dataclass
class Manifest:
    """It lists either variants or segments."""

    protocol: Literal["hls", "dash"]
    segments: list[MediaSegment] = field(default_factory=list)
    variants: list[Rendition] = field(default_factory=list)
    # All of its separate sounds and subtitles.
    alternatives: list[Rendition] = field(default_factory=list)
    # In how many languages it offers its sound.
    sound_tracks: int = 0
    ended: bool = False
    # The scheme that locks it, unless a plain key opens it.
    protection: str | None = None
    title: str | None = None
    # What the playlists that it lists may import.
    variables: dict[str, str] = field(default_factory=dict)

    def facts(self) -> dict[str, Any]:
        facts = {
            "variants": [variant.attributes for variant in self.variants],
            "media": [alternative.attributes for alternative in self.alternatives],
            "segments": len(self.segments),
            "duration": round(sum(segment.duration for segment in self.segments), 3),
        }
        return {name: value for name, value in facts.items() if value}

    def check_readable(self) -> None:
        if self.protection:
            raise Protected(f"the stream is protected by DRM ({self.protection[:100]})")
        if not self.ended and (self.segments or self.protocol == "dash"):
            raise Live("it is a live stream: its playlist has no end")
        if not self.variants and not self.segments:
            raise Corrupt("the playlist lists no segments")


class ManifestLimit:
    """Refuses a manifest that lists too much."""

    def __init__(self) -> None:
        self._entries = self._bytes = 0

    def add(self, address_bytes: int, entries: int = 1) -> None:
        self._entries, self._bytes = self._entries + entries, self._bytes + address_bytes
        if self._entries > MAX_ENTRIES:
            raise TooLarge(f"the playlist has more than {MAX_ENTRIES:,} entries")
        if self._bytes > MAX_ADDRESS_BYTES:
            raise TooLarge(f"the playlist's addresses come to more than {MAX_ADDRESS_BYTES:,} bytes")
