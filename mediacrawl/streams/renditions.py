"""Chooses among the renditions that a stream offers."""

from mediacrawl_extractors import Rendition

# 720p and the sizes just above it. More costs time and bandwidth, and shows no more shots.
MOST_LINES = 800
# Bits a second that 720p takes, for renditions that state no size.
MOST_BANDWIDTH = 4_000_000


def by_preference(variants: list[Rendition]) -> list[Rendition]:
    """From the best that is not too large downwards, then the larger ones upwards, and last those without pictures."""
    return sorted(variants, key=_rank)


def _rank(variant: Rendition) -> tuple[bool, bool, float, float]:
    too_large = variant.lines > MOST_LINES if variant.lines else variant.bandwidth > MOST_BANDWIDTH
    direction = 1 if too_large else -1
    return variant.has_only_sound, too_large, direction * variant.lines, direction * variant.bandwidth
