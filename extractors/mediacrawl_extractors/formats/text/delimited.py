"""CSV and TSV, as one table."""

from mediacrawl_extractors.blocks import Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.text.delimiters import MAX_TITLE_ROWS, SEPARATOR_LINE, delimited_rows, likeliest_delimiter

EVEN_ROWS = 10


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
    if _ends_within_row(text, delimiter):
        draft.missing("corrupt", "it seems to be cut short: its last row is unfinished")


def _ends_within_row(text: str, delimiter: str) -> bool:
    """Whether its last line has no end, and starts as the even rows above it do but has fewer cells."""
    if text.endswith("\n") or text.count("\n") <= EVEN_ROWS:
        return False
    *above, last = (next(delimited_rows(line, delimiter)) for line in text.rsplit("\n", EVEN_ROWS + 1)[1:])
    # A total or a note below the table has a word where the rows have a number, or it has one cell.
    is_like_them = all(row[0][:1].isdigit() == last[0][:1].isdigit() for row in above)
    is_row = is_like_them and (len(last) > 1 or last[0][:1].isdigit()) and "total" not in last[0].lower()
    return is_row and len(set(map(len, above))) == 1 and len(last) < len(above[0])


def _one_line(cell: str) -> str:
    return cell.strip() if cell.isprintable() else " ".join(cell.split())


def _count_titles(lines: list[str]) -> int:
    """Lines of one cell above a header of several."""
    titles = next((number for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1]) if "\t" in line), 0)
    return titles if len(lines) > titles + 1 else 0
