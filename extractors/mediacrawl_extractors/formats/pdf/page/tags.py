"""What a tagged PDF's structure tree says of a piece of a page."""

from msgspec import Struct

HEADINGS = {"Title": 1, "H": 0} | {f"H{level}": level for level in range(1, 7)}
# In place of a run's tag: an artifact, and one that says it is a head, a foot or a watermark.
ARTIFACT, PAGINATION = -2, -3


class TaggedCell(Struct, eq=False):
    rows: int
    columns: int
    is_header: bool


class TaggedTable(Struct, eq=False):
    rows: list[list[TaggedCell]] = []
    # The table and the cell that it lies in.
    holder: "tuple[TaggedTable, TaggedCell] | None" = None


class Tag(Struct, eq=False):
    """Shared by all the content of one block."""

    role: str = ""
    # How many lists it lies in.
    depth: int = 0
    table: TaggedTable | None = None
    cell: TaggedCell | None = None
    alt: str = ""
