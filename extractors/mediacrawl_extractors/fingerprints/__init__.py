"""What `analyze` compares records by, taken while their content is at hand."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.fingerprints.style import style_of
from mediacrawl_extractors.source import Source


def add_fingerprints(source: Source, draft: Draft) -> None:
    record = draft.record
    if record.kind == "html" and draft.wants("style"):
        record.style = style_of(source.read())
    elif record.audio and draft.wants("audio"):
        from mediacrawl_extractors.fingerprints.sound import sound_print

        record.audio.fingerprint = sound_print(source, record.audio.duration)
