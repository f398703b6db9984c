"""Lays a part of a record out for its template: runs of text, nested lists and tables with their merged cells."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mediacrawl.web.passages import Found, Piece
from mediacrawl.web.wording import asset_url, direction, is_web_address
from mediacrawl_extractors import Block, Passage, Record, cells_of, spans_of

TAGS = {"struck": "del", "strong": "strong", "emphasis": "em", "code": "code"}
# A letter or digit of a script that puts spaces around its words. Korean joins its particles to them.
SPACED = r"[^\W_\u0e00-\u1dff\u2e80-\U0010ffff]"


class Span(NamedTuple):
    text: str
    url: str | None = None
    tags: tuple[str, ...] = ()
    is_match: bool = False
    # Whether it is the match that the page opens at.
    is_hit: bool = False


class Cell(NamedTuple):
    runs: list[Span]
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    direction: str = "auto"


@dataclass
class Node:
    block: Block
    id: str
    runs: list[Span] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    picture: str | None = None
    # Where a new page, slide or sheet begins.
    label: str = ""
    # For a list, which has the block of its first item: the items. For an item: what lies inside it.
    children: list["Node"] = field(default_factory=list)
    is_list: bool = False
    direction: str = "auto"


class Matches:
    """Marks the words of a search in one piece. It is given the piece's runs in their order."""

    def __init__(self, text: str, words: re.Pattern[str] | None, hit: tuple[int, int] | None) -> None:
        self._text, self._at, self._hit = text, 0, hit
        spans = [match.span() for match in words.finditer(text)] if words else []
        if hit:
            spans = sorted([hit, *((start, end) for start, end in spans if end <= hit[0] or start >= hit[1])])
        self._edges = [edge for span in spans for edge in span]

    def split(self, run: Span) -> Iterator[Span]:
        start = self._text.find(run.text, self._at)
        self._at = end = start + len(run.text)
        while start < end:
            passed = bisect_right(self._edges, start)
            stop = min([end, *self._edges[passed : passed + 1]])
            if is_hit := bool(self._hit and start >= self._hit[0]):
                self._hit = None
            yield Span(self._text[start:stop], run.url, run.tags, passed % 2 == 1, is_hit)
            start = stop


class Layout:
    def __init__(self, record: Record, words: re.Pattern[str] | None, hit: Found | None) -> None:
        self._record, self._words, self._hit = record, words, hit
        self._matches = Matches("", None, None)
        self._places = {segment.number: segment for segment in record.segments if segment.number}

    def nodes(self, part: list[Piece]) -> list[Node]:
        nodes: list[Node] = []
        # The item that is open at each depth.
        items: list[Node] = []
        page = None
        for piece in part:
            node, block = self._node(piece), piece.passage.block
            if block.page != page and (place := self._places.get((page := block.page) or 0)):
                name = place.name if place.kind != "slide" else None
                node.label, items = " · ".join(filter(None, (f"{place.kind.title()} {page}", name))), []
            depth = 0 if block.kind == "heading" else block.level or 0
            del items[max(depth - (block.kind == "item"), 0) :]
            siblings = items[-1].children if items else nodes
            if block.kind == "item":
                last = siblings[-1] if siblings else None
                if node.label or not (last and last.is_list and bool(last.block.marker) == bool(block.marker)):
                    siblings.append(Node(block, "", label=node.label, is_list=True, direction=node.direction))
                siblings = siblings[-1].children
                items.append(node)
            siblings.append(node)
        return nodes

    def _node(self, piece: Piece) -> Node:
        text, block = piece.passage.text, piece.passage.block
        node = Node(block, f"b{piece.number}", picture=asset_url(block.path) if block.path else None)
        node.direction = direction(text)
        if piece.header:
            self._matches = Matches(piece.header.text, self._words, None)
            node.rows += self._rows(piece.header, 0)
        hit = (self._hit.start, self._hit.end) if self._hit and self._hit.piece is piece else None
        self._matches = Matches(text, self._words, hit)
        if block.kind == "table":
            node.rows += self._rows(piece.passage, piece.first_row)
        else:
            node.runs = self._runs(piece.passage)
        return node

    def _rows(self, table: Passage, first_row: int) -> Iterator[list[Cell]]:
        rows = list(cells_of(table, self._runs))
        width = max(map(len, rows))
        spans = {(row - first_row, column): span for row, column, *span in table.block.merges}
        covered: set[tuple[int, int]] = set()
        for number, row in enumerate(rows):
            cells = []
            for column in range(width):
                if (number, column) not in covered:
                    down, across = spans.get((number, column), (1, 1))
                    down, across = min(down, len(rows) - number), min(across, width - column)
                    covered.update((number + y, column + x) for y in range(down) for x in range(across) if x or y)
                    is_header = first_row + number < table.block.header_rows
                    runs = row[column] if column < len(row) else []
                    cells.append(Cell(runs, down, across, is_header, direction("".join(run.text for run in runs))))
            yield cells

    def _runs(self, passage: Passage) -> list[Span]:
        runs: list[Span] = []
        links = self._record.links
        for text, mark, styles in spans_of(passage):
            url = links[mark.link].url if mark and mark.link is not None and mark.link < len(links) else ""
            kinds = styles | {mark.kind} if mark else styles
            tags = tuple(tag for kind, tag in TAGS.items() if kind in kinds)
            runs += self._matches.split(Span(text, url if is_web_address(url) else None, tags))
        return runs


def outline_of(parts: list[list[Piece]]) -> list[tuple[int, Piece]]:
    """The headings, each with its part from 1."""
    return [(at, it) for at, part in enumerate(parts, 1) for it in part if it.passage.block.kind == "heading"]


def pattern_for(marked: str) -> re.Pattern[str] | None:
    """A pattern for a hit's words, which are joined by "|". In a script with spaces, only whole words match."""
    words = sorted(filter(str.strip, marked.split("|")[:20]), key=len, reverse=True)
    forms = (
        f"(?<!{SPACED})" * bool(re.match(SPACED, word))
        + r"\s+".join(map(re.escape, word.split()))
        + f"(?!{SPACED})" * bool(re.match(SPACED, word[-1]))
        for word in words
    )
    return re.compile("|".join(forms), re.IGNORECASE) if words else None
