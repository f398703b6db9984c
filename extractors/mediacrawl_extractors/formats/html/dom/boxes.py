"""A page as the blocks of text that a reader sees, and the elements that hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct
from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.dom.names import Name
from mediacrawl_extractors.model.blocks import BlockKind

# Stands for <br> until a block's white space is collapsed. The parser lets no NUL into text.
BREAK = "\0"

# The address that a piece of text links to, its LaTeX, and whether it is code.
Style = tuple[str | None, str | None, bool]


class LayoutBlock(Struct, gc=False):
    """A paragraph, a heading, a list's item or a whole table."""

    kind: BlockKind
    text: str
    # The text as the markup has it, and the style of each piece that has one. Most blocks never need them.
    pieces: list[str]
    styles: dict[int, Style]
    # The shares of its text that lie in links, and in links to places on the same page.
    linked: float = 0
    anchored: float = 0
    # The bold, italic and struck pieces.
    faces: dict[int, int] | None = None
    level: int | None = None
    marker: str | None = None
    # The language of code, or the LaTeX of a formula.
    notation: str | None = None
    # An API's signature is judged as a paragraph, and given as code.
    is_signature: bool = False
    picture: LexborNode | None = None
    grid: "Grid | None" = None
    # A menu that stands as one block, and is laid out only if it is wanted.
    folded: LexborNode | None = None


class Box(Struct, gc=False):
    """An element, as the run of blocks from `start` up to `end`."""

    start: int
    end: int
    name: Name


class GridCell(NamedTuple):
    blocks: list[LayoutBlock]
    rows: int
    columns: int
    is_header: bool
    # Without blocks: what its icon is called, or None if that cannot be told.
    label: str | None = ""
    # Whether it stands for several plain cells, which tabs part in its one block.
    is_packed: bool = False


@dataclass(slots=True)
class Grid:
    rows: list[list[GridCell]] = field(default_factory=list)
    header_rows: int = 0
    caption: list[LayoutBlock] = field(default_factory=list)


class Image(Struct, gc=False):
    """A picture without a caption. It stands before the block `at`, and `box` is the least that holds it and text."""

    node: LexborNode
    at: int
    box: Box | None = None
    # Whether its alt text stands in a cell already.
    is_told: bool = False


@dataclass(slots=True)
class Layout:
    blocks: list[LayoutBlock] = field(default_factory=list)
    # Inner elements come before those that hold them.
    boxes: list[Box] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    has_unread_formula: bool = False
    # Lays out a folded menu.
    unfold: Callable[[LexborNode], "Layout"] = lambda menu: Layout()
    # What the first <time> in a block states, by the block's index.
    times: dict[int, str] = field(default_factory=dict)
    # For the inventory, in the page's order. Hidden elements and those of the head are among them.
    notable: list[Tagged] = field(default_factory=list)
