"""What `analyze` compares records by, taken while their content is at hand."""

from mediacrawl_extractors.fingerprints.style import style_of
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.source import Source


def add_fingerprints(source: Source, record: Record) -> None:
    if record.kind == "html":
        record.style = style_of(source.read())
    elif record.audio:
        from mediacrawl_extractors.fingerprints.sound import sound_print

        record.audio.fingerprint = sound_print(source, record.audio.duration)
