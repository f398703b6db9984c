"""The type in which a character is set."""

import ctypes
import math
import re
import struct
from functools import lru_cache
from typing import Any

import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.unchecked import unchecked
from mediacrawl_extractors.formats.pdf.page.runs import Style

# A font's name is the best evidence of its face: the weight that a file states is often a constant.
BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|medi(?!c)|[-,_]bd)|(?:CM|SF|EC)(?:SS)?BX|[-.]BI?$|T[BZ]I?$|SimHei|[-_]W[6-9]"
)
ITALIC = re.compile(r"(?i:ital|obli|slant)|It$|(?:CM|SF|EC)(?:BX)?(?:TI|SL)|[-.]B?I$")
MONOSPACED = re.compile(
    r"(?i:courier|mono(?!type)|consol|menlo|monaco|typewriter|nimbusmon|code(?:pro|\b))|(?:CM|SF|EC)(?:I|SL)?TT|(?:SF|EC)[IS]T\d"
)
SUBSET_PREFIX = re.compile(r"^[A-Z]{6}\+")
# A generated name says nothing of the face, so for these the stated weight is used.
SERIAL_NAME = re.compile(r"(?:CIDFont\+)?F\d+|T[T\d][\dA-F_o]+\w*|Font\d*|")
LARGEST_SIZE = 10_000
NO_CHARACTER = 0xFDD0
BOLD_WEIGHT, FORCED_BOLD, ITALIC_FLAG = 600, 1 << 18, 1 << 6

_text_object = unchecked(pdfium_c.FPDFText_GetTextObject)
object_address = unchecked(pdfium_c.FPDFText_GetTextObject, ctypes.c_void_p)
_font_address = unchecked(pdfium_c.FPDFTextObj_GetFont, ctypes.c_void_p)
_font_size = unchecked(pdfium_c.FPDFText_GetFontSize)
_matrix = unchecked(pdfium_c.FPDFText_GetMatrix)
_fill = unchecked(pdfium_c.FPDFText_GetFillColor)
_render_mode = unchecked(pdfium_c.FPDFTextObj_GetTextRenderMode)
_content_id = unchecked(pdfium_c.FPDFPageObj_GetMarkedContentID)
_base_name = unchecked(pdfium_c.FPDFFont_GetBaseFontName)
_flags, _weight = unchecked(pdfium_c.FPDFFont_GetFlags), unchecked(pdfium_c.FPDFFont_GetWeight)
_name_buffer = ctypes.create_string_buffer(256)
_unpack_matrix = struct.Struct("4f").unpack_from


@lru_cache(maxsize=1024)
def style_of(font: str, size: float, colour: bytes = b"", is_bold: bool = False, is_italic: bool = False) -> Style:
    font = SUBSET_PREFIX.sub("", font)
    is_bold, is_italic = is_bold or bool(BOLD.search(font)), is_italic or bool(ITALIC.search(font))
    return Style(round(size, 1), font, is_bold, is_italic, bool(MONOSPACED.search(font)), colour)


def font_name(address: int) -> str:
    _name_buffer[0] = b"\0"
    _base_name(ctypes.c_void_p(address), _name_buffer, ctypes.c_size_t(len(_name_buffer)))
    return _name_buffer.value.decode(errors="replace")


def share_a_font(one: int | None, other: int | None) -> bool:
    """Takes the addresses of two text objects."""
    return bool(_font_address(ctypes.c_void_p(one)) == _font_address(ctypes.c_void_p(other)))


def face_of(address: int, name: str) -> tuple[bool, bool]:
    """Whether a font is bold, and whether it is italic."""
    font, named = ctypes.c_void_p(address), style_of(name, 0)
    flags = max(_flags(font), 0)
    is_heavy = SERIAL_NAME.fullmatch(named.font) and _weight(font) >= BOLD_WEIGHT
    return bool(named.is_bold or is_heavy or flags & FORCED_BOLD), named.is_italic or bool(flags & ITALIC_FLAG)


class Fonts:
    """Looks up the font, tag and style of a page's characters, by index."""

    def __init__(self, textpage: Any, artifacts: dict[int, int]) -> None:
        self._handle, self._artifacts = textpage, artifacts
        self._styles: dict[tuple[int, bytes, float, int], Style] = {}
        # Holds the matrix and then the colour, so that its bytes can be part of the cache key.
        self._buffer = (ctypes.c_uint * 10)()
        self._view = memoryview(self._buffer).cast("B")
        self._matrix_pointer = ctypes.byref(self._buffer)
        self._channels = [ctypes.byref(self._buffer, offset) for offset in range(24, 40, 4)]

    def font(self, index: int) -> int:
        """A number that the characters of one font share."""
        return _font_address(_text_object(self._handle, index)) or 0

    def is_in_file(self, index: int) -> bool:
        """Whether the file holds the font, or draws it itself. A stand-in may lack the glyph."""
        font = self.font(index)
        return not font_name(font) or pdfium_c.FPDFFont_GetIsEmbedded(ctypes.cast(font, pdfium_c.FPDF_FONT)) == 1

    def has_character(self, index: int, character: str) -> bool:
        """Whether the font has a glyph for it. PDFium gives the same width for all that it lacks."""
        font, widths = ctypes.cast(self.font(index), pdfium_c.FPDF_FONT), (ctypes.c_float(), ctypes.c_float())
        for code, width in zip((ord(character), NO_CHARACTER), widths, strict=True):
            pdfium_c.FPDFFont_GetGlyphWidth(font, code, 1, width)
        return widths[0].value != widths[1].value

    def tag(self, index: int) -> int:
        tag: int = _content_id(_text_object(self._handle, index))
        return self._artifacts.get(object_address(self._handle, index), tag) if self._artifacts else tag

    def style(self, index: int) -> Style:
        handle, buffer = self._handle, self._buffer
        item = _text_object(handle, index)
        _matrix(handle, index, self._matrix_pointer)
        _fill(handle, index, *self._channels)
        buffer[4] = buffer[5] = 0
        key = _font_address(item), bytes(buffer), _font_size(handle, index), _render_mode(item)
        return self._styles.get(key) or self._styles.setdefault(key, self._new_style(index, *key))

    def _new_style(self, index: int, address: int, packed: bytes, size: float, mode: int) -> Style:
        is_bold, is_italic = face_of(address, name := font_name(address))
        a, b, c, d = _unpack_matrix(packed)
        size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
        size = size if size < LARGEST_SIZE else 0
        if not name or not size:
            size = self._measured_size(index, size, is_upright=abs(a) >= abs(b))
        is_bold = is_bold or mode == pdfium_c.FPDF_TEXTRENDERMODE_FILL_STROKE
        size = size if 0.1 < size < LARGEST_SIZE else 1
        return style_of(name, size, packed[24:36:4], is_bold, is_italic)

    def _measured_size(self, index: int, stated: float, is_upright: bool) -> float:
        """A font that the file draws itself (Type 3) has a scale of its own, which PDFium does not tell."""
        box, heights, font = pdfium_c.FS_RECTF(), [], self.font(index)
        for at in range(index, index + 60):
            if self.font(at) == font and pdfium_c.FPDFText_GetLooseCharBox(self._handle, at, box):
                heights.append(box.top - box.bottom if is_upright else box.right - box.left)
        tallest: float = max(heights, default=stated)
        return stated if stated * 0.4 < tallest < stated * 2 else round(tallest * 1.1, 0)
