"""Chooses among the renditions that a stream offers."""

from mediacrawl_extractors.formats.video.playlist.hls import Playlist, Rendition

# 720p and the sizes just above it. More costs time and bandwidth, and shows no more shots.
MOST_LINES = 800
# Bits a second that 720p takes, for renditions that state no size.
MOST_BANDWIDTH = 4_000_000
SOUND_CODECS = ("mp4a", "ac-3", "ec-3", "ac-4", "opus", "flac", "alac", "mp3")


def by_preference(variants: list[Rendition]) -> list[Rendition]:
    """From the best that is not too large downwards, then the larger ones upwards, and last those without pictures."""
    return sorted(variants, key=_rank)


def alternative(master: Playlist, variant: Rendition, kind: str) -> Rendition | None:
    """The AUDIO or SUBTITLES that a player would start with, unless it has no playlist of its own."""
    group = [
        each
        for each in master.alternatives
        if each.attributes.get("TYPE") == kind and each.attributes.get("GROUP-ID") == variant.attributes.get(kind)
    ]
    # Forced subtitles hold only the odd line in a foreign language.
    group.sort(key=lambda each: (each.attributes.get("FORCED") == "YES", each.attributes.get("DEFAULT") != "YES"))
    return group[0] if group and group[0].uri not in ("", variant.uri) else None


def has_only_sound(variant: Rendition) -> bool:
    codecs = variant.attributes.get("CODECS", "").lower().split(",")
    return not variant.lines and all(codec.strip().startswith(SOUND_CODECS) for codec in codecs)


def _rank(variant: Rendition) -> tuple[bool, bool, float, float]:
    too_large = variant.lines > MOST_LINES if variant.lines else variant.bandwidth > MOST_BANDWIDTH
    direction = 1 if too_large else -1
    return has_only_sound(variant), too_large, direction * variant.lines, direction * variant.bandwidth
