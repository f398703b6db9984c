"""What a source's declared type and name say about it."""

from mediacrawl_extractors.detect.mail import MAILDIR_FILE
from mediacrawl_extractors.registry import MAIL, formats_by_mime, formats_by_suffix
from mediacrawl_extractors.source import Source

ALIASES = {
    "application/x-pdf": "application/pdf",
    "application/x-gzip": "application/gzip",
    "application/x-zip-compressed": "application/zip",
    "application/x-mpegurl": "application/vnd.apple.mpegurl",
    "application/javascript": "text/javascript",
    "application/x-javascript": "text/javascript",
    "application/csv": "text/csv",
    "text/xml": "application/xml",
    "text/rtf": "application/rtf",
    "text/x-markdown": "text/markdown",
    "audio/mp3": "audio/mpeg",
    "audio/x-flac": "audio/flac",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
    "audio/x-aiff": "audio/aiff",
    "audio/x-m4a": "audio/mp4",
    "video/x-m4v": "video/mp4",
    "image/jpg": "image/jpeg",
    "image/apng": "image/png",
}


def canonical(mime: str) -> str:
    return ALIASES.get(mime, mime)


def hinted_type(source: Source) -> str | None:
    """The declared type if it is one that we know, else the type that the name suggests."""
    declared = canonical((source.declared_type or "").partition(";")[0].strip().lower())
    format = formats_by_suffix().get(source.suffix)
    named = MAIL if MAILDIR_FILE.search(source.name) else format.mime if format else None
    # Servers say text/plain of whatever they do not know.
    if declared == "text/plain":
        return named or declared
    return declared if declared in formats_by_mime() else named


def is_textual(mime: str) -> bool:
    return mime.startswith(("text/", "message/")) or mime.endswith(
        ("/xml", "+xml", "json", "subrip", "mpegurl", "mbox")
    )
