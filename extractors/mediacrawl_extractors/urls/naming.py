"""The name under which a resource would be saved."""

import re

from mediacrawl_extractors.registry import GENERAL, formats_by_mime, formats_by_suffix
from mediacrawl_extractors.text.normalize import clean_line

# What Windows forbids in a name, and the marks by which "fdp.exe" can be shown as "exe.pdf".
FORBIDDEN = re.compile('[<>:"|?*\u200e\u200f\u202a-\u202e\u2066-\u2069]')
DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)\d)\s*(?:\.|$)", re.IGNORECASE)
ENDING = re.compile(r"\.(?=\d*[a-z])[a-z\d]{1,10}$", re.IGNORECASE)
# These name the program that sent a file, or say nothing.
EMPTY_ENDINGS = ".php .php3 .phtml .asp .aspx .ashx .axd .jsp .do .action .cgi .cfm .shtml .bin .dat .tmp"
# Formats that we do not know by name are built on these: a .gpx is XML, and a camera's .nef is a TIFF.
BASES = (*GENERAL, "text/tab-separated-values", "text/markdown", "image/tiff")
# What a reader may find a file to be, beside the types that detection gives.
FURTHER_ENDINGS = {"audio/x-mpegurl": ".m3u .m3u8", "audio/mp2t": ".ts"}
MAX_BYTES = 255


def saved_name(given: str, mime: str | None) -> str:
    """`given` is what a URL, a header or a container calls it. The result is one name, valid on any system."""
    name = FORBIDDEN.sub("_", clean_line(re.split(r"[/\\]", given)[-1]) or "").strip(". ")
    format = formats_by_mime().get(mime or "")
    name = name or ("index" if format and format.kind == "html" else "download")
    ending = found[0] if (found := ENDING.search(name)) else ""
    stem = name.removesuffix(ending)
    fitting = (format.suffixes if format else FURTHER_ENDINGS.get(mime or "", "")).split()
    if fitting and ending.lower() not in fitting:
        if ending.lower() in formats_by_suffix() or ending.lower() in EMPTY_ENDINGS.split():
            ending = fitting[0]
        elif not (ending and mime in BASES):
            stem, ending = name, fitting[0]
    stem = "_" + stem if DEVICE.match(stem) else stem
    return stem.encode()[: MAX_BYTES - len(ending)].decode(errors="ignore").rstrip(". ") + ending
