"""Cuts a block that is too long for a chunk between its rows, sentences or words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

from msgspec.structs import replace

from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.views.flow import Passage
from mediacrawl_extractors.model.views.markdown import Renderer
from mediacrawl_extractors.model.views.tables import rows_of

SENTENCE_END = re.compile(r"""(?:[.!?…]["'”’»)\]]*\s+(?![a-z])|[。！？؟।]["”’」』）]*\s*|\n\s*\n\s*)""")
LINE_END, WORD_END = re.compile(r"\n"), re.compile(r"\s+")


class Piece(NamedTuple):
    markdown: str
    # The blocks that its text comes from.
    blocks: list[Block]


class Cutter:
    def __init__(self, renderer: Renderer, size: int) -> None:
        self._renderer, self._size = renderer, size

    def pieces(self, passage: Passage, room: int, reserved: int = 0) -> Iterator[Piece]:
        """The block's Markdown, in pieces that fit. The first fits `room`, if its first row or sentence does.

        The later pieces of a table leave `reserved` characters free.
        """
        # A piece may be rendered as another kind of block, and must still know its place.
        passage = replace(passage, parts=passage.parts or [(0, len(passage.text) + 1, passage.block)])
        if passage.block.kind == "table":
            return self._table(passage, room, reserved)
        boundaries = [LINE_END, WORD_END] if passage.block.kind == "code" else [SENTENCE_END, LINE_END, WORD_END]
        if room < self._size and len(self._render(passage.cut(0, self._size))) > room:
            ends = [found.end() for found in boundaries[0].finditer(passage.text, 0, max(room, 0))]
            for end in reversed(ends):
                if not passage.block.latex and 0 < len(opening := self._render(passage.cut(0, end))) <= room:
                    first = Piece(opening, passage.cut(0, end).blocks)
                    return chain([first], self._cut(_as_sequel(passage.cut(end, len(passage.text))), boundaries))
        return self._cut(passage, boundaries)

    def _cut(self, passage: Passage, boundaries: list[re.Pattern[str]]) -> Iterator[Piece]:
        """Cuts at the first kind of boundary, and at the next kind only within pieces that are still too long."""
        if len(passage.text) <= self._size and len(whole := self._render(passage)) <= self._size:
            yield from [Piece(whole, passage.blocks)] if whole else []
            return
        plain = Passage(Block("paragraph", 0, 0), passage.text, [], passage.parts)
        if len(passage.text) <= self._size and len(self._render(plain)) <= self._size:
            # It is only an address or a formula that does not fit.
            yield from self._cut(plain, [])
            return
        if not boundaries:
            step = self._size // 2
            slices = (plain.cut(at, at + step) for at in range(0, len(plain.text), step))
            yield from (Piece(self._render(each), each.blocks) for each in slices)
            return
        passage = replace(passage, block=replace(passage.block, latex=None))
        ends = sorted({found.end() for found in boundaries[0].finditer(passage.text)} | {len(passage.text)})
        start = index = 0
        while index < len(ends):
            last = index
            while last + 1 < len(ends) and ends[last + 1] - start <= self._size:
                last += 1
            length = partial(self._length, passage, start)
            if last > index and length(ends[last]) > self._size:
                last = bisect_right(ends, self._size, index + 1, last, key=length) - 1
            yield from self._cut(passage.cut(start, ends[last]), boundaries[1:])
            start, index = ends[last], last + 1
            passage = _as_sequel(passage)

    def _length(self, passage: Passage, start: int, end: int) -> int:
        return len(self._render(passage.cut(start, end)))

    def _render(self, passage: Passage) -> str:
        return self._renderer.block(replace(passage, text=passage.text.rstrip()))

    def _table(self, table: Passage, room: int, reserved: int) -> Iterator[Piece]:
        """Each piece has the header. A row that does not fit under it is given as named values."""
        lines, values = self._renderer.table_lines(table), rows_of(table)
        count = min(max(table.block.header_rows, 1), table.text.count("\n") + 1)
        header = "\n".join(next(lines) for _ in range(count + 1))
        header_rows = [next(values) for _ in range(count)]
        names = [
            " ".join(dict.fromkeys(row[column] for row in header_rows if row[column:])).strip()
            for column in range(max(map(len, header_rows)))
        ]
        starts = list(accumulate((len(line) + 1 for line in table.text.split("\n")), initial=0))
        piece, blocks, is_shown = header, list[Block](), False
        for line, row, start in zip(lines, values, starts[count:-1], strict=True):
            block = table.parts[max(bisect_right(table.parts, start, key=lambda part: part[0]) - 1, 0)][2]
            if len(piece) + 1 + len(line) > room and blocks:
                yield Piece(piece, blocks)
                piece, blocks, room = header, [], self._size - reserved
            if len(piece) + 1 + len(line) <= self._size:
                piece, is_shown = f"{piece}\n{line}", True
                blocks += [block] * (not blocks or blocks[-1] is not block)
            else:
                yield from self._named_values(names, row, block)
        if blocks or (not is_shown and len(header) <= self._size):
            yield Piece(piece, blocks or table.blocks[:1])
        elif not is_shown:
            yield from self._named_values([], names, table.blocks[0])

    def _named_values(self, names: list[str], row: list[str], block: Block) -> Iterator[Piece]:
        for column, value in enumerate(row):
            if value:
                name = "".join(names[column : column + 1])
                text = f"{name}: {value}" if 0 < len(name) < self._size // 4 else value
                label = Passage(Block("paragraph", 0, 0), text)
                is_crowded = len(value) <= self._size < len(self._render(label))
                pieces = self.pieces(replace(label, text=value) if is_crowded else label, self._size)
                yield from (Piece(piece.markdown, [block]) for piece in pieces)


def _as_sequel(passage: Passage) -> Passage:
    """The rest of an item or a note does not have its number again."""
    return replace(passage, block=Block("paragraph", 0, 0)) if passage.block.kind in ("item", "note") else passage
