"""The two things that PDFium does not give: the names in the Info dictionary, and the XMP packet. pdfminer.six does."""

import io
import logging
from collections.abc import Iterable
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pdfminer.pdfdocument import PDFBaseXRef, PDFDocument, PDFXRef
from pdfminer.pdfparser import PDFParser, PDFStreamParser
from pdfminer.pdftypes import PDFStream, resolve1

from mediacrawl_extractors.io.sizes import MB

MAX_COPIED_SIZE = 64 * MB
ENTRY_SIZE = 20

# Without this, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)


def keys_and_packet(document: pdfium.PdfDocument, content: bytes | BinaryIO) -> tuple[list[str], bytes]:
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    found = _look_up(stream)
    if found is None and stream.seek(0, io.SEEK_END) <= MAX_COPIED_SIZE:
        # A copy that PDFium saves is decrypted and has a repaired cross-reference table.
        copy = io.BytesIO()
        if _save(document, copy):
            found = _look_up(copy)
    return found or ([], b"")


def _save(document: pdfium.PdfDocument, copy: BinaryIO) -> bool:
    try:
        document.save(copy, flags=pdfium_c.FPDF_REMOVE_SECURITY)
    except pdfium.PdfiumError:
        return False
    return True


def _look_up(stream: BinaryIO) -> tuple[list[str], bytes] | None:
    try:
        parsed = QuickDocument(PDFParser(stream), fallback=False)
        packet = resolve1(parsed.catalog.get("Metadata"))
        keys = [key for info in parsed.info for key in info]
        return (keys, packet.get_data() if isinstance(packet, PDFStream) else b"") if parsed.catalog else None
    except Exception:  # A damaged file makes pdfminer raise errors of every kind.
        return None


class QuickDocument(PDFDocument):
    """Parses objects and cross-reference entries on demand. Parsing them all takes longer than reading the pages."""

    def read_xref_from(self, parser: PDFParser, start: int, xrefs: list[PDFBaseXRef]) -> None:
        parser.fp.seek(start)
        if not parser.fp.read(8).startswith(b"xref"):
            super().read_xref_from(parser, start, xrefs)
            return
        xrefs.append(table := _LazyTable(parser, start))
        for key in ("XRefStm", "Prev"):
            if key in table.trailer:
                self.read_xref_from(parser, table.trailer[key], xrefs)

    def _getobj_objstm(self, stream: PDFStream, index: int, objid: int) -> object:
        """Parses the one object, and not all that are packed with it."""
        data, first = stream.get_data(), stream["First"]
        offsets = [*map(int, data[:first].split()[1::2]), len(data)]
        parser = PDFStreamParser(data[first + offsets[index] : first + offsets[index + 1]] + b" ")
        parser.set_document(self)
        return parser.nextobject()[1]


class _LazyTable(PDFXRef):
    def __init__(self, parser: PDFParser, start: int) -> None:
        super().__init__()
        self._stream = parser.fp
        # Runs of object numbers, each with the place of its first entry.
        self._sections: list[tuple[range, int]] = []
        parser.seek(start + len("xref"))
        while True:
            place, line = parser.nextline()
            if line.lstrip().startswith(b"trailer"):
                break
            if line.strip():
                first, count = map(int, line.split())
                self._sections.append((range(first, first + count), place + len(line)))
                parser.seek(place + len(line) + max(count, 0) * ENTRY_SIZE)
        parser.seek(place)
        self.load_trailer(parser)

    def get_objids(self) -> Iterable[int]:  # type: ignore[override]
        return (number for numbers, _ in self._sections for number in numbers)

    def get_pos(self, objid: int) -> tuple[None, int, int]:
        for numbers, place in self._sections:
            if objid in numbers:
                # The parser may be in the middle of another object.
                before = self._stream.tell()
                self._stream.seek(place + (objid - numbers.start) * ENTRY_SIZE)
                offset, generation, use = self._stream.read(ENTRY_SIZE).split()
                self._stream.seek(before)
                if use == b"n":
                    return None, int(offset), int(generation)
        raise KeyError(objid)
