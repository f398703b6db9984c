"""The control words that describe a table's row, a shape or a picture."""

import io
from dataclasses import dataclass, field
from typing import IO

from mediacrawl_extractors.blocks import Part, Picture
from mediacrawl_extractors.formats.office.pictures import bitmap_file, described, figure
from mediacrawl_extractors.formats.office.rtf.syntax import object_bytes
from mediacrawl_extractors.formats.office.tables import Place
from mediacrawl_extractors.formats.office.word import TWIPS_A_POINT

ROW_WORDS = frozenset(b"trowd trleft trhdr clvmrg clmrg cellx".split())
ENDINGS = {
    b"pngblip": "png", b"jpegblip": "jpg", b"emfblip": "emf", b"wmetafile": "wmf", b"dibitmap": "bmp",
    b"macpict": "pict",
}  # fmt: skip
SHAPE_WORDS = frozenset((*ENDINGS, *b"picwgoal pichgoal picscalex picscaley shpleft shpright shptop shpbottom".split()))


@dataclass
class RowLayout:
    """The cells of a row. Later rows keep this layout until another is defined."""

    places: list[Place] = field(default_factory=list)
    is_header: bool = False
    _next: Place = field(default=Place(0, 0))

    def set(self, word: bytes, value: int) -> None:
        match word:
            case b"trowd":
                self.places, self.is_header, self._next = [], False, Place(0, 0)
            case b"trhdr":
                self.is_header = True
            case b"trleft" if not self.places:
                self._next = self._next._replace(left=value)
            case b"clvmrg":
                self._next = self._next._replace(joins_above=True)
            case b"clmrg":
                self._next = self._next._replace(joins_left=True)
            case b"cellx":
                self.places.append(self._next._replace(right=value))
                self._next = Place(value, value)


@dataclass
class Shape:
    """A floating shape, or a picture in the line."""

    settings: dict[bytes, int] = field(default_factory=dict)
    description: str = ""
    # Its picture as the file has it, in hexadecimal or binary.
    data: list[bytes] = field(default_factory=list)
    content: list[Part] = field(default_factory=list)

    def describe(self, text: str) -> None:
        self.description = text or self.description

    def parts(self, number: int) -> list[Part]:
        ending = next((ENDINGS[word] for word in self.settings if word in ENDINGS), None)

        def opened() -> IO[bytes]:
            content = object_bytes(b"".join(self.data))
            return io.BytesIO(bitmap_file(content) if ending == "bmp" else content)

        pictures = [figure("", Picture(f"image{number}.{ending}", opened), self._size())] if ending else []
        return described([*pictures, *self.content], self.description)

    def _size(self) -> float:
        def given(word: bytes, default: int = 0) -> int:
            return self.settings.get(word, default)

        frame = max(given(b"shpright") - given(b"shpleft"), given(b"shpbottom") - given(b"shptop"))
        own = max(given(b"picwgoal") * given(b"picscalex", 100), given(b"pichgoal") * given(b"picscaley", 100)) / 100
        return (frame or own) / TWIPS_A_POINT
