"""Financial tables align their digits by giving "$", "%" and ")" columns of their own. This undoes that."""

from bisect import bisect_left
from itertools import accumulate

from mediacrawl_extractors.formats.html.dom.boxes import GridCell, LayoutBlock
from mediacrawl_extractors.text.currencies import CURRENCIES

AFFIXES = CURRENCIES | {")", "%", ")%", "%)"}


def join_affixes(rows: list[list[GridCell]]) -> None:
    if any(cell.rows > 1 or cell.is_packed for row in rows for cell in row):
        return
    starts = [[0, *accumulate(cell.columns for cell in row)] for row in rows]
    # Under a header such as "Symbol", a sign is a value.
    worded = {
        start
        for row, edges in zip(rows, starts, strict=True)
        for cell, start in zip(row, edges, strict=False)
        if cell.columns == 1 and cell.blocks and cell.blocks[0].text not in AFFIXES
    }
    joined = [
        _join(row, at)
        for row, edges in zip(rows, starts, strict=True)
        for at in range(len(row))
        if edges[at] not in worded
    ]
    if any(joined):
        _drop_empty_columns(rows, starts)


def _join(row: list[GridCell], at: int) -> bool:
    if len(row[at].blocks) != 1 or (affix := row[at].blocks[0].text) not in AFFIXES:
        return False
    beside = at + 1 if affix in CURRENCIES else at - 1
    if not 0 <= beside < len(row) or len(blocks := row[beside].blocks) != 1 or blocks[0].styles:
        return False
    amount = blocks[0]
    if any(map(str.isalpha, amount.text)):
        return False
    text = affix + amount.text if beside > at else amount.text + affix
    faces = {0: max(amount.faces.values())} if amount.faces else None
    row[beside] = row[beside]._replace(blocks=[LayoutBlock("paragraph", text, [text], {}, faces=faces)])
    row[at] = row[at]._replace(blocks=[])
    return True


def _drop_empty_columns(rows: list[list[GridCell]], starts: list[list[int]]) -> None:
    """Keeps the fewest columns that leave one to each cell with content."""
    placed = [list(zip(row, edges, edges[1:], strict=False)) for row, edges in zip(rows, starts, strict=True)]
    kept: list[int] = []
    for end, start in sorted(
        {(end, start) for row in placed for cell, start, end in row if cell.blocks or cell.label != ""}
    ):
        if not kept or kept[-1] < start:
            kept.append(end - 1)
    rows[:] = [
        [
            cell._replace(columns=span)
            for cell, start, end in row
            if (span := bisect_left(kept, end) - bisect_left(kept, start))
        ]
        for row in placed
    ]
