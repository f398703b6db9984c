"""Cuts a record's blocks into parts that a browser shows quickly, and finds the part with a hit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from mediacrawl_extractors import Passage, Record, passages_of

PART_LENGTH = 30_000
# A transcript follows the player, so it stays in one part for much longer.
TRANSCRIPT_PARTS = 15


@dataclass
class Piece:
    passage: Passage
    # Its place among the record's pieces, and about where in `text` it starts.
    number: int
    start: int
    # For a later piece of a long table: its first row's number, and the rows that head the table.
    first_row: int = 0
    header: Passage | None = None


def parts_of(record: Record) -> list[list[Piece]]:
    length = PART_LENGTH * (TRANSCRIPT_PARTS if record.kind in ("audio", "video") else 1)
    parts: list[list[Piece]] = []
    room = 0
    for number, piece in enumerate(piece for passage in passages_of(record) for piece in _pieces(passage)):
        # A heading or a caption stays with what it leads to.
        if not parts or (len(piece.passage.text) > room and room < 0.9 * length):
            parts.append([])
            room = length
        piece.number = number
        parts[-1].append(piece)
        room -= len(piece.passage.text)
    return parts


class Found(NamedTuple):
    # From 1.
    part: int
    piece: Piece
    # In the piece's text.
    start: int
    end: int


def locate(parts: list[list[Piece]], span: tuple[int, int] | None, words: re.Pattern[str] | None) -> Found | None:
    """Finds a span of `text`. If that is not shown, as in a running head, it finds the first match of `words`."""
    pieces = [(at, piece) for at, part in enumerate(parts, 1) for piece in part]
    for at, piece in pieces if span else ():
        if span and (start := _place_in(piece, span[0])) is not None:
            return Found(at, piece, start, min(start + span[1] - span[0], len(piece.passage.text)))
    for at, piece in pieces:
        if words and (match := words.search(piece.passage.text)):
            return Found(at, piece, *match.span())
    following = (Found(at, it, 0, len(it.passage.text)) for at, it in pieces if span and it.start >= span[0])
    return next(following, None)


def _place_in(piece: Piece, offset: int) -> int | None:
    passage = piece.passage
    # A block that continues another may have lost a repeated header, so it is counted from its end.
    places = [
        end - (block.end - offset) for start, end, block in passage.parts if 0 < block.end - offset <= end - start
    ]
    # A slide's words are not in `text`.
    if not passage.parts and passage.block.end:
        places = [offset - piece.start]
    return next((place for place in places if 0 <= place < len(passage.text)), None)


def _pieces(passage: Passage) -> Iterator[Piece]:
    text, block = passage.text, passage.block
    if len(text) <= PART_LENGTH:
        yield Piece(passage, 0, block.start)
        return
    start = row = 0
    header_end = list(accumulate((len(line) + 1 for line in text.split("\n", block.header_rows)[:-1]), initial=0))[-1]
    header = passage.cut(0, header_end - 1) if header_end else None
    while start < len(text):
        end = _cut_before(text, start, is_table=block.kind == "table")
        yield Piece(passage.cut(start, end), 0, block.start + start, row, header if start else None)
        row, start = row + text.count("\n", start, end + 1), end + (text[end : end + 1] == "\n")


def _cut_before(text: str, start: int, is_table: bool) -> int:
    end = start + PART_LENGTH
    if end >= len(text):
        return len(text)
    if is_table:
        return at if (at := text.find("\n", end)) > 0 else len(text)
    half = start + PART_LENGTH // 2
    return max(text.rfind("\n", half, end), 0) or text.rfind(" ", half, end) + 1 or end
