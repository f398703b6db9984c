"""How a sheet becomes text: its name, a line of tab-separated cells for each row, then what lies around them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import Document

# A longer run of empty cells is shortened, so that a stray far column cannot multiply the text.
MAX_GAP = 256
# These would pass for the end of a cell or a row.
SEPARATORS = re.compile("[\t\n\r\x0b\x0c\x85]+")
# Fonts, colours, sizes, alignment and page numbers in a printed header. "&&" is an ampersand.
HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|(.))')


@dataclass
class Grid:
    """Cells that may come in any order. Rows and columns count from 0."""

    rows: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def text_at(self, row: int, column: int) -> str | None:
        return self.rows.get(row, {}).get(column)

    def lines(self) -> list[str]:
        return [line for number in sorted(self.rows) if (line := row_line(sorted(self.rows[number].items())))]


def list_sheets(draft: Draft, names_and_states: Iterable[tuple[str | None, str]]) -> None:
    sheets = [{"name": name, "state": state} for name, state in names_and_states]
    draft.record.document = Document(pages=len(sheets))
    draft.record.raw["sheets"] = sheets


def write_sheet(draft: Draft, number: int, name: str, lines: Iterable[str]) -> None:
    draft.write("\n".join([name, *lines]), "sheet", number=number, name=name)


def row_line(cells: Iterable[tuple[int, str]]) -> str:
    """Takes each cell's column, from 0, and its text, from left to right."""
    texts: list[str] = []
    following = 0
    for column, text in cells:
        if text:
            if column > following:
                texts += [""] * min(column - following, MAX_GAP)
            texts.append(text)
            following = column + 1
    return "\t".join(texts).rstrip()


def one_line(text: str) -> str:
    return text if text.isprintable() else SEPARATORS.sub(" ", text)


def margin_lines(coded: Iterable[str]) -> list[str]:
    """The words of the printed headers and footers, each once."""
    kept = {"&": "&", "L": " ", "C": " ", "R": " "}
    texts = (" ".join(HEADER_CODE.sub(lambda code: kept.get(code[1], ""), each).split()) for each in coded)
    return list(dict.fromkeys(filter(None, texts)))


def cell_name(row: int, column: int) -> str:
    """Row 0 and column 26 are AA1."""
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"
