"""Reads a stretch of a binary Word file's text, which is kept in pieces in any order."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import olefile

from mediacrawl_extractors.blocks import Part as Content
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.code_pages import CHARSET_PAGES, codec_of
from mediacrawl_extractors.formats.office.doc import properties as sprm
from mediacrawl_extractors.formats.office.doc.drawings import Drawings
from mediacrawl_extractors.formats.office.doc.file import WIDE_TEXT, Part, WordFile, number, split_plex
from mediacrawl_extractors.formats.office.doc.properties import Properties, Runs
from mediacrawl_extractors.formats.office.doc.styles import Styles
from mediacrawl_extractors.formats.office.inline import HIDDEN, WHITE, Font
from mediacrawl_extractors.formats.office.ole import control_at, equation_at
from mediacrawl_extractors.formats.office.ole.properties import summary_number
from mediacrawl_extractors.formats.office.word.flow import Flow
from mediacrawl_extractors.text.symbol_fonts import inserted_sign

# Plain text, or one control character, by the bytes to a character.
TOKENS = {1: re.compile(rb"[^\0-\x1f]+|.", re.DOTALL), 2: re.compile(rb"(?:[^\0-\x1f].|.[^\0])++|..", re.DOTALL)}
CHARACTERS = {"\t": "\t", "\n": "\n", "\x0b": "\n", "\x0e": "\n", "\x1e": "-"}
FIELD_MARKS = FIELD_START, RESULT_START, FIELD_END = "\x13", "\x14", "\x15"
ANCHOR, NOTE_MARK, CELL_END, SHAPE_ANCHOR = "\x01", "\x02", "\x07", "\x08"
PARAGRAPH_ENDS = ("\r", "\x07", "\x0c")
TEXT_BOX_SIZE = 22
NARROW_PIECE = 1 << 30
MAC_TEXT = 256
# More than this is text that was wiped out, as by a download that reserved its space and stopped.
MAX_STRAY_ZEROS = 16


class Piece(NamedTuple):
    start: int
    end: int
    offset: int
    width: int
    # What a fast save changed about the whole piece.
    changes: Properties


class Stories:
    def __init__(self, ole: olefile.OleFileIO, file: WordFile, draft: Draft) -> None:
        self._ole, self._file, self._draft = ole, file, draft
        self.drawings = Drawings(file)
        # The text boxes that no shape has claimed yet.
        self.text_boxes = dict(enumerate(file.spans("text boxes", Part.TEXT_BOXES, TEXT_BOX_SIZE)))
        # The names of the embedded objects that have become formulas or text.
        self.placed: set[str] = set()
        self._pieces = _pieces(file)
        self._characters = Runs(file, Part.CHARACTER_PAGES)
        self._paragraphs = Runs(file, Part.PARAGRAPH_PAGES)
        self._styles = Styles(file)
        self._fonts = dict(enumerate(file.fonts()))
        self._code_page = 1252
        if file.is_old:
            stated = summary_number(ole, "codepage") or 1252
            self._code_page = (
                10000 if number(file.main, 20) == MAC_TEXT else 1252 if stated in (1200, 65001) else stated
            )
        # The mark of each note, by the position of its reference. One that the writer chose is empty until it is read.
        self.marks: dict[int, str] = {}

    def read(self, start: int, end: int, is_on_bare_paper: bool = False) -> list[Content]:
        flow, zeros = Flow(self._draft), 0
        for position, offset, text, piece, own in self._tokens(start, end):
            paragraph = self._paragraphs.at(offset)
            font = self._styles.font(own, paragraph)
            if font.styles & WHITE:
                font = font.backed(not is_on_bare_paper or self._styles.is_backed(own, paragraph))
            if text >= " ":
                flow.add(text, font.named("") if sprm.SYMBOL in own else font)
                if self.marks.get(position) == "":
                    self.marks[position] = flow.bracket_last()
            elif text in PARAGRAPH_ENDS and not flow.in_field_code:
                self._end_paragraph(flow, text, paragraph | piece.changes, flow.has_content or not font.is_hidden)
            elif text == FIELD_START:
                flow.begin_field(font)
            elif text == RESULT_START:
                flow.begin_result()
                if sprm.DATA_OFFSET in own and not own.get(sprm.DELETED, 0) & 1:
                    self._add_object(flow, f"_{own[sprm.DATA_OFFSET]}", font.named(""))
            elif text == FIELD_END:
                flow.end_field(self._styles.role(paragraph))
            elif text == NOTE_MARK:
                flow.add(self.marks.get(position, ""), Font(styles=font.styles & HIDDEN))
            elif text == ANCHOR and own.get(sprm.HAS_FORM_DATA):
                flow.set_value(self._file.form_value(own.get(sprm.DATA_OFFSET, 0)))
            elif text == ANCHOR and sprm.DATA_OFFSET in own and not flow.in_object:
                flow.add_floating(self.drawings.inline(own[sprm.DATA_OFFSET]), font.is_hidden)
            elif text == SHAPE_ANCHOR:
                self._add_shapes(flow, position, font.is_hidden)
            elif text in CHARACTERS:
                flow.add(CHARACTERS[text], Font(styles=font.styles))
            elif text == "\0":
                zeros += 1
        if zeros > MAX_STRAY_ZEROS or end > max(start, self._pieces[-1].end):
            self._draft.missing("corrupt", "it is damaged: some of its text is not there")
        if flow.in_field_code:
            self._draft.missing("corrupt", "a field code never ends, and hides the text after it")
        return flow.parts()

    def _add_object(self, flow: Flow, name: str, font: Font) -> None:
        if not flow.in_object:
            return
        if formula := equation_at(self._ole, ["ObjectPool", name]):
            flow.add_formula(formula, font)
        elif text := control_at(self._ole, ["ObjectPool", name]):
            flow.add(f"{text} ", font.backed())
        else:
            return
        self.placed.add(name)

    def _add_shapes(self, flow: Flow, position: int, is_hidden: bool) -> None:
        for parts, text_box, is_shown in self.drawings.anchored_at(position):
            span = self.text_boxes.pop(text_box, None)
            flow.add_floating([] if flow.in_object else parts, is_hidden or not is_shown)
            flow.add_floating(self.read(*span) if span else [], is_hidden or not is_shown)

    def _end_paragraph(self, flow: Flow, mark: str, properties: Properties, is_shown: bool) -> None:
        depth = properties.get(sprm.TABLE_DEPTH) or properties.get(sprm.IN_TABLE, 0)
        if properties.get(sprm.ROW_END if mark == CELL_END else sprm.INNER_ROW_END):
            flow.end_row(depth, sprm.cell_places(properties), bool(properties.get(sprm.HEADER_ROW)))
        elif mark == CELL_END or properties.get(sprm.INNER_CELL_END):
            flow.end_cell(*self._styles.describe(properties, is_shown), depth)
        elif properties.get(sprm.DROP_CAP, 0) & 7:
            flow.end_drop_cap()
        elif flow.has_content or mark == "\r":
            flow.end_paragraph(*self._styles.describe(properties, is_shown), depth)

    def _tokens(self, start: int, end: int) -> Iterator[tuple[int, int, str, Piece, Properties]]:
        """Yields each token with its position in the text and its offset in the stream. Deleted text is left out."""
        index = bisect_right(self._pieces, start, key=lambda piece: piece.end)
        while index < len(self._pieces) and (piece := self._pieces[index]).start < end:
            index += 1
            first = piece.offset + (max(start, piece.start) - piece.start) * piece.width
            last = piece.offset + (min(end, piece.end) - piece.start) * piece.width
            if last > len(self._file.main) or not piece.offset:
                self._draft.missing("corrupt", "it is cut short: some of its text is not there")
            for run_start, run_end, own in self._characters.between(first, min(last, len(self._file.main))):
                properties = own | piece.changes if piece.changes else own
                for token in TOKENS[piece.width].finditer(self._file.main, run_start, run_end):
                    text = self._decode(token[0], piece.width, properties)
                    # Fields and tables keep their shape even where a part of them is deleted.
                    if not properties.get(sprm.DELETED, 0) & 1 or text in FIELD_MARKS or text == CELL_END:
                        position = piece.start + (token.start() - piece.offset) // piece.width
                        yield position, token.start(), text, piece, properties

    def _decode(self, data: bytes, width: int, properties: Properties) -> str:
        charset = (
            self._fonts.get(properties[sprm.FONT], ("", 0))[1] if self._file.is_old and sprm.FONT in properties else 0
        )
        code_page = CHARSET_PAGES.get(charset, self._code_page) if charset else self._code_page
        text = data.decode("utf-16-le" if width == 2 else codec_of(code_page), "replace")
        if sprm.SYMBOL not in properties or text.strip("("):
            return text
        code, font = divmod(properties[sprm.SYMBOL], 0x10000)
        return inserted_sign(code, self._fonts.get(font, ("", 0))[0]) * len(text)


def _pieces(file: WordFile) -> list[Piece]:
    data, at, changes = file.part(Part.PIECES), 0, []
    length = max(end for _, end in file.stories.values())
    width = 2 if file.flags & WIDE_TEXT or not file.is_old else 1
    if not file.locate(Part.PIECES)[1]:
        return [Piece(0, length, number(file.main, 0x18, 4), 2 if file.flags & WIDE_TEXT else 1, {})]
    while number(data, at, 1) == 1:
        end = at + 3 + number(data, at + 1)
        changes.append(sprm.parse(data[at + 3 : end], file.is_old))
        at = end
    positions, descriptors = split_plex(data[at + 5 : at + 5 + number(data, at + 1, 4)], 8)
    # Pieces that share their bytes could add up to far more than the file.
    if not descriptors or positions[0] or list(positions) != sorted(positions) or length > 4 * len(file.main):
        raise Corrupt("its table of text pieces is damaged")
    pieces = []
    for start, end, descriptor in zip(positions, positions[1:], descriptors, strict=False):
        offset, changed = number(descriptor, 2, 4), _changes(number(descriptor, 6), changes)
        if offset & NARROW_PIECE:
            pieces.append(Piece(start, end, (offset - NARROW_PIECE) // 2, 1, changed))
        else:
            pieces.append(Piece(start, end, offset, width, changed))
    return pieces


def _changes(modifier: int, listed: list[Properties]) -> Properties:
    """A Prm: either an index into `listed`, or one property under its old code."""
    if modifier & 1:
        return listed[modifier >> 1] if modifier >> 1 < len(listed) else {}
    code = sprm.OLD_CODES.get(modifier >> 1 & 0x7F)
    return {code: modifier >> 8} if code in (sprm.DELETED, sprm.IN_TABLE, sprm.ROW_END, *sprm.SWITCHES) else {}
