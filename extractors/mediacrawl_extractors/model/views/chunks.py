"""Gathers a record's blocks into passages for retrieval, each of which can be understood and cited alone."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

from msgspec import Struct

from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.views import Content
from mediacrawl_extractors.model.views.flow import Passage, passages_of
from mediacrawl_extractors.model.views.markdown import Renderer, keeping_number
from mediacrawl_extractors.model.views.pieces import Cutter, Piece

SMALLEST_CHUNK = 20
GAP = "\n\n"
# A line this short, right above a table, is its title or gives its units. There may be two of them.
LONGEST_LEAD, MOST_LEADS = 160, 2


class Box(Struct):
    """Where a block stands in a PDF, in points from its page's top left."""

    page: int
    left: int
    top: int
    right: int
    bottom: int


class Chunk(Struct):
    # Stays the same while the record's id, the headings and the text do.
    id: str
    # Markdown.
    text: str
    # Outermost first.
    headings: list[str]
    page: int | None
    end_page: int | None
    time: float | None
    end_time: float | None
    boxes: list[Box]


@dataclass
class _Run:
    """Pieces that stay together."""

    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    # The Markdown that was added last.
    latest: str = ""

    def add(self, piece: Piece) -> None:
        is_tight = self.blocks and self.blocks[-1].kind == piece.blocks[0].kind == "item"
        self.latest = keeping_number(piece.markdown, self.latest)
        self.text += ("\n" if is_tight else GAP if self.text else "") + self.latest
        self.blocks += piece.blocks

    @property
    def taken(self) -> int:
        return len(self.text) + len(GAP) if self.text else 0

    @property
    def piece(self) -> Piece:
        return Piece(self.text, self.blocks)


def chunks_of(record: Content, size: int) -> list[Chunk]:
    if size < SMALLEST_CHUNK:
        raise ValueError(f"a chunk must have room for {SMALLEST_CHUNK} characters")
    renderer, passages = Renderer(record), passages_of(record)
    cutter, packer = Cutter(renderer, size), _Packer(size)
    leads = {at: _leads(passages, at) for at, passage in enumerate(passages) if passage.block.kind == "table"}
    leading = {at for found in leads.values() for at in found}
    for at, passage in enumerate(passages):
        if passage.block.kind == "heading":
            packer.enter(passage)
        lead = GAP.join(renderer.block(passages[each]) for each in leads.get(at, ()))
        lead = lead if len(lead) <= size // 2 else ""
        for piece in cutter.pieces(passage, size - packer.waiting.taken, len(lead) + len(GAP) if lead else 0):
            if passage.block.kind in ("heading", "caption") or at in leading:
                packer.hold(piece)
            else:
                packer.place(piece, lead)
    ends = {segment.start: segment.end_time for segment in record.segments}
    return _with_ids([_chunk(run, ends) for run in packer.finish()], record.id)


def _leads(passages: list[Passage], table: int) -> range:
    """The places of a table's caption and units."""
    first = table
    while first and table - first < MOST_LEADS:
        above = passages[first - 1]
        is_short_line = above.block.kind == "paragraph" and len(above.text) <= LONGEST_LEAD
        # Further from the table, a sentence is about something else.
        if above.block.kind != "caption" and not (is_short_line and (first == table or not above.text.endswith("."))):
            break
        first -= 1
    return range(first, table)


class _Packer:
    def __init__(self, size: int) -> None:
        self._size, self._runs = size, list[_Run]()
        self._outline: list[tuple[int, str]] = []
        # Headings and captions, which belong with what follows.
        self.waiting = _Run()
        # The characters and blocks that the last run had before its latest pieces were added.
        self._joint = 0, 0

    def enter(self, heading: Passage) -> None:
        level, marker = heading.block.level or 1, heading.block.marker
        title = f"{marker} {heading.text}" if marker else heading.text
        self._outline = [*(entry for entry in self._outline if entry[0] < level), (level, title)]

    def hold(self, piece: Piece) -> None:
        if self.waiting.taken + len(piece.markdown) > self._size:
            self._flush_waiting()
        self.waiting.add(piece)
        self.waiting.headings = [title for _, title in self._outline]

    def place(self, piece: Piece, lead: str) -> None:
        """`lead` is repeated above the piece if that starts a chunk."""
        if self.waiting.taken + len(piece.markdown) > self._size:
            blocks = self.waiting.blocks
            # The next chunk lists these in its `headings`, so they need no chunk of their own.
            if all(block.kind == "heading" for block in blocks) and _each_is_deeper(blocks):
                self.waiting = _Run()
                self._runs.append(_Run(headings=[title for _, title in self._outline]))
            else:
                self._flush_waiting()
        run, self.waiting = self.waiting, _Run()
        is_led = bool(run.text)
        run.add(piece)
        last = self._runs[-1] if self._runs else None
        starts_anew = any(block.kind == "heading" for block in run.blocks)
        if last and not starts_anew and self._goes_on(last, run):
            self._joint = len(last.text), len(last.blocks)
            last.add(run.piece)
            return
        if lead and not is_led and len(lead) + run.taken <= self._size:
            run.text = lead + GAP + run.text
        run.headings, self._joint = [title for _, title in self._outline], (0, 0)
        self._runs.append(run)

    def finish(self) -> list[_Run]:
        """Headings with nothing after them join the last chunk, or take its end along into a new one."""
        if self.waiting.text and self._runs:
            last, (characters, blocks) = self._runs[-1], self._joint
            end = last.text[characters:].lstrip("\n")
            if last.taken + len(self.waiting.text) > self._size >= len(end) + self.waiting.taken:
                self._runs.append(_Run(end, last.blocks[blocks:], last.headings))
                last.text, last.blocks = last.text[:characters], last.blocks[:blocks]
            if self._runs[-1].taken + len(self.waiting.text) <= self._size:
                self._runs[-1].add(self.waiting.piece)
                return self._runs
        self._flush_waiting()
        return self._runs

    def _goes_on(self, last: _Run, run: _Run) -> bool:
        is_same_page = not last.blocks or last.blocks[-1].page == run.blocks[0].page
        return is_same_page and last.taken + len(run.text) <= self._size

    def _flush_waiting(self) -> None:
        """Makes a chunk of the waiting headings and captions, which do not fit with what follows."""
        if self.waiting.text:
            self._runs.append(self.waiting)
            self.waiting, self._joint = _Run(), (0, 0)


def _each_is_deeper(headings: list[Block]) -> bool:
    levels = [heading.level or 1 for heading in headings]
    return levels == sorted(set(levels))


def _chunk(run: _Run, ends: dict[int, float | None]) -> Chunk:
    """`ends` has the time at which each phrase ends, by its offset in the record's text."""
    pages = [block.page for block in run.blocks if block.page is not None]
    times = [block.time for block in run.blocks if block.time is not None]
    last_times = times + [end for block in run.blocks if block.end and (end := ends.get(block.start))]
    places = dict.fromkeys((block.page, *block.box) for block in run.blocks if block.page and block.box)
    spans = min(pages, default=None), max(pages, default=None), min(times, default=None), max(last_times, default=None)
    return Chunk("", run.text, run.headings, *spans, [Box(*place) for place in places])


def _with_ids(chunks: list[Chunk], record_id: str) -> list[Chunk]:
    seen: Counter[bytes] = Counter()
    for chunk in chunks:
        digest = hashlib.sha256("\0".join([record_id, *chunk.headings, chunk.text]).encode()).digest()
        chunk.id = hashlib.sha256(digest + str(seen[digest]).encode()).hexdigest()[:24]
        seen[digest] += 1
    return chunks
