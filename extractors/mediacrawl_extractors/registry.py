"""Which MIME types can be read, and by what."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from mediacrawl_extractors.model import Kind
from mediacrawl_extractors.sizes import GB, MB

ENTRY_POINTS = "mediacrawl.formats"
# Size limits by how a format is read, where the user sets none.
STREAMED, IN_MEMORY, MARKUP = 4 * GB, 500 * MB, 50 * MB

OOXML = "application/vnd.openxmlformats-officedocument."


@dataclass(frozen=True)
class Format:
    """One MIME type. Another package adds one with an entry point in the group `mediacrawl.formats`."""

    mime: str
    kind: Kind
    # "module:function", imported when the format first appears and called with a Source and a Draft.
    reader: str
    # Space-separated file name endings, the usual one first.
    suffixes: str = ""
    max_size: int = IN_MEMORY
    # What every such file starts with, for a format that detection does not know.
    signature: bytes = b""


def _built_in(mime: str, kind: Kind, module: str, suffixes: str, max_size: int = IN_MEMORY) -> Format:
    return Format(mime, kind, f"mediacrawl_extractors.formats.{module}:read", suffixes, max_size)


BUILT_IN = (
    _built_in("text/html", "html", "html", ".html .htm", MARKUP),
    _built_in("application/xhtml+xml", "html", "html", ".xhtml", MARKUP),
    _built_in("text/plain", "text", "text", ".txt"),
    _built_in("text/csv", "text", "text", ".csv"),
    _built_in("text/tab-separated-values", "text", "text", ".tsv"),
    _built_in("text/markdown", "text", "text", ".md .markdown"),
    _built_in("application/json", "text", "text", ".json"),
    _built_in("application/xml", "text", "text", ".xml"),
    _built_in("application/pdf", "pdf", "pdf", ".pdf", STREAMED),
    _built_in(OOXML + "wordprocessingml.document", "document", "docx", ".docx"),
    _built_in(OOXML + "spreadsheetml.sheet", "spreadsheet", "xlsx", ".xlsx"),
    _built_in("audio/mpeg", "audio", "audio", ".mp3", STREAMED),
    _built_in("video/mp4", "video", "video", ".mp4 .m4v", STREAMED),
)


@cache
def formats() -> dict[str, Format]:
    """Every format by its MIME type. An installed one replaces a built-in one."""
    installed = [point.load() for point in entry_points(group=ENTRY_POINTS)]
    return {format.mime: format for format in (*BUILT_IN, *installed)}


@cache
def formats_by_suffix() -> dict[str, Format]:
    return {suffix: format for format in formats().values() for suffix in format.suffixes.split()}


def suffix_of(mime: str) -> str:
    """The ending for a file of this type that we write. It never comes from a fetched name."""
    if (format := formats().get(mime)) and format.suffixes:
        return format.suffixes.split()[0]
    return {"image/jpeg": ".jpg", "image/png": ".png"}.get(mime, ".bin")
