"""Which MIME types can be read, and by what."""

import logging
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from mediacrawl_extractors.io.entry_points import entry_points
from mediacrawl_extractors.io.sizes import GB, MB
from mediacrawl_extractors.kinds import Kind

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "mediacrawl.formats"
PLUGIN_LOG = logging.getLogger("mediacrawl.plugins")
# Size limits by how a format is read, where the user sets none.
STREAMED, IN_MEMORY, MARKUP = 4 * GB, 500 * MB, 50 * MB

UNKNOWN = "application/octet-stream"
OOXML = "application/vnd.openxmlformats-officedocument."
PLAYLIST, DASH = "application/vnd.apple.mpegurl", "application/dash+xml"
# These list the parts of a stream.
MANIFESTS = (PLAYLIST, DASH)
SPREADSHEET_XML, WORD_XML = "application/vnd.ms-spreadsheetml", "application/vnd.ms-wordml"
TNEF = "application/vnd.ms-tnef"
ODF = "application/vnd.oasis.opendocument."
MAIL, EMLX, MBOX, PST = "message/rfc822", "message/x-emlx", "application/mbox", "application/vnd.ms-outlook-pst"
# Their modules can also list the messages, and open a single one.
MAILBOXES = {MBOX: "mail.mbox", PST: "mail.pst"}
XPS, PHOTOSHOP, IWORK = "application/vnd.ms-xpsdocument", "image/vnd.adobe.photoshop", "application/vnd.apple."
CAMERA_RAW = {
    "image/x-adobe-dng": ".dng", "image/x-canon-cr2": ".cr2", "image/x-canon-cr3": ".cr3", "image/x-fuji-raf": ".raf",
    "image/x-nikon-nef": ".nef .nrw", "image/x-olympus-orf": ".orf", "image/x-panasonic-rw2": ".rw2",
    "image/x-pentax-pef": ".pef", "image/x-sony-arw": ".arw",
}  # fmt: skip
SIGNATURES = {TNEF: b"\x78\x9f\x3e\x22"}
# An installed format may be built on one of these.
GENERAL = ("text/plain", "text/csv", "application/json", "application/xml", "application/zip", "application/gzip")


@dataclass(frozen=True)
class Format:
    """One MIME type. Another package adds one with an entry point in the group `mediacrawl.formats`."""

    mime: str
    kind: Kind
    # "module:function", imported when the format first appears and called with a Source and a Draft.
    # None for a type that is known but cannot be read.
    reader: str | None
    # Space-separated file name endings, the usual one first.
    suffixes: str = ""
    max_size: int = IN_MEMORY
    # What every such file starts with, for a format that detection does not know.
    signature: bytes = b""
    # Raise it when the reader would give other records. Those that it made earlier are then made again.
    version: int | str = 1
    # Space-separated names of the settings that bear on its records. None means any that a reader is given.
    options: str | None = None
    # The package that installed it. This is set when it is loaded.
    plugin: str | None = None


# Raise it with a change to detection, the draft or anything else that all readers share.
COMMON_VERSION = 2
# Each reader's version, and the settings that bear on it. Raise a version also for a change in a reader that it uses.
READERS = {
    "html.page": (2, "render screenshots sites whole_page"),
    "html.epub": (2, "figures"),
    "pdf": (2, "figures ocr ocr_languages"),
    "office.doc": (2, "figures ocr ocr_languages"),
    "office.docx": (2, "figures ocr ocr_languages"),
    "office.docx.flat": (1, "figures ocr ocr_languages"),
    "office.odf": (2, "figures ocr ocr_languages"),
    "office.odf.flat": (2, "figures ocr ocr_languages"),
    "office.ppt": (2, "figures ocr ocr_languages"),
    "office.pptx": (2, "figures ocr ocr_languages"),
    "office.pub": (2, "figures ocr ocr_languages"),
    "office.rtf": (2, "figures ocr ocr_languages"),
    "office.vsd": (2, "figures ocr ocr_languages"),
    "office.vsdx": (2, "figures ocr ocr_languages"),
    "office.xls": (2, "figures ocr ocr_languages"),
    "office.xlsb": (2, "figures ocr ocr_languages"),
    "office.xlsx": (2, "figures ocr ocr_languages"),
    "mail.eml": (2, ""),
    "mail.cards": (1, ""),
    "mail.emlx": (1, ""),
    "mail.mbox": (1, ""),
    "mail.pst": (1, ""),
    "mail.msg": (2, ""),
    "mail.msg.tnef": (2, ""),
    "text": (2, ""),
    "subtitles": (2, ""),
    "subtitles.dialects": (1, ""),
    "audio.lyrics": (1, ""),
    "subtitles.ttml": (2, ""),
    "feeds.feed": (2, ""),
    "feeds.json_feed": (1, ""),
    "archives.compressed": (1, ""),
    "archives.tar": (1, ""),
    "archives.zip": (2, ""),
    "archives.seven_zip": (1, ""),
    "archives.rar": (1, ""),
    "xps": (1, "ocr ocr_languages"),
    "iwork": (1, "figures ocr ocr_languages"),
    "image.camera_raw": (1, ""),
    "image.photoshop": (1, ""),
    "audio": (2, ""),
    "video": (2, "detector max_keyframes"),
    "video.playlist": (2, ""),
    "image": (2, "ocr ocr_languages"),
    "image.svg": (2, ""),
}


def _family(kind: Kind, module: str | None, max_size: int, suffixes_by_mime: dict[str, str]) -> list[Format]:
    reader = module and f"mediacrawl_extractors.formats.{module}:read"
    version, options = READERS[module] if module else (0, "")
    return [
        Format(mime, kind, reader, suffixes, max_size, SIGNATURES.get(mime, b""), version, options)
        for mime, suffixes in suffixes_by_mime.items()
    ]


# fmt: off
BUILT_IN = (
    *_family("html", "html.page", MARKUP, {"text/html": ".html .htm", "application/xhtml+xml": ".xhtml"}),
    *_family("pdf", "pdf", STREAMED, {"application/pdf": ".pdf"}),

    *_family("document", "office.docx", IN_MEMORY, {
        OOXML + "wordprocessingml.document": ".docx",
        OOXML + "wordprocessingml.template": ".dotx",
        "application/vnd.ms-word.document.macroenabled.12": ".docm",
        "application/vnd.ms-word.template.macroenabled.12": ".dotm",
        # An encrypted package with no telling name. Every Office reader says the same of it.
        "application/x-ooxml-encrypted": "",
    }),
    *_family("document", "office.docx.flat", IN_MEMORY, {WORD_XML: ".xml"}),
    *_family("document", "office.doc", IN_MEMORY, {"application/msword": ".doc .dot"}),
    *_family("document", "office.rtf", IN_MEMORY, {"application/rtf": ".rtf"}),
    *_family("document", "office.odf", IN_MEMORY, {ODF + "text": ".odt", ODF + "text-template": ".ott"}),
    *_family("document", "office.odf.flat", IN_MEMORY, {ODF + "flat.text": ".fodt"}),
    *_family("document", "html.epub", IN_MEMORY, {"application/epub+zip": ".epub"}),
    *_family("document", "xps", IN_MEMORY, {XPS: ".xps .oxps"}),
    *_family("document", "iwork", STREAMED, {IWORK + "pages": ".pages", IWORK + "iwork": ""}),
    *_family("spreadsheet", "iwork", STREAMED, {IWORK + "numbers": ".numbers"}),
    *_family("presentation", "iwork", STREAMED, {IWORK + "keynote": ".key"}),
    *_family("document", "office.pub", IN_MEMORY, {"application/x-mspublisher": ".pub"}),

    *_family("spreadsheet", "office.xlsx", IN_MEMORY, {
        OOXML + "spreadsheetml.sheet": ".xlsx",
        OOXML + "spreadsheetml.template": ".xltx",
        "application/vnd.ms-excel.sheet.macroenabled.12": ".xlsm",
        "application/vnd.ms-excel.template.macroenabled.12": ".xltm",
    }),
    *_family("spreadsheet", "office.xlsb", IN_MEMORY, {
        "application/vnd.ms-excel.sheet.binary.macroenabled.12": ".xlsb",
    }),
    *_family("spreadsheet", "office.xls", IN_MEMORY, {"application/vnd.ms-excel": ".xls"}),
    *_family("spreadsheet", "office.odf", IN_MEMORY, {
        ODF + "spreadsheet": ".ods", ODF + "spreadsheet-template": ".ots",
    }),
    *_family("spreadsheet", "office.odf.flat", IN_MEMORY, {ODF + "flat.spreadsheet": ".fods"}),
    # Of two formats with one ending, the later is what a name suggests.
    *_family("spreadsheet", "text", IN_MEMORY, {SPREADSHEET_XML: ".xml"}),

    *_family("presentation", "office.pptx", STREAMED, {
        OOXML + "presentationml.presentation": ".pptx",
        OOXML + "presentationml.slideshow": ".ppsx",
        OOXML + "presentationml.template": ".potx",
        "application/vnd.ms-powerpoint.presentation.macroenabled.12": ".pptm",
        "application/vnd.ms-powerpoint.slideshow.macroenabled.12": ".ppsm",
    }),
    *_family("presentation", "office.ppt", IN_MEMORY, {"application/vnd.ms-powerpoint": ".ppt .pps"}),
    *_family("presentation", "office.odf", IN_MEMORY, {
        ODF + "presentation": ".odp", ODF + "presentation-template": ".otp",
    }),
    *_family("presentation", "office.odf.flat", IN_MEMORY, {ODF + "flat.presentation": ".fodp"}),

    *_family("diagram", "office.vsdx", IN_MEMORY, {"application/vnd.ms-visio.drawing": ".vsdx"}),
    *_family("diagram", "office.vsd", IN_MEMORY, {"application/vnd.visio": ".vsd"}),
    *_family("diagram", "office.odf", IN_MEMORY, {ODF + "graphics": ".odg", ODF + "chart": ".odc"}),
    *_family("diagram", "office.odf.flat", IN_MEMORY, {ODF + "flat.graphics": ".fodg"}),

    *_family("email", "mail.eml", IN_MEMORY, {MAIL: ".eml .mht .mhtml"}),
    *_family("email", "mail.emlx", IN_MEMORY, {EMLX: ".emlx"}),
    *_family("archive", "mail.mbox", STREAMED, {MBOX: ".mbox .mbx"}),
    *_family("archive", "mail.pst", STREAMED, {PST: ".pst .ost"}),
    *_family("email", "mail.msg", IN_MEMORY, {"application/vnd.ms-outlook": ".msg"}),
    *_family("email", "mail.msg.tnef", IN_MEMORY, {TNEF: ""}),

    # Their own endings are not listed: a crawl would take each empty month of a calendar for a new file.
    *_family("text", "mail.cards", IN_MEMORY, {"text/calendar": ".txt", "text/vcard": ".txt"}),
    *_family("text", "text", IN_MEMORY, {
        "text/plain": ".txt .text .log",
        "text/csv": ".csv",
        "text/tab-separated-values": ".tsv",
        "application/json": ".json",
        "application/xml": ".xml",
        "text/css": ".css",
        "text/javascript": ".js .mjs",
    }),
    *_family("text", "text", 40 * MB, {"text/markdown": ".md .markdown"}),
    *_family("text", "subtitles", MARKUP, {
        "text/vtt": ".vtt",
        "application/x-subrip": ".srt",
        "text/x-subviewer": ".sbv",
    }),
    *_family("text", "subtitles.dialects", MARKUP, {
        "text/x-ssa": ".ass .ssa",
        "text/x-sami": ".smi .sami",
        "text/x-microdvd": ".sub",
        "text/x-mpl2": ".mpl",
    }),
    *_family("text", "audio.lyrics", MARKUP, {"text/x-lrc": ".lrc"}),
    *_family("text", "subtitles.ttml", MARKUP, {"application/ttml+xml": ".ttml .dfxp"}),
    *_family("feed", "feeds.feed", MARKUP, {"application/rss+xml": ".rss", "application/atom+xml": ".atom"}),
    *_family("feed", "feeds.json_feed", MARKUP, {"application/feed+json": ""}),

    *_family("archive", "archives.zip", STREAMED, {"application/zip": ".zip"}),
    *_family("archive", "archives.tar", STREAMED, {"application/x-tar": ".tar"}),
    *_family("archive", "archives.compressed", STREAMED, {
        "application/gzip": ".gz .tgz", "application/x-bzip2": ".bz2", "application/x-xz": ".xz",
        "application/zstd": ".zst .tzst",
    }),
    *_family("archive", "archives.seven_zip", STREAMED, {"application/x-7z-compressed": ".7z"}),
    *_family("archive", "archives.rar", STREAMED, {"application/x-rar-compressed": ".rar"}),

    *_family("audio", "audio", STREAMED, {
        "audio/mpeg": ".mp3",
        "audio/aac": ".aac",
        "audio/flac": ".flac",
        "audio/mp4": ".m4a .m4b",
        "audio/ogg": ".ogg .oga .opus",
        "audio/wav": ".wav",
        "audio/aiff": ".aiff .aif",
        "audio/x-ms-wma": ".wma",
        "audio/webm": ".weba",
        "audio/x-matroska": ".mka",
        "audio/amr": ".amr",
    }),
    *_family("video", "video", STREAMED, {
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
        "video/3gpp": ".3gp",
    }),
    *_family("video", "video.playlist", MARKUP, {PLAYLIST: ".m3u8 .m3u", DASH: ".mpd"}),
    *_family("image", "image", IN_MEMORY, {
        "image/jpeg": ".jpg .jpeg",
        "image/png": ".png",
        "image/gif": ".gif",
        "image/webp": ".webp",
        "image/tiff": ".tif .tiff",
        "image/bmp": ".bmp",
        "image/heic": ".heic .heif",
        "image/avif": ".avif",
        "image/x-icon": ".ico",
        "image/jp2": ".jp2 .jpx .jpf .j2k .j2c",
    }),
    *_family("image", "image.camera_raw", IN_MEMORY, CAMERA_RAW),
    *_family("image", "image.photoshop", STREAMED, {PHOTOSHOP: ".psd .psb"}),
    *_family("image", "image.svg", MARKUP, {"image/svg+xml": ".svg"}),
)
# fmt: on


@cache
def installed_formats() -> list[Format]:
    """Those of plug-ins. One that cannot be loaded is left out, with a warning."""
    formats = []
    for point in entry_points(ENTRY_POINTS):
        plugin = point.dist.name if point.dist else point.name
        try:
            format = _load_format(point)
        except (Exception, SystemExit) as error:
            warn_of_plugin(f"the plug-in {plugin} cannot load {point.value}, so that format is left out: {error!r}")
        else:
            # A new release of its package counts as a new version of a format.
            version = f"{format.version} in {point.dist and point.dist.version}"
            formats.append(replace(format, version=version, plugin=plugin))
    return formats


def _load_format(point: "EntryPoint") -> Format:
    if not isinstance(format := point.load(), Format):
        raise TypeError(f"it is a {type(format).__name__}, not a Format")
    # A field of the wrong type would stop the detection of every file.
    return msgspec.convert(vars(format), Format, builtin_types=[bytes])


@cache
def warn_of_plugin(message: str) -> None:
    """Says it once, however many files or processes meet the fault."""
    PLUGIN_LOG.warning("%s", message)


@cache
def formats_by_mime() -> dict[str, Format]:
    """Every format by its MIME type. An installed one replaces a built-in one."""
    return {format.mime: format for format in (*BUILT_IN, *installed_formats())}


def version_of(mime: str) -> str:
    """Changes whenever what was read as this type might be read otherwise."""
    format = formats_by_mime().get(mime)
    own = f"{COMMON_VERSION} {format.reader} {format.version}" if format else str(COMMON_VERSION)
    if format and format.reader and mime not in GENERAL:
        return own
    return " ".join([own, *sorted(f"{other.mime} {other.signature.hex()}" for other in installed_formats())])


@cache
def formats_by_suffix() -> dict[str, Format]:
    return {suffix: format for format in formats_by_mime().values() for suffix in format.suffixes.split()}


def suffix_of(mime: str) -> str:
    """The ending for a file of this type that we write. It never comes from a fetched name."""
    if (format := formats_by_mime().get(mime)) and format.suffixes:
        return format.suffixes.split()[0]
    return ".bin"


def size_limit(mime: str, chosen: int | None) -> int:
    """The user's limit, or else the format's own."""
    return chosen or (formats_by_mime()[mime].max_size if mime in formats_by_mime() else STREAMED)
