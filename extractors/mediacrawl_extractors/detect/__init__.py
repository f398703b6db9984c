"""Finds a source's real MIME type: by content first, then by the declared type and the name."""

import re

from mediacrawl_extractors.detect.containers import OLE_SIGNATURE, ZIP_SIGNATURES, ole_type, zip_type
from mediacrawl_extractors.detect.hints import canonical, hinted_type, is_textual
from mediacrawl_extractors.detect.mail import mail_type
from mediacrawl_extractors.detect.media import has_mp3_frames, media_type
from mediacrawl_extractors.detect.signatures import signed_type
from mediacrawl_extractors.detect.textual import as_text, markup_type, text_type, wide_encoding
from mediacrawl_extractors.registry import BUILT_IN, GENERAL, UNKNOWN, formats_by_mime
from mediacrawl_extractors.source import Source

HEAD_SIZE = 8192
PDF = "application/pdf"
PDF_HEADER = re.compile(rb"%PDF-\d\.\d")
PDF_HEADER_LINE = re.compile(rb"%PDF-\d\.\d[ \t]*(?:[\r\n%]|\Z)")
PDF_OBJECT = re.compile(rb"\d\s+\d+\s+obj\s*<<")
PDF_END = re.compile(rb"startxref\s+\d+\s+%%EOF[\s\0]*\Z")


def detect_type(source: Source) -> str:
    """The canonical MIME type. `source` may hold only the first few kB of a file."""
    head = source.read(HEAD_SIZE)
    hint = hinted_type(source)
    for format in formats_by_mime().values():
        if format.signature and head.startswith(format.signature):
            return format.mime
    if head.startswith(ZIP_SIGNATURES):
        return _refine(zip_type(source, head, hint), hint)
    if head.startswith(OLE_SIGNATURE):
        return ole_type(source, hint)
    if hint == PDF and PDF_HEADER_LINE.match(head):
        return PDF

    if not is_tar(head) and (mime := signed_type(head, hint) or mail_type(source, head, hint)):
        return mime

    text = as_text(head)
    if text is None and (mime := media_type(source, head, hint) or _by_signature(head)):
        return _refine(mime, hint)
    if _is_pdf(source, head, certain=text is None or hint == PDF):
        return PDF
    if text is not None:
        mime = text_type(text, hint)
        return "audio/mpeg" if mime == "text/plain" and _ends_as_mp3(source) else _refine(mime, hint)
    if has_mp3_frames(head):
        return "audio/mpeg"
    if hint and not is_textual(hint):
        return hint
    # Stray control bytes do not stop a browser from showing a page.
    return markup_type(head.decode("latin-1"), hint) or UNKNOWN


def is_tar(head: bytes) -> bool:
    """A tar starts with a member's name, which can look like any format's signature."""
    return head[257:262] == b"ustar"


def _by_signature(head: bytes) -> str | None:
    if is_tar(head):
        return "application/x-tar"
    import filetype

    mime = canonical(filetype.guess_mime(head) or "")
    return mime if mime not in ("", PDF) else None


def _ends_as_mp3(source: Source) -> bool:
    """Players skip any amount of junk before the first frame."""
    with source.open() as stream:
        stream.seek(max(source.size - HEAD_SIZE, 0))
        tail = stream.read()
    return as_text(tail) is None and not wide_encoding(source.read(HEAD_SIZE)) and has_mp3_frames(tail)


def _is_pdf(source: Source, head: bytes, certain: bool) -> bool:
    """Readers accept junk before the header. Text that quotes a header does not also end as a PDF does."""
    header = PDF_HEADER.search(head)
    if header is None:
        return False
    if PDF_HEADER_LINE.match(head) and certain:
        return True
    if not PDF_OBJECT.search(head, header.end()):
        return False
    if certain or header.start() == 0:
        return True
    with source.open() as stream:
        stream.seek(max(source.size - 256, 0))
        return PDF_END.search(stream.read()) is not None


def _refine(mime: str, hint: str | None) -> str:
    """A plug-in's format may be a ZIP, XML or the like with no signature. Its name or declared type then decides."""
    format = formats_by_mime().get(hint) if hint and mime in GENERAL else None
    return format.mime if format and not format.signature and _is_foreign(format.mime) else mime


def _is_foreign(mime: str) -> bool:
    return all(format.mime != mime for format in BUILT_IN)
