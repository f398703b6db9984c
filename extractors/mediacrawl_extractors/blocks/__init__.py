"""The structure that every reader gives: the parts that it adds to a draft."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import IO, NamedTuple

from mediacrawl_extractors.model.blocks import BlockKind, Region


class Run(NamedTuple):
    """Words within a block that link somewhere, are a formula or code, or have a style. The writer adds the `~~`."""

    text: str
    url: str | None = None
    latex: str | None = None
    is_code: bool = False
    is_strong: bool = False
    is_emphasis: bool = False
    is_struck: bool = False


# A reader has settled the spaces within it. Those at its ends are dropped.
Inline = str | Sequence[str | Run]


class Picture(NamedTuple):
    """A figure's picture inside the document. It is opened only under --figures."""

    name: str
    content: bytes | Callable[[], IO[bytes]]


@dataclass(slots=True)
class Element:
    """Any block but a table. Its fields are those of `Block`. One without content or picture is left out."""

    kind: BlockKind
    # For a figure, its caption or else its alt text. For a formula, its linear form.
    content: Inline
    _: KW_ONLY
    level: int | None = None
    # Such as "3." or "b)". A bullet has none.
    marker: str | None = None
    box: Sequence[float] = ()
    continues: bool = False
    region: Region = "main"
    language: str | None = None
    latex: str | None = None
    # A figure's picture, or its address.
    picture: Picture | str | None = None
    alt: str | None = None


class Cell(NamedTuple):
    content: Inline
    rows: int = 1
    columns: int = 1
    # From 0. Without it, the cell takes the next place that no cell from above covers, as in HTML.
    column: int | None = None


@dataclass(slots=True)
class Table:
    # Read once, so a generator will do. A row may also be a line of cells that tabs part.
    rows: Iterable[Sequence[str | Cell] | str]
    _: KW_ONLY
    header_rows: int = 0
    caption: Inline = ""
    level: int | None = None
    box: Sequence[float] = ()
    continues: bool = False
    region: Region = "main"


Part = Element | Table


def check_box(is_ticked: bool) -> str:
    """How a check box or a radio button is written, in every format."""
    return "☒" if is_ticked else "☐"


def plain(content: Inline) -> str:
    if isinstance(content, str):
        return content
    return "".join(run if isinstance(run, str) else run.text for run in content)
