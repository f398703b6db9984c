"""What a source's declared type and name say about it."""

from mediacrawl_extractors.registry import OOXML, formats, formats_by_suffix
from mediacrawl_extractors.source import Source

UNKNOWN = "application/octet-stream"
ODF = "application/vnd.oasis.opendocument."

SUFFIXES = {
    "text/html": ".html .htm",
    "application/xhtml+xml": ".xhtml",
    "text/plain": ".txt .text .log",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md .markdown",
    "text/css": ".css",
    "text/javascript": ".js .mjs",
    "text/vtt": ".vtt",
    "application/x-subrip": ".srt",
    "application/json": ".json",
    "application/xml": ".xml",
    "application/rss+xml": ".rss",
    "application/atom+xml": ".atom",
    "application/vnd.apple.mpegurl": ".m3u8",
    "message/rfc822": ".eml",
    "application/pdf": ".pdf",
    "application/rtf": ".rtf",
    "application/msword": ".doc .dot",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.ms-powerpoint": ".ppt .pps",
    "application/vnd.ms-outlook": ".msg",
    "application/vnd.visio": ".vsd",
    "application/x-mspublisher": ".pub",
    OOXML + "wordprocessingml.document": ".docx",
    OOXML + "wordprocessingml.template": ".dotx",
    OOXML + "spreadsheetml.sheet": ".xlsx",
    OOXML + "spreadsheetml.template": ".xltx",
    OOXML + "presentationml.presentation": ".pptx",
    OOXML + "presentationml.slideshow": ".ppsx",
    "application/vnd.ms-word.document.macroenabled.12": ".docm",
    "application/vnd.ms-excel.sheet.macroenabled.12": ".xlsm",
    "application/vnd.ms-excel.sheet.binary.macroenabled.12": ".xlsb",
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": ".pptm",
    "application/vnd.ms-visio.drawing": ".vsdx",
    ODF + "text": ".odt",
    ODF + "spreadsheet": ".ods",
    ODF + "presentation": ".odp",
    "application/epub+zip": ".epub",
    "application/zip": ".zip",
    "application/gzip": ".gz .tgz",
    "application/x-tar": ".tar",
    "audio/mpeg": ".mp3",
    "audio/aac": ".aac",
    "audio/flac": ".flac",
    "audio/mp4": ".m4a .m4b",
    "audio/ogg": ".ogg .oga .opus",
    "audio/wav": ".wav",
    "audio/aiff": ".aiff .aif",
    "audio/x-ms-wma": ".wma",
    "video/mp4": ".mp4 .m4v",
    "video/quicktime": ".mov",
    "video/webm": ".webm",
    "video/x-matroska": ".mkv",
    "video/x-msvideo": ".avi",
    "video/x-flv": ".flv",
    "video/x-ms-wmv": ".wmv",
    "video/mpeg": ".mpg .mpeg",
    "video/mp2t": ".ts .m2ts",
    "video/ogg": ".ogv",
    "image/jpeg": ".jpg .jpeg",
    "image/png": ".png",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/tiff": ".tif .tiff",
    "image/bmp": ".bmp",
    "image/heic": ".heic .heif",
    "image/avif": ".avif",
    "image/svg+xml": ".svg",
}
BY_SUFFIX = {suffix: mime for mime, suffixes in SUFFIXES.items() for suffix in suffixes.split()}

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
    named = BY_SUFFIX.get(source.suffix) or (format.mime if format else None)
    # Servers say text/plain of whatever they do not know.
    if declared == "text/plain":
        return named or declared
    return declared if declared in SUFFIXES or declared in formats() else named


def is_textual(mime: str) -> bool:
    return mime.startswith(("text/", "message/")) or mime.endswith(("/xml", "+xml", "json", "subrip", "mpegurl"))
