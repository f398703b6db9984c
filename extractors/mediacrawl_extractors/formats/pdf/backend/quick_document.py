"""pdfminer.six's document, made quick for a few look-ups."""

from collections.abc import Iterable

from pdfminer.pdfdocument import PDFBaseXRef, PDFDocument, PDFXRef
from pdfminer.pdfparser import PDFParser, PDFStreamParser
from pdfminer.pdftypes import PDFStream

ENTRY_SIZE = 20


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
