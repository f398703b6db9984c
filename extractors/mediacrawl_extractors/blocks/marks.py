"""Joins a block's runs into its text, and notes which spans are links, code, formulas or styled."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from mediacrawl_extractors.blocks import Run
from mediacrawl_extractors.model.blocks import STRIKE, STYLES, Mark, MarkKind
from mediacrawl_extractors.text.normalize import clean_line, clean_text

# The fields of a run but its text.
Sort = tuple[Any, ...]
PLAIN: Sort = Run("")[1:]
# A mark's kind, and its address.
Key = tuple[MarkKind, str | None]
STRUCK: Key = "struck", None


def marked_text(
    content: Sequence[str | Run], number_link: Callable[[str, str], int | None], keeps_indent: bool
) -> tuple[str, list[Mark]]:
    """The marks are in the order of their starts. None begins or ends with a space."""
    pieces: list[str] = []
    marks: list[Mark] = []
    links: list[tuple[Mark, str]] = []
    # The marks that the next words may lengthen.
    current: dict[Key, Mark] = {}
    length, gap = 0, ""
    for text, sort in _joined(content):
        own = _kinds(sort)
        if not (words := text.strip()):
            gap += text
            current = {key: mark for key, mark in current.items() if key in own or key[0] in STYLES}
            continue
        start = text.index(words)
        gap = gap + text[:start] if length else (gap + text[:start]).lstrip("\n" if keeps_indent else None)
        was_struck = STRUCK in current
        if current:
            # A style starts again on each line, so that each line says by itself what is struck.
            ended = ("formula", *STYLES) if "\n" in gap else ("formula",)
            current = {key: current[key] for key in own if key in current and key[0] not in ended}
        if STRUCK not in current and (was_struck or STRUCK in own):
            gap = STRIKE * was_struck + gap + STRIKE * (STRUCK in own)
        pieces += gap, words
        length += len(gap) + len(words)
        for key in own:
            if key not in current:
                current[key] = Mark(key[0], length - len(words), length)
                marks.append(current[key])
                if key[1]:
                    links.append((current[key], key[1]))
                elif key[0] == "formula":
                    current[key].latex = clean_line(sort[1])
            current[key].end = length
        gap = text[start + len(words) :]
    whole = "".join(pieces) + STRIKE * (STRUCK in current)
    for mark, address in links:
        mark.link = number_link(address, whole[mark.start : mark.end])
        if mark.link is None and address[0] == "#" and address[1:]:
            mark.anchor = clean_line(address)
    return whole, [mark for mark in marks if mark.kind != "link" or mark.link is not None or mark.anchor]


@lru_cache(256)
def _kinds(sort: Sort) -> list[Key]:
    url, latex, is_code, *styles = sort
    kinds: list[Key] = [(kind, None) for kind, is_on in zip(STYLES, styles, strict=True) if is_on]
    if url or latex or is_code:
        kinds.append(("link", url) if url else ("formula", None) if latex else ("code", None))
    return kinds


def _joined(content: Sequence[str | Run]) -> Iterator[tuple[str, Sort]]:
    """Clean text. Neighbours of one sort become one, and styled text comes line by line."""
    groups: list[tuple[list[str], Sort]] = []
    for run in content:
        text, sort = (run, PLAIN) if isinstance(run, str) else (run[0], run[1:])
        # An accent stays with its letter.
        if groups and (not text or (sort == groups[-1][1] and not sort[1]) or unicodedata.combining(text[0])):
            groups[-1][0].append(text)
        elif text:
            groups.append(([text], sort))
    for texts, sort in groups:
        if "\n" in (text := clean_text("".join(texts))) and any(sort[3:]) and not sort[1]:
            yield from ((line, sort) for line in text.splitlines(keepends=True))
        elif text:
            yield text, sort
