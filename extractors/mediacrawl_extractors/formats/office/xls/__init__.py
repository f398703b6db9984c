"""Excel's workbooks up to 2003 (.xls): BIFF records in an OLE container or, before Excel 5, on their own."""

from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted
from mediacrawl_extractors.formats.office.ole import embed_storage, open_ole, read_stream
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.xls.workbook import read_workbook
from mediacrawl_extractors.source import Source

EMBEDDED_PREFIX = "MBD"


def read(source: Source, draft: Draft) -> None:
    try:
        _read_plain(source, draft)
    except Encrypted:
        _read_plain(decrypt(source, draft), draft)


def _read_plain(source: Source, draft: Draft) -> None:
    if source.read(len(OLE_SIGNATURE)) != OLE_SIGNATURE:
        read_workbook(source.read(), draft)
        return
    with open_ole(source, draft) as ole:
        # A file saved for both Excel 95 and 97 has both streams.
        is_old = ole.exists("Book") and not ole.exists("Workbook")
        controls = read_stream(ole, "Ctls") if ole.exists("Ctls") else b""
        read_workbook(read_stream(ole, "Book" if is_old else "Workbook"), draft, controls)
        for entry in ole.root.kids:
            if entry.name.upper().startswith(EMBEDDED_PREFIX) and entry.kids:
                embed_storage(draft, ole, [entry.name])
