"""Splits CSV and its relatives into cells, and finds what separates them. Lines must end in a line feed alone."""

import re
from collections import Counter
from collections.abc import Iterator

# The rarer in ordinary cells, the earlier: that settles a tie, as between "1,5;2,5" and its commas.
DELIMITERS = "\t;|,"
# Programs that write these often quote nothing.
SELDOM_QUOTED = "\t|"
# Excel's way of stating the delimiter.
SEPARATOR_LINE = re.compile(r'\s*"?sep=([^\w\n"])"?[,;\t ]*(?:\n|\Z)', re.IGNORECASE)
SAMPLE_SIZE = 16_384
MAX_TITLE_ROWS = 3


def delimited_rows(text: str, delimiter: str, quote: str = '"') -> Iterator[list[str]]:
    """Unlike the csv module, this keeps quotes that do not enclose a whole cell, and the rows after an open one."""
    mark = re.escape(delimiter)
    # Databases put a backslash before a quote, where spreadsheets double it.
    escaped = r'(?:[^"]++|"")*+|(?:[^"\\\n]++|\\.)*+'
    # Careless programs do neither, around quoted words or after inches. In single quotes, apostrophes come too.
    inner = rf'(?<=[ "(])"[^\s"{mark}][^"\n]*+"|(?<=\d)"(?! *(?:{mark}|\n|\Z))|(?<=\w)"(?=\w)'
    pattern = rf'(?: *+"(?:({escaped})|((?:[^"\n]++|{inner}){{1,40}}+))" *|([^{mark}\n]*+))({mark}|\n|\Z)'
    row: list[str] = []
    start = width = 0
    for cell in re.finditer(pattern.replace('"', quote), text):
        quoted, careless, bare, ending = cell.groups()
        row.append((careless or bare) if quoted is None else _unquoted(quoted, quote) if quote in quoted else quoted)
        if ending != delimiter:
            if delimiter in SELDOM_QUOTED and text.count(delimiter, start, cell.start(4)) >= len(row):
                # A cell holds the delimiter. If the lines are whole rows without quoting, its quotes are only text.
                lines = [line.split(delimiter) for line in text[start : cell.start(4)].split("\n")]
                yield from lines if len(row) <= width and all(len(line) == width for line in lines) else [row]
            else:
                yield row
            start, width, row = cell.end(), max(width, len(row)), []


def likeliest_delimiter(text: str, usual: str = "") -> str | None:
    """The one that gives the most rows of one width. Only one that splits half the rows displaces `usual`."""
    if stated := SEPARATOR_LINE.match(text):
        return stated[1]
    sample = text[:SAMPLE_SIZE]
    best, best_score = usual or None, 0.0
    for delimiter in filter(sample.__contains__, DELIMITERS):
        widths = _widths(sample, delimiter)
        split = Counter(width for width in widths if width > 1)
        # Rows of uneven width count too, for less.
        score = (max(split.values(), default=0) + split.total()) / max(len(widths), 1)
        if score > best_score and (not usual or delimiter == usual or split.total() * 2 >= len(widths)):
            best, best_score = delimiter, score
    return best


def is_table(text: str, delimiter: str) -> bool:
    """Below any title, a table has the same number of cells in each row. Prose has a space after its commas."""
    if text.count(delimiter + " ") * 2 >= text.count(delimiter):
        return False
    # Code ends its lines with semicolons and indents them with tabs.
    filled = [row for row in delimited_rows(text, delimiter) if any(row)]
    if sum(sum(map(bool, row)) > 1 for row in filled) < 3:
        return False
    widths = list(map(len, filled))
    title_rows = next(at for at, width in enumerate(widths) if width > 1)
    # The last row may be cut short.
    return title_rows <= MAX_TITLE_ROWS and len(set(widths[title_rows:-1])) == 1


def _unquoted(cell: str, quote: str) -> str:
    return cell.replace("\\" + quote if quote in cell.replace(quote * 2, "") else quote * 2, quote)


def _widths(sample: str, delimiter: str) -> list[int]:
    """A row in which a quote opens or closes at another delimiter was split wrongly, and counts as unsplit."""
    others = re.escape(DELIMITERS.replace(delimiter, ""))
    misplaced = re.compile(rf'^"[^"]*"[{others}]|[{others}]"[^"]*"$')
    return [1 if any(map(misplaced.search, row)) else len(row) for row in delimited_rows(sample, delimiter) if any(row)]
