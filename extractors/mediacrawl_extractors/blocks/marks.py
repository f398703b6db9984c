"""Joins a block's runs into its text, and notes which spans are links, code, formulas or styled."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mediacrawl_extractors.blocks import Run
from mediacrawl_extractors.model.blocks import STRIKE, STYLES, Mark
from mediacrawl_extractors.text.normalize import clean_line, clean_text

PLAIN = Run("")[1:]


def marked_text(
    content: Sequence[str | Run], number_link: Callable[[str, str], int | None], keeps_indent: bool
) -> tuple[str, list[Mark]]:
    """The marks are in the order of their starts. None begins or ends with a space."""
    pieces: list[str] = []
    marks: list[Mark] = []
    links: list[tuple[Mark, str]] = []
    # The marks that the next words may lengthen, by their kind and address.
    current: dict[tuple[str, str | None], Mark] = {}
    length, gap = 0, ""
    for text, (url, latex, is_code, *styles) in _joined(content):
        own: list[tuple[str, str | None]] = [(kind, None) for kind, on in zip(STYLES, styles, strict=True) if on]
        if url or latex or is_code:
            own.append(("link", url) if url else ("formula", None) if latex else ("code", None))
        if not (words := text.strip()):
            gap += text
            current = {key: mark for key, mark in current.items() if key in own or key[0] in STYLES}
            continue
        start = text.index(words)
        gap = gap + text[:start] if length else (gap + text[:start]).lstrip("\n" if keeps_indent else None)
        was_struck = ("struck", None) in current
        # A style starts again on each line, so that each line says by itself what is struck.
        ended = ("formula", *STYLES) if "\n" in gap else ("formula",)
        current = {key: mark for key, mark in current.items() if key in own and key[0] not in ended}
        if ("struck", None) not in current:
            gap = STRIKE * was_struck + gap + STRIKE * (("struck", None) in own)
        pieces += gap, words
        length += len(gap) + len(words)
        for key in own:
            if key not in current:
                current[key] = Mark(key[0], length - len(words), length)  # type: ignore[arg-type]
                marks.append(current[key])
                if key[1]:
                    links.append((current[key], key[1]))
                elif key[0] == "formula":
                    current[key].latex = clean_line(latex)
            current[key].end = length
        gap = text[start + len(words) :]
    whole = "".join(pieces) + STRIKE * (("struck", None) in current)
    for mark, address in links:
        mark.link = number_link(address, whole[mark.start : mark.end])
        if mark.link is None and address[0] == "#" and address[1:]:
            mark.anchor = clean_line(address)
    return whole, [mark for mark in marks if mark.kind != "link" or mark.link is not None or mark.anchor]


def _joined(content: Sequence[str | Run]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Clean text with the other fields of its run. Neighbours of one sort become one."""
    texts: list[str] = []
    sort = PLAIN
    for run in content:
        text, own = (run, PLAIN) if isinstance(run, str) else (run[0], run[1:])
        # An accent stays with its letter.
        if text and (own != sort or own[1]) and not (texts and unicodedata.combining(text[0])):
            yield from _lines(texts, sort)
            texts, sort = [], own
        texts.append(text)
    yield from _lines(texts, sort)


def _lines(texts: list[str], sort: tuple[Any, ...]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    text = clean_text("".join(texts))
    is_styled = any(sort[3:]) and not sort[1]
    return ((line, sort) for line in (text.splitlines(keepends=True) if is_styled else [text]) if line)
