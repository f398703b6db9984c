"""The pictures in a document: their alt text, and the text of those that are scans or drawings."""

import io
import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO
from weakref import WeakKeyDictionary

from mediacrawl_extractors.blocks import Element, Part, Picture, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge

# Programs fill in alt text that nobody wrote: the picture's file name or address, or a guess at what it shows.
AUTOMATIC_ALT_TEXT = re.compile(
    r"\.(?:jpe?g|png|gif|bmp|tiff?|[we]mf|svg)$|^(?:https?:|cid:|[a-z]:\\)"
    r"|automatically generated|AI-generated content|^(?:picture|image|graphic) ?\d*$"
    # In every language, Office follows its guess with an empty line and a notice that a machine made it.
    r"|^.*\n\n(?=.{0,80}(?:autom[aá]t|otomat|автомат|自[動动]|자동|confidence|искусств|(?-i:\b(?:AI|IA|KI|ИИ)(?![A-Za-z]))))"
    r"(?=.{0,80}(?:g[eé]n[eé]r|gerad|descri|opis|oluştur|созда|生成|產生|생성)).{0,120}$",
    re.IGNORECASE,
)
# In points. Nobody could read a page that is shown smaller.
SMALLEST_SCAN = 250
# A picture of about the height of a line stands for a word. Smaller ones only keep a distance.
LEAST_ICON, LARGEST_ICON = 5, 32
POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "px": 0.75}
LENGTH = re.compile(rf"(?:width|height): ?(\d+\.?\d*)({'|'.join(POINTS)})")
DRAWING_ENDINGS = (".emf", ".wmf")
BITMAP_HEADER = re.compile(rb"\x28\0\0\0..\0\0..(?:\0\0|\xff\xff)\x01\0[\x01\x04\x08\x10\x18\x20]\0\0\0\0\0", re.DOTALL)
Reading = Callable[[str, IO[bytes], Draft], list[Part]]
# A deck may show one picture on every slide.
_readings: WeakKeyDictionary[object, dict[Reading, list[Part]]] = WeakKeyDictionary()


@dataclass(slots=True)
class Figure(Element):
    # Its longer side on the page, in points.
    size: float = math.inf


def figure(description: str, picture: Picture | str | None = None, size: float = 0) -> Figure:
    """A `size` of 0 is one that is not known."""
    is_automatic = AUTOMATIC_ALT_TEXT.search(description.strip())
    return Figure("figure", "" if is_automatic else description, size or math.inf, picture=picture)


def described(parts: list[Part], description: str) -> list[Part]:
    """Gives a shape's alt text to its one picture. Else it leads the shape's content, unless it only repeats that."""
    shown = [part for part in parts if not isinstance(part, Element) or part.picture or plain(part.content).strip()]
    alternative = figure(description.strip())
    if not (wanted := plain(alternative.content)):
        return shown
    if len(figures := [part for part in shown if isinstance(part, Figure)]) == 1:
        figures[0].content = wanted
        return shown
    text = "".join("".join(plain(part.content).split()) for part in shown if isinstance(part, Element))
    return shown if text and text[:200] in "".join(wanted.split()) else [alternative, *shown]


def is_icon(part: Part) -> bool:
    return isinstance(part, Figure) and bool(part.picture) and LEAST_ICON <= part.size <= LARGEST_ICON


def longest_side(lengths: str) -> float:
    """In points, of the widths and heights that are given as in a style sheet."""
    return max((float(number) * POINTS[unit] for number, unit in LENGTH.findall(lengths[:1000])), default=0)


def bitmap_file(bitmap: bytes) -> bytes:
    """Documents store a .bmp without its first header. Readers find the pixels of one that gives no offset."""
    return struct.pack("<2sI8x", b"BM", 14 + len(bitmap)) + bitmap


def with_pictures_read(parts: Iterable[Part], draft: Draft) -> Iterator[Part]:
    """The text of each scan or drawing follows its figure."""
    for part in parts:
        yield part
        if isinstance(part, Figure) and isinstance(picture := part.picture, Picture):
            try:
                if picture.name.lower().endswith(DRAWING_ENDINGS) and not is_icon(part):
                    yield from _read_once(_drawn, picture, draft)
                if part.size >= SMALLEST_SCAN:
                    yield from _read_once(_scanned, picture, draft)
            except (Corrupt, TooLarge) as error:
                draft.missing(error.code, str(error))


def _read_once(read: Reading, picture: Picture, draft: Draft) -> list[Part]:
    readings = {} if isinstance(picture.content, bytes) else _readings.setdefault(picture.content, {})
    if read not in readings:
        with io.BytesIO(picture.content) if isinstance(picture.content, bytes) else picture.content() as content:
            readings[read] = read(picture.name, content, draft)
    return readings[read]


def _drawn(_name: str, content: IO[bytes], draft: Draft) -> list[Part]:
    from mediacrawl_extractors.formats.office.metafiles import drawn_text

    return drawn_text(content.read(), draft)


def _scanned(name: str, content: IO[bytes], draft: Draft) -> list[Part]:
    from mediacrawl_extractors.formats.image.scans import read_if_scan

    if not name.lower().endswith(DRAWING_ENDINGS):
        return read_if_scan(content, draft)
    # What is pasted from the clipboard is often a drawing that holds one bitmap.
    data = content.read()
    found = BITMAP_HEADER.search(data, 0, 4096)
    return read_if_scan(io.BytesIO(bitmap_file(data[found.start() :])), draft) if found else []
