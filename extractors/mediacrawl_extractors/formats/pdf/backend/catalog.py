"""What PDFium does not give of a file's catalog. pdfminer.six does."""

import io
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pdfminer.pdfdocument import PDFBaseXRef, PDFDocument, PDFXRef
from pdfminer.pdfparser import PDFParser, PDFStreamParser
from pdfminer.pdftypes import PDFObjRef, PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import LIT, literal_name

from mediacrawl_extractors.io.sizes import MB

MAX_COPIED_SIZE = 64 * MB
ENTRY_SIZE = 20
OFF = LIT("OFF")

# Without this, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)


class Entries(NamedTuple):
    # The names in the Info dictionary, and the XMP packet.
    info_keys: Sequence[str] = ()
    packet: bytes = b""
    parsed: PDFDocument | None = None


class Catalog:
    """The file is parsed when something is first asked for. The text of most files needs none of this."""

    def __init__(self, document: pdfium.PdfDocument, content: bytes | BinaryIO) -> None:
        self._document, self._content = document, content

    @cached_property
    def entries(self) -> Entries:
        stream = io.BytesIO(self._content) if isinstance(self._content, bytes) else self._content
        found = _look_up(stream)
        # A copy that PDFium saves is decrypted and has a repaired cross-reference table.
        if not found and stream.seek(0, io.SEEK_END) <= MAX_COPIED_SIZE and _save(self._document, copy := io.BytesIO()):
            found = _look_up(copy)
        return found or Entries()

    @property
    def _root(self) -> dict[str, Any]:
        return self.entries.parsed.catalog if self.entries.parsed else {}

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role that each of a tagged file's own stands for."""
        with suppress(Exception):
            roles = dict_value(dict_value(self._root["StructTreeRoot"])["RoleMap"])
            return {role: literal_name(resolve1(other)) for role, other in roles.items()}
        return {}

    @cached_property
    def layers_off(self) -> set[int]:
        """The object numbers of the layers that are switched off when a viewer opens the file."""
        with suppress(Exception):
            layers = dict_value(self._root["OCProperties"])
            default = dict_value(layers.get("D"))
            off = _numbers(default.get("OFF"))
            if resolve1(default.get("BaseState")) is OFF:
                off |= _numbers(layers["OCGs"]) - _numbers(default.get("ON"))
            usages = {it.objid: dict_value(dict_value(it).get("Usage")) for it in list_value(layers["OCGs"])}
            return off | {
                at for at, it in usages.items() if resolve1(dict_value(it.get("View")).get("ViewState")) is OFF
            }
        return set()

    def is_in_layer_off(self, page: int, annotation: int) -> bool:
        """Takes the indexes of a page and of one of its annotations."""
        with suppress(Exception):
            layer = dict_value(list_value(self._annotations[page])[annotation])["OC"]
            # It names one layer, or several and a rule.
            members = _numbers(dict_value(layer).get("OCGs", layer))
            rule = literal_name(dict_value(layer).get("P", LIT("AnyOn")))
            states = [(member in self.layers_off) == rule.endswith("Off") for member in members]
            return bool(states) and not (all if rule.startswith("All") else any)(states)
        return False

    @cached_property
    def _annotations(self) -> list[Any]:
        from pdfminer.pdfpage import PDFPage

        with suppress(Exception):
            if self.layers_off and self.entries.parsed:
                return [page.annots for page in PDFPage.create_pages(self.entries.parsed)]
        return []


def _numbers(references: Any) -> set[int]:
    """The object numbers in a list of references, or of a single one."""
    listed = resolve1(references)
    return {it.objid for it in (listed if isinstance(listed, list) else [references]) if isinstance(it, PDFObjRef)}


def _save(document: pdfium.PdfDocument, copy: BinaryIO) -> bool:
    try:
        document.save(copy, flags=pdfium_c.FPDF_REMOVE_SECURITY)
    except pdfium.PdfiumError:
        return False
    return True


def _look_up(stream: BinaryIO) -> Entries | None:
    try:
        parsed = QuickDocument(PDFParser(stream), fallback=False)
        packet = resolve1(parsed.catalog.get("Metadata"))
        keys = [key for info in parsed.info for key in info]
        data = packet.get_data() if isinstance(packet, PDFStream) else b""
        return Entries(keys, data, parsed) if parsed.catalog else None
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
