"""Takes a source to its format, and turns whatever happens there into a record."""

import pkgutil
from collections.abc import Callable

from mediacrawl_extractors.assets import sha256_of
from mediacrawl_extractors.detect import detect
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Empty, ExtractionError, StorageError, TooLarge, Unsupported
from mediacrawl_extractors.language import settle_language
from mediacrawl_extractors.model import Problem, Record, new_record
from mediacrawl_extractors.registry import STREAMED, formats
from mediacrawl_extractors.source import Options, Source

# Told which record is being worked on, and how many seconds it asks for beyond the usual limit.
Heartbeat = Callable[[Record, float], None]


def extract(source: Source, options: Options | None = None, heartbeat: Heartbeat | None = None) -> list[Record]:
    """The source's record, in this process and with no time or memory limit. Only StorageError is raised."""
    return Dispatcher(options or Options(), heartbeat).extract(source)


class Dispatcher:
    def __init__(self, options: Options, heartbeat: Heartbeat | None) -> None:
        self.options = options
        self.heartbeat = heartbeat

    def extract(self, source: Source) -> list[Record]:
        draft = Draft(new_record(source.name), self.options, self, source.url)
        try:
            self._read(source, draft)
        except StorageError:
            raise
        except Exception as error:
            _note_failure(draft, error)
        draft.finish()
        settle_language(draft.record)
        return [draft.record]

    def allow(self, draft: Draft, seconds: float) -> None:
        if self.heartbeat:
            self.heartbeat(draft.record, seconds)

    def _read(self, source: Source, draft: Draft) -> None:
        record = draft.record
        record.size = source.size
        if not record.size:
            raise Empty("it is empty")
        record.mime = detect(source)
        format = formats().get(record.mime)
        record.kind = format.kind if format else "other"
        limit = self.options.max_size or (format.max_size if format else STREAMED)
        if record.size > limit:
            raise TooLarge.over(limit)
        draft.allow(record.size / 1e6)
        with source.open() as content:
            record.sha256 = sha256_of(content)
            if self.options.keep_files:
                content.seek(0)
                draft.attach("original", content, record.mime)
        if format is None:
            raise Unsupported(f"no extractor reads {record.mime}")
        pkgutil.resolve_name(format.reader)(source, draft)


def _note_failure(draft: Draft, error: Exception) -> None:
    status, code, message = Corrupt.status, Corrupt.code, f"it cannot be read as {draft.record.mime}: {error!r}"
    if isinstance(error, ExtractionError):
        status, code, message = error.status, error.code, str(error)
    elif isinstance(error, MemoryError):
        code, message = "memory", "reading it took more memory than there is"
    elif isinstance(error, ImportError):
        code, message = "missing_program", f"its extractor cannot be loaded: {error}"
    elif isinstance(error, OSError) and draft.record.sha256 is None:
        code, message = "unreadable", error.strerror or str(error)
    if draft.has_text:
        draft.missing(code, message[:500])
    else:
        draft.record.status, draft.record.error = status, Problem(code, message[:500])
