"""Gathers the text between two block elements into a block."""

import re

from mediacrawl_extractors.formats.html.dom.boxes import BREAK, Box, Layout, LayoutBlock, Style
from mediacrawl_extractors.formats.html.dom.names import Name
from mediacrawl_extractors.model.blocks import BlockKind
from mediacrawl_extractors.text.currencies import CURRENCIES

# Neighbouring elements, which styles set apart, are two words if they meet like "Oak|Sale", "Oak|$9" or "Oak|9".
LABEL_END = re.compile(r"[^\W\d][a-z][a-z:]")
WORD_ENDS = frozenset("!?:%)")
QUOTES = "\"'“”„‘’«»「『"


class Lines:
    """The block in the making. The walk sets what the elements around the text say of it."""

    def __init__(self) -> None:
        self.layout = Layout()
        self.kind: BlockKind = "paragraph"
        self.heading_level = self.list_depth = 0
        # Whether the next block opens a list's item, and with which number.
        self.opens_item = False
        self.marker: str | None = None
        self.notation: str | None = None
        self.href: str | None = None
        self.is_code = self.is_signature = self.is_shifted = False
        self.face = 0
        # A tick or a box that waits for the words after it.
        self.sign = ""
        self.faces: dict[int, int] = {}
        self.pieces: list[str] = []
        self.styles: dict[int, Style] = {}
        # Characters so far on the page, and at the start of this block. Then those of this block that are in links.
        self.length = self._start = self._linked = self._anchored = 0
        # The inline elements that have ended in this block, each with its number of characters.
        self.inline: list[tuple[int, Name]] = []

    def add(self, text: str, length: int, latex: str | None = None) -> None:
        """`length` leaves out the white space around it."""
        self.length += length
        if self.sign:
            self.pieces.append(self.sign)
            self.sign = ""
        if self.face:
            self.faces[len(self.pieces)] = self.face
        if (href := self.href) is not None:
            self._linked += length
            if href[:1] == "#":
                self._anchored += length
        if href or latex or self.is_code:
            self.styles[len(self.pieces)] = href, latex, self.is_code
        self.pieces.append(text)

    def add_lines(self, text: str) -> None:
        """For text whose line ends are shown."""
        for number, line in enumerate(text.split("\n")):
            if number:
                self.break_line()
            if length := len(line.strip()):
                self.add(line, length)
            elif line and self.pieces:
                self.pieces.append(line)

    def add_sign(self, sign: str) -> None:
        """One that opens a line waits, so that it stays with its label even if that is a block of its own."""
        if self.pieces:
            self.pieces.append(f" {sign} ")
        else:
            self.sign += f"{sign} "

    def add_generated(self, content: str) -> None:
        """What a sheet puts at an element's edge."""
        if len(content) == 1:
            self.add_sign(content)
        elif self.kind != "code":
            self.add(f" {content} ", len(content))

    def end_signs(self) -> None:
        """No words have followed, as in a cell with only a tick."""
        if sign := self.sign:
            self.sign = ""
            self.add(sign, len(sign))
            self.end()

    def part(self) -> None:
        """Called where a style sets an inline element apart. Single letters are so set for an effect, within a word."""
        last = self.pieces[-1].lstrip(QUOTES)
        if self.kind != "code" and last and not last[-1].isspace() and not (len(last) == 1 and last.isalpha()):
            self.pieces.append(" ")

    def part_words(self, following: str) -> None:
        """Called where one inline element has ended and the next begins."""
        before, after = self.pieces[-1], following[0]
        last = before[-1:]
        ends = last.islower() or last.isdigit() or last in WORD_ENDS or (last == "." and " " in before)
        is_value = after.isdecimal() and LABEL_END.search(before[-3:]) and not (self.is_shifted or self.href)
        if (
            (is_value or (ends and (after.isupper() or after in CURRENCIES)))
            and not self.is_code
            and self.kind != "code"
        ):
            self.pieces.append(" ")

    def break_line(self) -> None:
        pieces = self.pieces
        if self.kind == "code":
            pieces.append("\n")
        elif BREAK in pieces[-2:] and (pieces[-1] == BREAK or pieces[-1].isspace()) and self.kind != "heading":
            self.end()
        elif pieces:
            pieces.append(BREAK)

    def rewrite(self, start: int, text: str) -> None:
        """Puts one piece in place of those from `start` on. It takes the first style among them."""
        styles = [self.styles.pop(at) for at in range(start, len(self.pieces)) if at in self.styles]
        faces = [self.faces.pop(at) for at in range(start, len(self.pieces)) if at in self.faces]
        self.pieces[start:] = [text]
        if faces:
            self.faces[start] = faces[0]
        if styles:
            self.styles[start] = styles[0][0], None, styles[0][2]

    def end(self) -> None:
        pieces, kind = self.pieces, self.kind
        text = "".join(pieces)
        if kind == "code":
            text = text.rstrip().lstrip("\n")
        elif BREAK in text:
            text = "\n".join([" ".join(line.split()) for line in text.split(BREAK)]).strip()
        elif not (text := text.strip()).isprintable() or "  " in text:
            text = " ".join(text.split())
        if (length := self.length - self._start) and text.strip("\u200b\u200c\u200d\ufeff\xad "):
            block = LayoutBlock(kind, text, pieces, self.styles, self._linked / length, self._anchored / length)
            block.level, block.notation = self.heading_level or self.list_depth or None, self.notation
            block.faces, block.is_signature = self.faces, self.is_signature
            if self.opens_item:
                self._open_item(block)
            blocks = self.layout.blocks
            for size, name in self.inline:
                if 2 * size > length:
                    self.layout.boxes.append(Box(len(blocks), len(blocks) + 1, name))
            blocks.append(block)
        self.pieces, self.styles, self.faces, self.inline = [], {}, {}, []
        self._start, self._linked, self._anchored = self.length, 0, 0

    def _open_item(self, block: LayoutBlock) -> None:
        if block.kind in ("paragraph", "quote"):
            block.kind = "item"
        block.marker, self.opens_item = self.marker, False
