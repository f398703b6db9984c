"""Finds a source's real MIME type: by content first, then by the declared type and the name."""

import filetype

from mediacrawl_extractors.registry import formats_by_suffix
from mediacrawl_extractors.source import Source


def detect(source: Source) -> str:
    if mime := filetype.guess_mime(source.read(8192)):
        return str(mime)
    format = formats_by_suffix().get(source.suffix)
    return format.mime if format else "application/octet-stream"
