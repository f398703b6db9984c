"""A record's blocks as a person reads them: whole across page breaks, and without running heads."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from mediacrawl_extractors.model.blocks import PARAGRAPH, STYLES, Block, Mark
from mediacrawl_extractors.model.views import Content

# What may stand between a block and its continuation.
FLOATING = ("figure", "note", "caption", "table")
MOST_FLOATING = 40
# Two Chinese or Japanese characters.
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


class Passage(Struct):
    """A block with its own text, from which its marks are counted."""

    block: Block
    text: str
    marks: list[Mark] = []
    # If it is made of several blocks: each, with the offsets between which its text stands.
    parts: list[tuple[int, int, Block]] = []

    @property
    def blocks(self) -> list[Block]:
        return [block for _, _, block in self.parts] or [self.block]

    def cut(self, start: int, end: int) -> "Passage":
        """A link or code that is cut keeps its part. A formula that is cut is only its text."""
        marks = [
            replace(mark, start=max(mark.start, start) - start, end=min(mark.end, end) - start)
            for mark in self.marks
            if mark.start < end and mark.end > start and (mark.latex is None or start <= mark.start <= mark.end <= end)
        ]
        parts = [(first - start, after - start, it) for first, after, it in self.parts if first < end and after > start]
        return Passage(self.block, self.text[start:end], marks, parts)


def passages_of(record: Content) -> list[Passage]:
    text = record.text or ""
    # Each with its continuations.
    groups: list[list[Passage]] = []
    for block in record.blocks or _plain_blocks(record):
        if block.kind != "running":
            passage = Passage(block, text[block.start : block.end], _moved(block.marks, -block.start))
            if block.continues and (group := _continued(groups, block)):
                group.append(passage)
            else:
                groups.append([passage])
    passages = [group[0] if len(group) == 1 else _joined(group) for group in groups]
    return _under_slides(passages, record) if record.video else passages


def _under_slides(said: list[Passage], record: Content) -> list[Passage]:
    """Each phrase follows the slide that is shown for the longest part of it."""
    slides = list(_slides(record))
    changes = sorted({slide.block.time or 0 for slide in slides})
    ends = {segment.start: segment.end_time for segment in record.segments}

    def slide_number(passage: Passage) -> int:
        start = passage.block.time or 0
        end = max(ends.get(passage.block.start) or 0, start) if passage.block.end else start
        first = bisect_right(changes, start)
        overlaps = [b - a for a, b in pairwise([start, *changes[first : bisect_right(changes, end)], end])]
        return first + overlaps.index(max(overlaps))

    return sorted(slides + said, key=slide_number)


def _plain_blocks(record: Content) -> Iterator[Block]:
    """For a record of format 1, or one whose text a hook has edited."""
    text = record.text or ""
    places = {segment.start: segment for segment in record.segments if segment.kind != "section"}
    for start, end in pairwise(sorted({0, len(text), *(start for start in places if start < len(text))})):
        page, time = (places[start].number, places[start].time) if start in places else (None, None)
        for found in PARAGRAPH.finditer(text, start, end):
            yield Block("paragraph", found.start(), found.end(), page=page, time=time)


def _continued(groups: list[list[Passage]], block: Block) -> list[Passage] | None:
    kinds = (block.kind, "item", "quote") if block.kind == "paragraph" else (block.kind,)
    for group in reversed(groups[-MOST_FLOATING:]):
        if group[0].block.kind in kinds:
            return group
        if group[0].block.kind not in FLOATING:
            break
    return None


def _joined(group: list[Passage]) -> Passage:
    first = group[0]
    block = replace(first.block, merges=list(first.block.merges))
    texts, marks, length, rows = [first.text], list(first.marks), len(first.text), first.text.count("\n") + 1
    parts = [(0, length, first.block)]
    for passage in group[1:]:
        gap = "\n" if block.kind in ("table", "code") else " "
        if block.kind == "table":
            passage, skipped = _without_repeated_header(passage, first)
            block.merges += [[row + rows - skipped, *rest] for row, *rest in passage.block.merges if row >= skipped]
            rows += passage.text.count("\n") + 1
        elif gap == " " and UNSPACED.fullmatch(texts[-1][-1:] + passage.text[:1]):
            gap = ""
        elif gap == " " and texts[-1][-2:-1].isalpha() and texts[-1][-1] == "-":
            gap = ""
            if passage.text[:1].islower() and all(it.kind in STYLES for it in marks[-4:] if it.end == length):
                texts[-1], length = texts[-1][:-1], length - 1
                marks[-4:] = [replace(it, end=min(it.end, length)) for it in marks[-4:]]
        if passage.text:
            marks += _moved(passage.marks, length + len(gap))
            texts.append(gap + passage.text)
            length += len(texts[-1])
            parts.append((length - len(passage.text), length, passage.block))
    return Passage(block, "".join(texts), marks, parts)


def _without_repeated_header(table: Passage, first: Passage) -> tuple[Passage, int]:
    count = max(first.block.header_rows, 1)
    header = "\n".join(first.text.split("\n", count)[:count]) + "\n"
    return (table.cut(len(header), len(table.text)), count) if table.text.startswith(header) else (table, 0)


def _slides(record: Content) -> Iterator[Passage]:
    """A video's text on screen, each time that it changes. Its first line is the heading of what is said under it."""
    shown = None
    for frame in record.video.keyframes if record.video else ():
        if record.video and frame.text and frame.text != shown:
            shown, (title, _, rest) = frame.text, frame.text.partition("\n")
            time = record.video.shots[frame.shot].start if frame.shot < len(record.video.shots) else frame.time
            yield Passage(Block("heading", 0, 0, 2, time=time), title)
            if rest.strip():
                yield Passage(Block("quote", 0, 0, time=time), rest.strip())


def _moved(marks: list[Mark], offset: int) -> list[Mark]:
    return [replace(mark, start=mark.start + offset, end=mark.end + offset) for mark in marks]
