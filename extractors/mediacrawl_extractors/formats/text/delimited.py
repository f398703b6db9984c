"""CSV and TSV, as one table."""

from mediacrawl_extractors.blocks import Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.text.delimiters import MAX_TITLE_ROWS, SEPARATOR_LINE, delimited_rows, likeliest_delimiter


def write_csv(text: str, draft: Draft) -> None:
    _write(text, draft, ",")


def write_tsv(text: str, draft: Draft) -> None:
    _write(text, draft, "\t")


def _write(text: str, draft: Draft, usual: str) -> None:
    delimiter = likeliest_delimiter(text, usual) or usual
    draft.record.raw["delimiter"] = delimiter
    if stated := SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
    lines = [line for row in delimited_rows(text, delimiter) if (line := "\t".join(map(_one_line, row)).rstrip())]
    titles = _count_titles(lines)
    draft.add(Table(lines[titles:], header_rows=1, caption="\n".join(lines[:titles])))


def _one_line(cell: str) -> str:
    return cell.strip() if cell.isprintable() else " ".join(cell.split())


def _count_titles(lines: list[str]) -> int:
    """Lines of one cell above a header of several."""
    titles = next((number for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1]) if "\t" in line), 0)
    return titles if len(lines) > titles + 1 else 0
