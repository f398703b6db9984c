"""Binary formats that their first bytes give away, and the names of those that have no reader."""

import re

from mediacrawl_extractors.registry import CAMERA_RAW, PHOTOSHOP, PST

TIFF = rb"(?:II[*+]\0|MM\0[*+])"
WITH_READER = {
    PST: rb"!BDN....S[MO]",
    PHOTOSHOP: rb"8BPS\0[\x01\x02]",
    "image/jp2": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "image/x-canon-cr2": TIFF + rb"....CR\x02",
    "image/x-fuji-raf": rb"FUJIFILMCCD-RAW",
    "image/x-olympus-orf": rb"(?:IIR[OS]|MMOR)\0*\x08",
    "image/x-panasonic-rw2": rb"IIU\0",
    # The tag DNGVersion.
    "image/x-adobe-dng": TIFF + rb".*(?:\x12\xc6\x01\0\x04\0\0\0|\xc6\x12\0\x01\0\0\0\x04)",
}
UNREAD = {
    "application/onenote": ("a OneNote section", rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d|\xa1\x2f\xff\x43\xd9\xef\x76\x4c"),
    "application/vnd.ms-htmlhelp": ("a compiled help file (CHM)", rb"ITSF[\x02\x03]\0\0\0"),
    "application/vnd.wordperfect": ("a WordPerfect document", rb"\xffWPC"),
    "application/x-msaccess": ("an Access database", rb"\0\x01\0\0Standard (?:Jet|ACE) DB"),
    "application/vnd.sqlite3": ("an SQLite database", rb"SQLite format 3\0"),
    "application/vnd.apache.parquet": ("a Parquet table", rb"PAR1\x15"),
    "application/x-hdf5": ("an HDF5 data set", rb"\x89HDF\r\n"),
    "application/x-spss-sav": ("an SPSS data set", rb"\$FL[23]@\(#\)"),
    "application/vnd.lotus-notes": ("a Lotus Notes database", rb"\x1a\0\0[\x03\x04]\0\0"),
    "application/x-dbx": ("an Outlook Express mailbox", rb"\xcf\xad\x12\xfe"),
    "application/x-mobipocket-ebook": ("a Kindle book", rb".{60}BOOKMOBI"),
    "application/x-indesign": ("an InDesign document", rb"\x06\x06\xed\xf5\xd8\x1d\x46\xe5"),
    "application/x-bplist": ("a binary property list, such as a Safari web archive", rb"bplist0"),
    "image/vnd.djvu": ("a DjVu document", rb"AT&TFORM"),
    "image/vnd.dwg": ("an AutoCAD drawing", rb"AC10\d\d\0"),
    "image/emf": ("a Windows metafile (EMF)", rb"\x01\0\0\0.{36} EMF"),
    "image/wmf": ("a Windows metafile (WMF)", rb"\xd7\xcd\xc6\x9a"),
}
SIGNATURES = {
    mime: re.compile(pattern, re.DOTALL)
    for mime, pattern in (WITH_READER | {mime: pattern for mime, (_, pattern) in UNREAD.items()}).items()
}


def signed_type(head: bytes, hint: str | None) -> str | None:
    if mime := next((mime for mime, signature in SIGNATURES.items() if signature.match(head)), None):
        return mime
    # The other raw files are TIFF, whose first picture is only a thumbnail.
    return hint if hint in CAMERA_RAW and re.match(TIFF, head) else None
