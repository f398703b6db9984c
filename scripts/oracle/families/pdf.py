"""PDFs as poppler reads and renders them. A word is hidden if poppler paints nothing in its place."""

import io
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import dict_value, list_value, stream_value
from pdfminer.psparser import literal_name
from PIL import Image

from scripts.oracle.comparison import Piece, tokens_of
from scripts.oracle.families import Family, Record

PICTURE = re.compile(rb"P5\n(\d+) (\d+)\n255\n")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")
# Bullets become list items, and poppler sees neither strikes nor drawn boxes.
SIGNS = "▪▫■□●○◦◆◇♦❖➢➤►▶▸∙❑❒→⇒☐☒✕✘\uf0a7\uf0b7\uf0d8"
LEAST_CONTRAST, SECONDS = 8, 60
# What the reader uses, or what cannot change the words that are shown.
KNOWN = {
    "catalog": "Type Pages Outlines Metadata StructTreeRoot MarkInfo AcroForm OCProperties Names Dests Version"
    " ViewerPreferences PageMode PageLayout OpenAction OutputIntents PieceInfo Extensions NeedsRendering",
    "page": "Type Parent Contents Resources MediaBox CropBox BleedBox TrimBox ArtBox Rotate Annots Group Tabs"
    " StructParents Thumb PieceInfo LastModified Metadata",
    "annotation": "Link Widget Popup Text FreeText StrikeOut FileAttachment Stamp Watermark Square",
    "marked content": "Artifact OC Span P H H1 H2 H3 H4 H5 H6 LI LBody Lbl TD TH Figure Caption Note Code TOCI Link",
}


class Pdf(Family):
    suffixes = (".pdf",)

    def run(self, paths: list[Path]) -> Iterator[Any]:
        for path in paths:
            try:
                yield list(_pages(path))
            except (subprocess.SubprocessError, ValueError):
                yield None

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        """Poppler is no judge of reading order, so its words are put in the order of the record."""
        pages = [segment for segment in record["segments"] if segment["kind"] == "page"]
        for lines, page in zip(given, pages, strict=False):
            told = tokens_of((record["text"] or "")[page["start"] : page["end"]])
            words = list(_words(lines, set(told)))
            yield from (Piece(word, _kind(word), "hidden") for word, is_painted in words if not is_painted)
            painted = [word for word, is_painted in words if is_painted and word not in SIGNS]
            yield from (Piece(f"{word} ", _kind(word)) for word in _in_order(painted, told))

    def told(self, record: Record) -> str:
        return re.sub(f"~~|[{SIGNS}]", "", super().told(record))

    def census(self, path: Path) -> Iterator[str]:
        with suppress(Exception):  # A damaged file makes pdfminer raise errors of every kind.
            for kind, name in _features(PDFDocument(PDFParser(io.BytesIO(path.read_bytes())))):
                if name not in KNOWN.get(kind, "").split():
                    yield f"{kind}: {name}"


def _pages(path: Path) -> Iterator[list[list[tuple[str, bool]]]]:
    """Each line's words, with whether they are painted."""
    table = _output("pdftotext", "-tsv", "-cropbox", path, "-").decode(errors="replace")
    rows = [row for line in table.split("\n") if len(row := line.split("\t")) == 12 and row[0] == "5"]
    words = {int(number): list(group) for number, group in groupby(rows, lambda row: row[1])}
    for number, picture in enumerate(_pictures(path), 1):
        lines = groupby(words.get(number, []), lambda row: row[2:5])
        yield [[(row[11], _is_painted(picture, *map(float, row[6:10]))) for row in line] for _, line in lines]


def _output(*command: str | Path) -> bytes:
    return subprocess.run(command, capture_output=True, check=True, timeout=SECONDS).stdout


def _pictures(path: Path) -> Iterator[np.ndarray]:
    data, at = _output("pdftoppm", "-gray", "-cropbox", "-r", "72", path), 0
    while header := PICTURE.match(data, at):
        size = int(header[1]), int(header[2])
        at = header.end() + size[0] * size[1]
        yield np.asarray(Image.frombytes("L", size, data[header.end() : at]))


def _is_painted(picture: np.ndarray, left: float, top: float, width: float, height: float) -> bool:
    # The box's edges may hold a neighbour's ink.
    rows, columns = (top + height / 5, top + height * 0.9), (left + min(width / 4, 1), left + width - min(width / 4, 1))
    tones = picture[tuple(slice(max(round(start), 0), max(round(end), 0)) for start, end in (rows, columns))]
    return tones.size < 4 or bool(np.ptp(tones) > LEAST_CONTRAST)


def _words(lines: list[list[Any]], told: set[str]) -> Iterator[tuple[str, bool]]:
    """Poppler leaves a word broken at the end of a line, and gives its letters as they stand from the left."""
    head = ""
    for line in lines:
        for word, is_painted in line:
            text = word[::-1] if RIGHT_TO_LEFT.search(word) else word
            text, head = head + text if told.issuperset(tokens_of(head + text)) else f"{head} {text}", ""
            if word is line[-1][0] and line is not lines[-1] and word.endswith(("-", "\xad")):
                head = text[:-1]
            else:
                yield from ((token, is_painted) for token in tokens_of(text))


def _in_order(words: list[str], told: list[str]) -> list[str]:
    """A word that is not found stays after the one before it."""
    free: defaultdict[str, list[int]] = defaultdict(list)
    for index, word in enumerate(told):
        free[word].append(index)
    places, at = [], -1
    for word in words:
        if free[word]:
            at = min(free[word], key=lambda index: (index < at, abs(index - at)))
            free[word].remove(at)
        places.append(at)
    return [words[index] for index in sorted(range(len(words)), key=places.__getitem__)]


def _kind(word: str) -> str:
    return "right to left" if RIGHT_TO_LEFT.search(word) else "ASCII" if word.isascii() else "other letters"


def _features(document: PDFDocument) -> Iterator[tuple[str, str]]:
    yield from (("catalog", key) for key in document.catalog)
    for page in PDFPage.create_pages(document):
        yield from (("page", key) for key in page.attrs)
        for annotation in map(dict_value, list_value(page.annots or [])):
            subtype = literal_name(annotation.get("Subtype"))
            yield "annotation", subtype
            yield from (("annotation's key", key) for key in ("OC", "OverlayText", "IRT") if key in annotation)
            if subtype not in ("Link", "Popup") and b"BT" in _appearance(annotation):
                has_text = any(key in annotation for key in ("Contents", "RC", "V", "Parent"))
                yield from () if has_text else [("words only in the appearance", subtype)]
        for content in page.contents:
            names = re.findall(rb"/(\w+)\s*(?:<<.{0,200}?>>|/\w+)?\s*B[DM]C", stream_value(content).get_data())
            yield from (("marked content", name.decode()) for name in set(names))


def _appearance(annotation: dict[str, Any]) -> bytes:
    with suppress(Exception):
        return stream_value(dict_value(annotation["AP"])["N"]).get_data()
    return b""


FAMILY = Pdf()
