"""What PDFium does not give of a file's catalog. pdfminer.six does."""

import io
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pdfminer.pdfdocument import PDFBaseXRef, PDFDocument, PDFXRef
from pdfminer.pdfparser import PDFParser, PDFStreamParser
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import LIT, literal_name

from mediacrawl_extractors.io.sizes import MB

MAX_COPIED_SIZE = 64 * MB
ENTRY_SIZE = 20

# Without this, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)


class Catalog(NamedTuple):
    # The names in the Info dictionary, and the XMP packet.
    info_keys: Sequence[str] = ()
    packet: bytes = b""
    # The role that each of a tagged file's own stands for.
    roles: Mapping[str, str] = {}
    # Whether a viewer may open it with a layer switched off.
    has_layers_off: bool = False


def read_catalog(document: pdfium.PdfDocument, content: bytes | BinaryIO) -> Catalog:
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    found = _look_up(stream)
    if found is None and stream.seek(0, io.SEEK_END) <= MAX_COPIED_SIZE:
        # A copy that PDFium saves is decrypted and has a repaired cross-reference table.
        copy = io.BytesIO()
        if _save(document, copy):
            found = _look_up(copy)
    return found or Catalog()


def _save(document: pdfium.PdfDocument, copy: BinaryIO) -> bool:
    try:
        document.save(copy, flags=pdfium_c.FPDF_REMOVE_SECURITY)
    except pdfium.PdfiumError:
        return False
    return True


def _look_up(stream: BinaryIO) -> Catalog | None:
    try:
        parsed = QuickDocument(PDFParser(stream), fallback=False)
        packet = resolve1(parsed.catalog.get("Metadata"))
        keys = [key for info in parsed.info for key in info]
        data = packet.get_data() if isinstance(packet, PDFStream) else b""
        return Catalog(keys, data, _roles(parsed.catalog), _has_layers_off(parsed.catalog)) if parsed.catalog else None
    except Exception:  # A damaged file makes pdfminer raise errors of every kind.
        return None


def _roles(catalog: dict[str, Any]) -> dict[str, str]:
    with suppress(Exception):
        roles = dict_value(dict_value(catalog["StructTreeRoot"])["RoleMap"])
        return {role: literal_name(resolve1(other)) for role, other in roles.items()}
    return {}


def _has_layers_off(catalog: dict[str, Any]) -> bool:
    with suppress(Exception):
        layers = dict_value(catalog["OCProperties"])
        default = dict_value(layers.get("D"))
        usages = (dict_value(dict_value(layer).get("Usage")) for layer in list_value(layers["OCGs"]))
        states = chain([default.get("BaseState")], (dict_value(it.get("View")).get("ViewState") for it in usages))
        return bool(list_value(default.get("OFF"))) or LIT("OFF") in map(resolve1, states)
    return False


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
