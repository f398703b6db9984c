"""What PDFium does not give of a file's catalog. pdfminer.six does."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFObjRef, PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import LIT, literal_name

from mediacrawl_extractors.formats.pdf.backend.quick_document import QuickDocument
from mediacrawl_extractors.io.sizes import MB

MAX_COPIED_SIZE = 64 * MB
OFF = LIT("OFF")


class Entries(NamedTuple):
    # The Info dictionary's entries, and the XMP packet.
    info: Sequence[tuple[str, object]] = ()
    packet: bytes = b""
    parsed: PDFDocument | None = None


class Catalog:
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
        # Searching is quicker than parsing. Only an object stream can hide the name.
        if isinstance(self._content, bytes) and b"/ObjStm" not in self._content and b"/OCProp" not in self._content:
            return set()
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
        entries = [(key, resolve1(value)) for info in parsed.info for key, value in info.items()]
        data = packet.get_data() if isinstance(packet, PDFStream) else b""
        return Entries(entries, data, parsed) if parsed.catalog else None
    except Exception:  # A damaged file makes pdfminer raise errors of every kind.
        return None
