"""Videos: their facts, subtitles, shots and keyframes."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    # Recordings use this package's container module, and must not pay for loading the rest.
    from mediacrawl_extractors.formats.video.reader import read_video

    read_video(source, draft)
