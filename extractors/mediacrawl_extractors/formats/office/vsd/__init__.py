"""Visio 5 to 2010: the text of each page's shapes."""

import re
import struct
from collections.abc import Iterator

from mediacrawl_extractors.blocks import Element, Inline
from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Unsupported
from mediacrawl_extractors.formats.office.inline import HIDDEN, Font, Line
from mediacrawl_extractors.formats.office.ole import embed_object, open_ole, read_stream
from mediacrawl_extractors.formats.office.reading_order import Placed
from mediacrawl_extractors.formats.office.slides import Slide
from mediacrawl_extractors.formats.office.vsd.shapes import Shape, shapes_in
from mediacrawl_extractors.formats.office.vsd.streams import Pointer, Streams
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.symbol_fonts import symbol_font

PAGE, FONTS, FONT, MASTERS, MASTER, PAGES, NAMES, NAME_INDEX = 0x15, 0x18, 0x19, 0x1D, 0x1E, 0x27, 0x32, 0xC9
# Visio 2003 names its fonts here.
TYPEFACES = 0xD8
NAME_ENTRY = struct.Struct("<I4xIx")
FIELD_MARK = re.compile("[\x1e\ufffc]")
# Before Visio 2003, text is in the code page of its font's character set.
CODE_PAGES = {
    128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254", 163: "cp1258",
    177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip


def read(source: Source, draft: Draft) -> None:
    with open_ole(source, draft) as ole:
        streams = Streams(read_stream(ole, "VisioDocument"))
    try:
        Drawing(streams, draft).write()
    except struct.error as error:
        raise Corrupt("its drawing stream is cut short or damaged") from error


class Drawing:
    def __init__(self, streams: Streams, draft: Draft) -> None:
        self.streams, self.draft = streams, draft
        self._sections = {pointer.type: pointer for pointer in streams.children(streams.root)}
        self._masters = {each.id: each for each in self._section(MASTERS) if each.type == MASTER}
        self._master_shapes: dict[int, dict[int, Shape]] = {}
        fonts = list(streams.chunks(self._sections[FONTS])) if FONTS in self._sections else []
        self._code_pages: dict[int | None, str | None] = {
            font.id: CODE_PAGES.get(font.number(2, 1)) for font in fonts if font.type == FONT
        }
        names = {font.id: font.body[6:].decode("latin-1") for font in fonts if font.type == FONT}
        names |= {face.id: streams.body(face)[4:68].decode("utf-16-le", "replace") for face in self._section(TYPEFACES)}
        self._symbols: dict[int | None, str] = {
            key: symbol_font(name.partition("\0")[0]) for key, name in names.items()
        }

    def write(self) -> None:
        # A stencil has no pages: its masters are its content.
        entries = self._section(PAGES)
        if not any(entry.type == PAGE for entry in entries):
            entries = self._section(MASTERS)
        pages = [entry for entry in entries if entry.type in (PAGE, MASTER)]
        if not pages:
            raise Corrupt("its list of pages is missing")
        self.draft.record.document = Document(pages=len(pages))
        names = dict(self._names(entries)) if self.streams.version > 5 else {}
        for number, page in enumerate(pages, 1):
            shapes = shapes_in(self.streams.chunks(page), self.streams.version)
            drawn = Slide()
            for shape in shapes:
                # The shapes of a group follow it, and are measured from its corner.
                if not shape.is_in_group or not drawn.shapes:
                    drawn.shapes.append(Placed(shape.box, []))
                drawn.shapes[-1].parts.append(Element("paragraph", self._text(shape)))
            drawn.write(self.draft, number, "page", names.get(page.id))
            for shape in shapes:
                if shape.has_link:
                    self.draft.missing("unsupported", "the links on its shapes are not read")
                if shape.embedded.startswith(OLE_SIGNATURE):
                    embed_object(self.draft, f"page{number}-object{shape.id}", bytes(shape.embedded))
            self.draft.allow()
        if self.streams.version == 5 and not self.draft.has_text:
            raise Unsupported("no text was found, and Visio 5 files are only partly understood")

    def _section(self, wanted: int) -> list[Pointer]:
        return self.streams.children(self._sections[wanted]) if wanted in self._sections else []

    def _names(self, entries: list[Pointer]) -> Iterator[tuple[int, str]]:
        names = {pointer.id: pointer for pointer in self._section(NAMES)}
        for index in (self.streams.body(entry) for entry in entries if entry.type == NAME_INDEX):
            count = min(int.from_bytes(index[:4], "little"), (len(index) - 4) // NAME_ENTRY.size)
            for name_id, entry_id in NAME_ENTRY.iter_unpack(index[4 : 4 + count * NAME_ENTRY.size]):
                if name_id in names:
                    name = self.streams.body(names[name_id])[4:].decode(self._encoding(None), "replace")
                    yield entry_id, name.partition("\0")[0]

    def _text(self, shape: Shape) -> Inline:
        master_id, shape_id = shape.master
        if master := self._shapes_of(master_id).get(shape_id):
            shape.inherit(master)
        encoding = self._encoding(shape.font)
        text, stretches = (shape.text or b"").decode(encoding, "replace"), []
        for length, typeface, font in shape.ordered_stretches():
            stretches.append((text[: length or None], font._replace(symbols=self._symbols.get(typeface, ""))))
            text = text[length:] if length else ""
        values, line = iter(shape.field_values(encoding)), Line()
        for words, font in (*stretches, (text, Font(symbols=self._symbols.get(shape.font, "")))):
            filled = FIELD_MARK.sub(lambda _: self._shown(next(values, None)), words.replace("\u2028", "\n"))
            line.add(filled.replace("\0", ""), font.switched(HIDDEN, shape.hides_text))
        line.hand_over_hidden(self.draft)
        return line.content()

    def _shown(self, value: str | None) -> str:
        if value is None:
            self.draft.missing("unsupported", "calculated fields, such as measurements, are left out of its text")
        return value or ""

    def _shapes_of(self, master: int) -> dict[int, Shape]:
        if master not in self._master_shapes:
            chunks = self.streams.chunks(self._masters[master]) if master in self._masters else ()
            self._master_shapes[master] = {shape.id: shape for shape in shapes_in(chunks, self.streams.version)}
        return self._master_shapes[master]

    def _encoding(self, font: int | None) -> str:
        return "utf-16-le" if self.streams.version == 11 else self._code_pages.get(font) or "cp1252"
