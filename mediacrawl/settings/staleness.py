"""The part of the settings that decides what record some bytes give."""

import hashlib

from msgspec.structs import replace

from mediacrawl.settings import OPTIONS, Settings
from mediacrawl_extractors.source import ReadOptions


def extraction_options(settings: Settings, folder: str | None = None, scratch: str | None = None) -> ReadOptions:
    """Each option is the setting of the same name."""
    return ReadOptions(
        folder, scratch, **{name: getattr(settings, name) for name in ReadOptions.__struct_fields__ if name in OPTIONS}
    )


def fingerprint(settings: Settings) -> str:
    """Changes with any setting that would give the same bytes another record. No secret goes into it."""
    options = replace(extraction_options(settings), password=())
    described = repr((options, settings.render, settings.screenshots, settings.sites, settings.assets))
    return hashlib.sha256(described.encode()).hexdigest()[:8]
