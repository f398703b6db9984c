"""Cuts long Markdown between its blocks. Its tokens take hundreds of times its size, so it is parsed in pieces."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

PIECE_SIZE = 200_000
TABLE_HEADER_LINES = 2


class Piece(NamedTuple):
    text: str
    # If so, it starts with a copy of that table's header.
    continues_table: bool


def pieces_of(text: str, parser: MarkdownIt, found: dict[str, Any], allow: Callable[[], None]) -> Iterator[Piece]:
    """The definitions of links go into `found`, since any piece may use them."""
    start, size, header = 0, PIECE_SIZE, ""
    while end := text.find("\n", start + size) + 1:
        allow()
        lines, tokens = (header + text[start:end]).split("\n"), list[Token]()
        parser.block.parse(header + text[start:end], parser, found, tokens)
        cut, table = _last_cut(tokens)
        if (length := sum(len(line) + 1 for line in lines[:cut]) - len(header)) <= 0:
            size *= 2
            continue
        yield Piece(header + text[start : start + length], bool(header))
        header = "" if table is None else "".join(f"{line}\n" for line in lines[table : table + TABLE_HEADER_LINES])
        start, size = start + length, PIECE_SIZE
    if start:
        parser.block.parse(text[start:], parser, found, [])
    yield Piece(header + text[start:], bool(header))


def _last_cut(tokens: list[Token]) -> tuple[int, int | None]:
    """The line of the last block, which may go on. If it is the only one: that of its last row or item.

    With the line at which a table starts that is cut.
    """
    starts = [(token, token.map[0]) for token in tokens if token.map and token.nesting >= 0]
    blocks = [(token, line) for token, line in starts if token.level == 0]
    if len(blocks) != 1:
        return blocks[-1][1] if blocks else 0, None
    block, first = blocks[0]
    if block.type == "table_open":
        rows = [line for token, line in starts if token.type == "tr_open"]
        return (rows[-1], first) if len(rows) > 2 else (0, None)
    items = [line for token, line in starts if token.type == "list_item_open" and token.level == 1]
    return items[-1] if items and block.type.endswith("list_open") else first, None
