"""Takes a source, and all that it holds, to their formats, and turns whatever happens there into records."""

import io
import logging
import pkgutil
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from msgspec.structs import replace

from mediacrawl_extractors.detect import HEAD_SIZE, detect_type
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import (
    Corrupt,
    Empty,
    ExtractionError,
    PluginCrash,
    StorageError,
    TooLarge,
    Unsupported,
)
from mediacrawl_extractors.fingerprints import add_fingerprints
from mediacrawl_extractors.io.allowance import MAX_DEPTH, Allowance
from mediacrawl_extractors.io.assets import save_asset, sha256_of
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.io.spool import Spool
from mediacrawl_extractors.mailboxes import member_at
from mediacrawl_extractors.model import Asset, Mail, Problem, Record, new_record
from mediacrawl_extractors.pending import leave_inputs
from mediacrawl_extractors.readers import read_as
from mediacrawl_extractors.registry import MAILBOXES, MANIFESTS, formats_by_mime, size_limit, suffix_of
from mediacrawl_extractors.source import ReadOptions, Source
from mediacrawl_extractors.text.language import settle_language
from mediacrawl_extractors.text.normalize import clean_line
from mediacrawl_extractors.urls.naming import saved_name

log = logging.getLogger(__name__)

# Told which record is being worked on, and how many seconds it asks for beyond the usual limit.
Heartbeat = Callable[[Record, float], None]
# These hold no other files, so they need not be read when they are not wanted.
MEDIA = ("audio", "video", "image")


def extract(
    source: Source,
    options: ReadOptions | None = None,
    heartbeat: Heartbeat | None = None,
    fatal: Mapping[str, Problem] | None = None,
) -> list[Record]:
    """The source's record and then its children's, in this process and with no time or memory limit.

    Members whose source is in `fatal` get that problem unread. Only StorageError is raised.
    Call it from one thread at a time: PDFium is not thread-safe, even across documents.
    """
    return Dispatcher(options or ReadOptions(), heartbeat, fatal or {}).extract(source)


class Dispatcher:
    """Serves one source."""

    def __init__(self, options: ReadOptions, heartbeat: Heartbeat | None, fatal: Mapping[str, Problem]) -> None:
        self.options, self.heartbeat, self.fatal = options, heartbeat, fatal
        self.records: list[Record] = []
        self.allowance = Allowance(0, options.max_size)
        self.depth = 0
        self.names: Counter[str] = Counter()

    def extract(self, source: Source) -> list[Record]:
        with self._drafting(new_record(source.name), source.filename, source.url) as draft:
            self.allowance = Allowance(source.size, self.options.max_size)
            if source.reader:
                pkgutil.resolve_name(source.reader)(source, draft)
            elif source.slot:
                self.allowance = Allowance(0, self.options.max_size)
                self._read_member(member_at(source, source.slot), draft)
            else:
                self._read(source, draft)
        inherited: dict[str | None, list[str]] = {}
        for record in self.records:
            record.opt_out = inherited[record.id] = sorted({*record.opt_out, *inherited.get(record.parent, ())})
        return self.records

    def allow(self, draft: Draft, seconds: float) -> None:
        if self.heartbeat:
            self.heartbeat(draft.record, seconds)

    def embed(self, parent: Draft, member: Member) -> Record:
        self.allowance.admit_member()
        name = clean_line(member.name) or "unnamed"
        record = new_record(self._unique(f"{parent.record.source}!/{name}"), parent.record.id)
        self.depth += 1
        with self._drafting(record, name) as draft:
            if problem := self.fatal.get(record.source):
                record.status, record.error = "error", problem
            elif self.depth > MAX_DEPTH:
                raise TooLarge(f"it is nested more than {MAX_DEPTH} files deep")
            else:
                self._read_member(member, draft)
        self.depth -= 1
        self.allowance.text += len(record.text or "")
        parent.allow()
        return record

    @contextmanager
    def _drafting(self, record: Record, filename: str, url: str | None = None) -> Iterator[Draft]:
        self.records.append(record)
        draft = Draft(record, self.options, self, url)
        try:
            yield draft
        except StorageError:
            raise
        except BaseException as error:
            # A panic in a library written in Rust is no Exception, and its class cannot be imported.
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            _note_failure(draft, error, has_children=self.records[-1] is not record)
        draft.finish()
        record.filename = saved_name(filename, record.mime)
        if draft.wants("language"):
            settle_language(record)

    def _unique(self, source: str) -> str:
        """Containers allow two members of one name."""
        unique = source
        while self.names[unique]:
            self.names[source] += 1
            unique = f"{source} ({self.names[source]})"
        self.names[unique] = 1
        return unique

    def _read_member(self, member: Member, draft: Draft) -> None:
        try:
            with Spool(self.options.scratch, 0) as spool:
                self._read(self._unpack(member, draft, spool), draft, member.is_kept)
        finally:
            if member.folder:
                draft.record.mail = replace(draft.record.mail or Mail(), folder=clean_line(member.folder))

    def _unpack(self, member: Member, draft: Draft, spool: Spool) -> Source:
        record, filename = draft.record, member.name.replace("\\", "/").rpartition("/")[2]
        record.size = member.size
        with io.BytesIO(member.content) if isinstance(member.content, bytes) else member.content() as content:
            chunk = content.read(HEAD_SIZE)
            likely = detect_type(Source(record.source, chunk, None, member.declared_type, filename)) if chunk else ""
            spool.limit = size_limit(likely, self.options.max_size)
            if (member.size or 0) > spool.limit:
                _set_type(record, likely)
                advice = "; a mailbox that is unpacked has no limit" if likely in MAILBOXES else ""
                raise TooLarge(f"{TooLarge.over(spool.limit)}{advice}")
            while chunk:
                self.allowance.expand(len(chunk))
                spool.write(chunk)
                draft.allow()
                chunk = content.read(MB)
        return spool.source(record.source, filename, member.declared_type)

    def _read(self, source: Source, draft: Draft, is_kept: bool = False) -> None:
        record = draft.record
        record.size = source.size
        if not record.size:
            raise Empty("it is empty")
        mime = detect_type(source)
        _set_type(record, mime)
        is_media = record.kind in MEDIA and mime not in MANIFESTS
        if is_media and self.options.kinds and record.kind not in self.options.kinds:
            raise Unsupported("--kinds rules it out")
        is_unlimited = source.is_shallow and mime in MAILBOXES and not self.options.max_size
        if record.size > (limit := size_limit(mime, self.options.max_size)) and not is_unlimited:
            raise TooLarge.over(limit)
        draft.allow(record.size / MB)
        with source.open() as content:
            record.sha256 = None if source.rendered else source.sha256
            if not record.sha256 and draft.wants("sha256"):
                record.sha256 = sha256_of(content)
            # A crawl passes through many pages on its way to the kinds that are wanted.
            is_passed = record.kind == "html" and self.options.kinds and "html" not in self.options.kinds
            if is_kept or (self.options.keep_files and not is_passed):
                folder = self.options.folder
                path = save_asset(folder, content, suffix_of(mime), record.sha256) if folder else None
                record.assets.append(Asset("original", path, mime))
        read_as(mime, source, draft)
        add_fingerprints(source, draft)
        leave_inputs(source, draft)


def _set_type(record: Record, mime: str) -> None:
    record.mime, record.kind = mime, formats_by_mime()[mime].kind if mime in formats_by_mime() else "other"


def _note_failure(draft: Draft, error: BaseException, has_children: bool) -> None:
    record = draft.record
    status, code = Corrupt.status, Corrupt.code
    message = f"it cannot be read as {record.mime or 'a file'}: it is damaged, or laid out in an unknown way"
    if isinstance(error, ExtractionError):
        status, code, message = error.status, error.code, str(error)
        if isinstance(error, PluginCrash):
            _keep_exception(record, error.__cause__ or error)
    elif isinstance(error, MemoryError):
        code, message = "memory", "reading it took more memory than there is"
    elif isinstance(error, ImportError):
        code, message = "missing_program", f"its extractor cannot be loaded: {error}"
    elif isinstance(error, EOFError):
        message = "it is cut short"
    elif isinstance(error, OSError) and record.sha256 is None and record.parent is None:
        code, message = "unreadable", error.strerror or str(error)
    else:
        _keep_exception(record, error)
        if _is_our_bug(error):
            code = "crash"
            message = f"a bug in mediacrawl stopped its reading ({type(error).__name__}); --verbose shows where"
    if draft.has_text or has_children:
        draft.missing(code, message[:500])
    else:
        record.status, record.error = status, Problem(code, message[:500])


def _keep_exception(record: Record, error: BaseException) -> None:
    log.debug("the reader of %s failed", record.source, exc_info=error)
    record.raw["exception"] = repr(error)[:500]


def _is_our_bug(error: BaseException) -> bool:
    """Libraries and codecs raise what they like at damage. A reader says `Corrupt`, so anything else is a slip."""
    if type(error).__module__ != "builtins" or isinstance(error, OSError | UnicodeError):
        return False
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__")).partition(".")[0] == __package__
