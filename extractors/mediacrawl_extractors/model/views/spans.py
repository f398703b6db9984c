"""Cuts a passage wherever a mark starts or ends, so that overlapping marks can be shown."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mediacrawl_extractors.model.blocks import STRIKE, STYLES, Mark
from mediacrawl_extractors.model.views.flow import Passage


class Span(NamedTuple):
    text: str
    # The link, code or formula that it is part of.
    mark: Mark | None = None
    styles: frozenset[str] = frozenset()


def spans_of(passage: Passage) -> Iterator[Span]:
    """Without the tildes around struck words."""
    text, tildes = passage.text, set()
    for mark in passage.marks:
        if mark.kind == "struck":
            tildes |= {at for at in (mark.start - len(STRIKE), mark.end) if at >= 0 and text.startswith(STRIKE, at)}
    edges = {0, len(text), *tildes, *(at + len(STRIKE) for at in tildes)}
    edges.update(min(edge, len(text)) for mark in passage.marks for edge in (mark.start, mark.end))
    waiting, current = passage.marks[::-1], []
    for start, end in pairwise(sorted(edges)):
        while waiting and waiting[-1].start <= start:
            current.append(waiting.pop())
        current = [mark for mark in current if mark.end > start]
        if start not in tildes:
            whole = next((mark for mark in current if mark.kind not in STYLES), None)
            yield Span(text[start:end], whole, frozenset(mark.kind for mark in current if mark.kind in STYLES))
