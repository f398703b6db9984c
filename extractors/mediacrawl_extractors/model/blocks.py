"""The structure of a record's text."""

import re
from typing import Annotated, Literal

from msgspec import Struct

from mediacrawl_extractors.model.describing import about

BlockKind = Literal[
    "paragraph", "heading", "item", "table", "caption", "code", "quote", "formula", "figure", "note", "running"
]  # fmt: skip
Region = Literal["main", "comments", "navigation", "aside", "header", "footer"]
SegmentKind = Literal["page", "slide", "sheet", "section", "caption"]
MarkKind = Literal["link", "formula", "code", "strong", "emphasis", "struck"]
STYLES: tuple[MarkKind, ...] = "strong", "emphasis", "struck"
# Stands before and after struck words in `text`, outside their mark.
STRIKE = "~~"

# In plain text, which has no blocks, a paragraph runs to an empty line.
PARAGRAPH = re.compile(r"\S(?:[^\n]++|\n(?![^\S\n]*+(?:\n|\Z)))*+")


class Segment(Struct, omit_defaults=True):
    """A span of `text`, and where in the resource it came from."""

    kind: SegmentKind
    start: Annotated[int, about("Offset of its first character in `text`, in code points")]
    end: Annotated[int, about("Offset after its last character")]
    number: Annotated[int | None, about("Page, slide or sheet number, from 1")] = None
    name: Annotated[str | None, about("Sheet name, slide title, heading, or the label of a page, such as iv")] = None
    time: Annotated[float | None, about("When a caption appears")] = None
    end_time: Annotated[float | None, about("When a caption disappears")] = None


class Mark(Struct, omit_defaults=True):
    """A span of `text`, within a block, that is more than words. The last three kinds may overlap any other."""

    kind: MarkKind
    start: int
    end: int
    link: Annotated[int | None, about("Index into `links`")] = None
    anchor: Annotated[str | None, about("For a link to a place in the same document, such as #usage")] = None
    latex: str | None = None


class Block(Struct, omit_defaults=True):
    """A span of `text` and what it is. A table's lines are its rows, and tabs part its cells."""

    kind: Annotated[BlockKind, about("`item` is a list's, `caption` a table's, and `running` a running head or foot")]
    start: int
    end: int
    level: Annotated[int | None, about("Of a heading, or of the list that the block is in; from 1")] = None
    marker: Annotated[str | None, about("The number of an item or a note, which stands before `start`")] = None
    page: Annotated[int | None, about("Its page, slide or sheet, from 1")] = None
    time: Annotated[float | None, about("When it is said")] = None
    box: Annotated[list[int], about("In a PDF: left, top, right and bottom, in points from the page's top left")] = []
    continues: Annotated[bool, about("It carries on the last block of its kind, as after a page break")] = False
    region: Annotated[Region, about("The part of a web page that it is in")] = "main"
    marks: list[Mark] = []
    header_rows: Annotated[int, about("How many of a table's rows are its header")] = 0
    merges: Annotated[list[list[int]], about("Each merged cell's row and column from 0, its rows and columns")] = []
    language: Annotated[str | None, about("Of code")] = None
    latex: Annotated[str | None, about("Of a formula")] = None
    alt: Annotated[str | None, about("The alt text of a web page's picture, which is not in `text`")] = None
    link: Annotated[int | None, about("A figure's picture on the web, as an index into `links`")] = None
    name: Annotated[str | None, about("A figure's picture among the record's children, with --figures")] = None
    path: Annotated[str | None, about("That picture's file, as an asset's path")] = None
