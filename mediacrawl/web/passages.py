"""Cuts a record's blocks into parts that a browser shows quickly, and finds the part with a hit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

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


def piece_with(parts: list[list[Piece]], words: re.Pattern[str], offset: int) -> tuple[int, Piece] | None:
    """The piece at that offset in `text` that has the words, or else the first that does. With its part, from 1."""
    found = [(at, it) for at, part in enumerate(parts, 1) for it in part if words.search(it.passage.text)]
    before = [each for each in found if each[1].start <= offset]
    return max(before, key=lambda each: each[1].start) if before else next(iter(found), None)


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
