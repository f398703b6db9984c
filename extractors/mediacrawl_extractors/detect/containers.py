"""Looks inside ZIP and OLE files, which many document formats share."""

import re
from collections.abc import Collection

from mediacrawl_extractors.registry import IWORK, ODF, OOXML, XPS
from mediacrawl_extractors.source import Source

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# A password hides whether the package is from Word, Excel or PowerPoint.
ENCRYPTED_OOXML = "application/x-ooxml-encrypted"

MAX_CONTENT_TYPES_SIZE = 4_000_000
PACKAGE_TYPE = re.compile(rb"application/(?:epub\+zip|vnd\.oasis\.opendocument\.[a-z-]+)")
ROOT_ENTRY = re.compile(rb"""<[^<>]*full-path\s*=\s*["']/["'][^<>]*""")
MAIN_PART_TYPE = re.compile(rb"""ContentType\s*=\s*["'](application/vnd\.[\w.-]+)\.main(?:\+xml)?["']""")
# Main parts whose type is not just the package's type with ".main" added.
IRREGULAR_PARTS = {
    "application/vnd.ms-word.template.macroenabledtemplate": "application/vnd.ms-word.template.macroenabled"
}
OOXML_FOLDERS = {
    b"word/": OOXML + "wordprocessingml.document",
    b"xl/": OOXML + "spreadsheetml.sheet",
    b"ppt/": OOXML + "presentationml.presentation",
    b"visio/": "application/vnd.ms-visio.drawing",
}
OOXML_MEMBER = re.compile(rb"PK\x03\x04.{26}(word/|xl/|ppt/|visio/)[\w/]+\.(?:xml|bin)", re.DOTALL)
XPS_PART = re.compile(r"[^/]+\.fdseq(?:/\[0\](?:\.last)?\.piece)?")
OLE_STREAMS = {
    "WordDocument": "application/msword",
    "Workbook": "application/vnd.ms-excel",
    "Book": "application/vnd.ms-excel",
    "PowerPoint Document": "application/vnd.ms-powerpoint",
    "VisioDocument": "application/vnd.visio",
    "Quill": "application/x-mspublisher",
    "__properties_version1.0": "application/vnd.ms-outlook",
    "__nameid_version1.0": "application/vnd.ms-outlook",
}


def zip_type(source: Source, head: bytes, hint: str | None) -> str:
    try:
        return _package_type(source, hint) or "application/zip"
    except Exception:
        # Damaged or cut short, and zipfile has many ways to say so. The first members may still tell.
        if head[30:38] == b"mimetype" and (package := PACKAGE_TYPE.search(head, 38, 200)):
            return package[0].decode()
        if hint and (_is_ooxml(hint) or hint.startswith((ODF, IWORK, XPS, "application/epub"))):
            return hint
        member = OOXML_MEMBER.search(head)
        return OOXML_FOLDERS[member[1]] if member else "application/zip"


def ole_type(source: Source, hint: str | None) -> str:
    import olefile

    try:
        with source.open() as stream, olefile.OleFileIO(stream) as storage:
            # Only the top level counts: deeper streams belong to embedded documents.
            names = {entry.name.lower() for entry in storage.root.kids}
    except Exception:
        # Damaged or cut short, and olefile has many ways to say so.
        names = set()
    if "encryptedpackage" in names:
        return hint if hint and _is_ooxml(hint) else ENCRYPTED_OOXML
    for name, mime in OLE_STREAMS.items():
        if name.lower() in names:
            return mime
    return hint if hint and (hint in OLE_STREAMS.values() or _is_ooxml(hint)) else "application/x-ole-storage"


def _package_type(source: Source, hint: str | None) -> str | None:
    import zipfile

    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        names = {name.lower(): name for name in archive.namelist()}
        if "mimetype" in names:
            with archive.open(names["mimetype"]) as member:
                if package := PACKAGE_TYPE.search(member.read(200)):
                    return package[0].decode()
        if manifest := names.get("meta-inf/manifest.xml"):
            with archive.open(manifest) as member:
                root = ROOT_ENTRY.search(member.read(MAX_CONTENT_TYPES_SIZE))
            if root and (package := PACKAGE_TYPE.search(root[0])):
                return package[0].decode()
        if any(XPS_PART.fullmatch(name) for name in names):
            return XPS
        if "[content_types].xml" not in names:
            return _iwork_type(names, hint)
        with archive.open(names["[content_types].xml"]) as member:
            parts = MAIN_PART_TYPE.findall(member.read(MAX_CONTENT_TYPES_SIZE))
    if not parts:
        folders = (mime for folder, mime in OOXML_FOLDERS.items() for name in names if name.startswith(folder.decode()))
        return next(folders, None)
    # A part's own entry follows the defaults by file name ending, and overrides them.
    part: str = parts[-1].decode().lower()
    mime = IRREGULAR_PARTS.get(part, part)
    return mime + ".12" if mime.endswith("macroenabled") else mime


def _iwork_type(names: Collection[str], hint: str | None) -> str | None:
    """Pages and Numbers have the same parts, so only the name tells them apart."""
    named = hint if hint and hint.startswith(IWORK) else None
    # Under its own ending, a package may also lie in a folder.
    parts = {name.partition("/")[2] for name in names if named} | set(names)
    if "index.apxl" in parts or any(part.startswith("index/slide") and part.endswith(".iwa") for part in parts):
        return IWORK + "keynote"
    if "index/document.iwa" in parts or {"index.xml", "buildversionhistory.plist"} <= parts:
        return named or IWORK + "iwork"
    return named if parts & {"index.zip", "index.xml", "index.xml.gz"} else None


def _is_ooxml(mime: str) -> bool:
    return mime.startswith((OOXML, "application/vnd.ms-visio.")) or mime.endswith("macroenabled.12")
