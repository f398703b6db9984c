"""Cuts a record into passages for retrieval, along its headings, pages, rows and sentences."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.views import Content
from mediacrawl_extractors.model.views.flow import Passage, passages_of
from mediacrawl_extractors.model.views.markdown import Renderer, keeping_number
from mediacrawl_extractors.model.views.tables import rows_of

SMALLEST_CHUNK = 20
SENTENCE_END = re.compile(r"""(?:[.!?…]["'”’»)\]]*\s+(?![a-z])|[。！？؟।]["”’」』）]*\s*|\n\s*\n\s*)""")
LINE_END, WORD_END = re.compile(r"\n"), re.compile(r"\s+")


class Chunk(Struct):
    # The same for as long as its record, headings and text are.
    id: str
    # Markdown.
    text: str
    # Outermost first.
    headings: list[str]
    page: int | None
    time: float | None


def chunks_of(record: Content, size: int) -> list[Chunk]:
    if size < SMALLEST_CHUNK:
        raise ValueError(f"a chunk must have room for {SMALLEST_CHUNK} characters")
    cutter = _Cutter(Renderer(record), size)
    chunks: list[Chunk] = []
    outline: list[tuple[int, str]] = []
    # Whether the last chunk holds more than headings and a caption, which belong with what follows.
    has_body, before, latest = True, None, ""
    for passage in passages_of(record):
        block, is_lead = passage.block, passage.block.kind in ("heading", "caption")
        if block.kind == "heading":
            level = block.level or 1
            is_sibling = bool(outline) and outline[-1][0] >= level
            has_body |= is_sibling
            title = f"{block.marker} {passage.text}" if block.marker else passage.text
            outline = [*(entry for entry in outline if entry[0] < level), (level, title)]
        gap = "\n" if before and before.kind == block.kind == "item" else "\n\n"
        room = size if has_body else size - len(chunks[-1].text) - len(gap)
        for text in cutter.pieces(passage, room):
            last = chunks[-1] if chunks else None
            starts_anew = has_body and last is not None and (block.kind == "heading" or block.page != last.page)
            if last is None or starts_anew or len(last.text) + len(gap) + len(text) > size:
                chunks.append(last := Chunk("", text, [], block.page, block.time))
                has_body = False
            else:
                text = keeping_number(text, latest)
                last.text += gap + text
            latest = text
            if not has_body:
                last.headings, last.page = [title for _, title in outline], block.page
            has_body |= not is_lead
        before = block
    return _with_ids(chunks, record.id)


class _Cutter:
    def __init__(self, renderer: Renderer, size: int) -> None:
        self._renderer, self._size = renderer, size

    def pieces(self, passage: Passage, room: int) -> Iterator[str]:
        """The block's Markdown, in pieces that fit. The first fits `room`, if its first row or sentence does."""
        if passage.block.kind == "table":
            return self._table(passage, room)
        boundaries = [LINE_END, WORD_END] if passage.block.kind == "code" else [SENTENCE_END, LINE_END, WORD_END]
        if room < self._size and len(self._render(passage.cut(0, self._size))) > room:
            ends = [found.end() for found in boundaries[0].finditer(passage.text, 0, max(room, 0))]
            for end in reversed(ends):
                if not passage.block.latex and 0 < len(opening := self._render(passage.cut(0, end))) <= room:
                    return chain([opening], self._cut(_as_sequel(passage.cut(end, len(passage.text))), boundaries))
        return self._cut(passage, boundaries)

    def _cut(self, passage: Passage, boundaries: list[re.Pattern[str]]) -> Iterator[str]:
        """At the first sort of boundary, and at the next only within what is still too long."""
        if len(passage.text) <= self._size and len(whole := self._render(passage)) <= self._size:
            yield from [whole] if whole else []
            return
        plain = Passage(Block("paragraph", 0, 0), passage.text)
        if len(passage.text) <= self._size and len(self._render(plain)) <= self._size:
            # It is only an address or a formula that does not fit.
            yield from filter(None, [self._render(plain)])
            return
        if not boundaries:
            step = self._size // 2
            yield from (self._render(plain.cut(at, at + step)) for at in range(0, len(plain.text), step))
            return
        passage = replace(passage, block=replace(passage.block, latex=None))
        ends = sorted({found.end() for found in boundaries[0].finditer(passage.text)} | {len(passage.text)})
        start = index = 0
        while index < len(ends):
            last = index
            while last + 1 < len(ends) and ends[last + 1] - start <= self._size:
                last += 1
            while last > index and len(self._render(passage.cut(start, ends[last]))) > self._size:
                last -= 1
            yield from self._cut(passage.cut(start, ends[last]), boundaries[1:])
            start, index = ends[last], last + 1
            passage = _as_sequel(passage)

    def _render(self, passage: Passage) -> str:
        return self._renderer.block(replace(passage, text=passage.text.rstrip()))

    def _table(self, table: Passage, room: int) -> Iterator[str]:
        """Each piece has the header. A row that does not fit under it is given as named values."""
        lines, values = self._renderer.table_lines(table), rows_of(table, lambda cell: cell.text)
        count = min(max(table.block.header_rows, 1), table.text.count("\n") + 1)
        header = "\n".join(next(lines) for _ in range(count + 1))
        header_rows = [next(values) for _ in range(count)]
        names = [
            " ".join(dict.fromkeys(row[column] for row in header_rows if row[column:])).strip()
            for column in range(max(map(len, header_rows)))
        ]
        piece, is_shown = header, False
        for line, row in zip(lines, values, strict=True):
            if len(piece) + 1 + len(line) > room and piece != header:
                yield piece
                piece, room = header, self._size
            if len(piece) + 1 + len(line) <= self._size:
                piece, is_shown = f"{piece}\n{line}", True
            else:
                yield from self._named_values(names, row)
        if piece != header or (not is_shown and len(header) <= self._size):
            yield piece
        elif not is_shown:
            yield from self._named_values([], names)

    def _named_values(self, names: list[str], row: list[str]) -> Iterator[str]:
        for column, value in enumerate(row):
            if value:
                name = "".join(names[column : column + 1])
                text = f"{name}: {value}" if 0 < len(name) < self._size // 4 else value
                label = Passage(Block("paragraph", 0, 0), text)
                is_crowded = len(value) <= self._size < len(self._render(label))
                yield from self.pieces(replace(label, text=value) if is_crowded else label, self._size)


def _as_sequel(passage: Passage) -> Passage:
    """The rest of an item or a note does not have its number again."""
    return replace(passage, block=Block("paragraph", 0, 0)) if passage.block.kind in ("item", "note") else passage


def _with_ids(chunks: list[Chunk], record_id: str) -> list[Chunk]:
    seen: Counter[bytes] = Counter()
    for chunk in chunks:
        digest = hashlib.sha256("\0".join([record_id, *chunk.headings, chunk.text]).encode()).digest()
        chunk.id = hashlib.sha256(digest + str(seen[digest]).encode()).hexdigest()[:24]
        seen[digest] += 1
    return chunks
