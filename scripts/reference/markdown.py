"""The little Markdown that both pages need."""

from collections.abc import Iterable, Sequence

NOTICE = "<!-- Made by `python -m scripts.reference`. Change the source, not this page. -->"


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, [NOTICE, *blocks])) + "\n"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([_row(heads), "|" + "---|" * len(heads), *map(_row, rows)])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
