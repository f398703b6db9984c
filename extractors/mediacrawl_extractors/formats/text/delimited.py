"""CSV and TSV, as tables."""

import re
from collections.abc import Iterable

from mediacrawl_extractors.blocks import Table
from mediacrawl_extractors.blocks.cells import with_numbers_parted
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.heads import HEADER_DEPTH, NUMBER, SAMPLE_ROWS, TopRow, tables_in
from mediacrawl_extractors.formats.office.excel.rows import unpacked
from mediacrawl_extractors.text.delimiters import SAMPLE_SIZE, SEPARATOR_LINE, delimited_rows, likeliest_delimiter

EVEN_ROWS = 10
# A header may start with "#" too, but has no space after it.
COMMENTS = re.compile(r"(?:#(?: [^\n]*)?\n)++(?=[^\n]*[^\W\d])")
# How exports keep Excel from dropping leading zeros.
KEPT_AS_TEXT = re.compile(r'(?<![^\t])="([^"\t]*)"(?![^\t])')
OPEN_QUOTE = re.compile(r'"[^"]+')
DECIMAL = re.compile(r"-?[\d.]+(?:,\d+)?")
# As R writes a header by default.
SPACED_NAMES = re.compile(r'"[^"\n]+"(?: "[^"\n]+")+\n')


def write_csv(text: str, draft: Draft) -> None:
    _write(text, draft, ",")


def write_tsv(text: str, draft: Draft) -> None:
    _write(text, draft, "\t")


def _write(text: str, draft: Draft, usual: str) -> None:
    delimiter = likeliest_delimiter(text, usual) or usual
    if stated := SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
    elif rare := _rare_delimiter(_sample(text), delimiter):
        delimiter = rare
    elif delimiter == "," and _is_one_column(text):
        delimiter = ";"
    draft.record.raw["delimiter"] = delimiter
    comments, text = _split_comments(text.lstrip("\n"), delimiter)
    quote = _quote(_sample(text), delimiter)
    lines = ["\t".join(map(_one_line, row)).rstrip() for row in delimited_rows(text, delimiter, quote)]
    if _has_row_names(_sample(text), delimiter):
        lines[0] = "\t" + lines[0]
    if '="' in text:
        lines = [KEPT_AS_TEXT.sub(r"\1", line).rstrip() for line in lines]
    numbers, lines = [number for number, line in enumerate(lines) if line], list(filter(None, lines))
    tables = list(tables_in(numbers, lambda at: TopRow(numbers[at], unpacked(lines[at]))))
    for titles, body, header_rows in tables:
        caption = [*comments, *(" ".join(unpacked(lines[at]).values()) for at in titles)]
        rows, comments = lines[body.start : body.stop], []
        # Only a line with gaps names groups of columns.
        if header_rows < 2 or all(rows[0].split("\t")):
            header_rows = int(header_rows > 0 or (len(tables) == 1 and not _starts_with_data(rows)))
        draft.add(Table(rows, header_rows=header_rows, caption="\n".join(caption)))
    if _ends_within_row(text, delimiter, quote):
        draft.missing("corrupt", "it seems to be cut short: its last row is unfinished")


def _sample(text: str) -> str:
    """Its first lines, whole."""
    return text[: text.find("\n", SAMPLE_SIZE) + 1 or None]


def _width(sample: str, delimiter: str, quote: str = '"') -> int:
    """How many cells each row has, or 0 if they differ. The last of many rows may be cut short."""
    widths = [len(row) for row in delimited_rows(sample, delimiter, quote) if any(row)]
    return widths[0] if len(widths) > 1 and len(set(widths[: max(EVEN_ROWS, len(widths) - 1)])) == 1 else 0


def _rare_delimiter(sample: str, likeliest: str) -> str | None:
    """These also stand in phrases, ranges, powers and URLs, so they must split every row alike."""
    if (names := SPACED_NAMES.match(sample)) and _width(sample[names.end() :], " ") > 1:
        return " "
    if _width(sample, likeliest) > 1:
        return None
    for rare in filter(sample.__contains__, "^~"):
        start = sample.rfind("\n", 0, sample.index(rare)) + 1
        # What seems a title over two columns may be the header of one.
        least = 2 if start else 1
        is_near_top = sample.count("\n", 0, start) < HEADER_DEPTH
        if is_near_top and "/" + rare not in sample and _width(sample[start:], rare) > least:
            return rare
    return None


def _quote(sample: str, delimiter: str) -> str:
    """Another mark counts if it encloses cells of the first row, or if only with it are the rows even."""
    mark = re.escape(delimiter)
    for quote in filter(sample.__contains__, "'~".replace(delimiter, "")):
        if re.search(rf'(?:^|{mark}) ?"', sample, re.MULTILINE) and not sample.startswith(quote):
            break
        is_in_first_row = re.match(rf"{quote}[^{quote}\n]*{quote}{mark}", sample)
        if is_in_first_row or (_width(sample, delimiter, quote) and not _width(sample, delimiter)):
            return quote
    return '"'


def _has_row_names(sample: str, delimiter: str) -> bool:
    """R gives their column no cell in the header. It quotes names, or else mostly writes tabs."""
    if delimiter != "\t" and not all(line.startswith('"') for line in sample.split("\n", 2)[:2]):
        return False
    header, *rest = delimited_rows(sample, delimiter)
    rows = list(filter(any, rest))
    if len(header) < 2 or not all(header) or {len(row) for row in rows} != {len(header) + 1}:
        return False
    # Otherwise the short row is a title, and the next one the header.
    has_numbers = [any(map(NUMBER.fullmatch, row[1:])) for row in rows[:2]]
    are_names = len({row[0] for row in rows} - {""}) == len(rows)
    return are_names and any(row[-1] for row in rows) and any(rest[0]) and has_numbers != [False, True]


def _split_comments(text: str, delimiter: str) -> tuple[list[str], str]:
    """The lines that start with "# ", and the rest. The last of them is the header if it is as wide as the next row."""
    if not (found := COMMENTS.match(text)):
        return [], text
    comments, rest = found[0][:-1].split("\n"), text[found.end() :]
    if comments[-1].count(delimiter) + 1 == len(next(delimited_rows(rest, delimiter))):
        rest = f"{comments.pop()}\n{rest}"
    return comments, rest


def _is_one_column(text: str) -> bool:
    """Where semicolons are the rule, one column of decimals or of "Berg, Ann" is saved with its commas unquoted."""
    header, *lines = text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    if "," in header or ";" in text or not lines or not lines[0]:
        return False
    lines = list(filter(None, lines))
    is_uneven = len({line.count(",") for line in lines}) > 1
    are_phrases = is_uneven and all(line.count(",") == line.count(", ") and line[0] != '"' for line in lines)
    return "," in text and (are_phrases or all(map(DECIMAL.fullmatch, lines)))


def _starts_with_data(lines: list[str]) -> bool:
    """Whether the first row has numbers in just the columns where the second has. Months may name columns."""
    rows = [line.split("\t") for line in lines[:2]]
    places = [[bool(NUMBER.fullmatch(cell)) for cell in row] for row in rows]
    if len(rows) < 2 or places[0] != places[1] or not any(places[0]):
        return False
    return places[0][0] or any("." in cell or "," in cell for cell in filter(NUMBER.fullmatch, rows[0]))


def _ends_within_row(text: str, delimiter: str, quote: str) -> bool:
    """Whether its last line has no end, and is the start of a row like the even ones above it."""
    if text.endswith("\n") or text.count("\n") <= EVEN_ROWS:
        return False
    lines = text.rsplit("\n", EVEN_ROWS + 1)[1:]
    *above, last = (next(delimited_rows(line, delimiter, quote)) for line in lines)
    if len(set(map(len, above))) > 1 or not 1 < len(last) <= len(above[0]):
        return False
    if lines[-1].count('"') % 2 and OPEN_QUOTE.fullmatch(last[-1]):
        return True
    columns = list(zip(*above, strict=True))
    if len(last) == len(above[0]) or "total" in lines[-1].lower():
        return False
    if any(cell and not _kinds([cell]) <= _kinds(column) for cell, column in zip(last, columns, strict=False)):
        return False
    # A total is a new word and then numbers, and a note is new words.
    has_key = last[0] in columns[0] or _shape(last[0]) in set(map(_shape, columns[0])) - {"a"}
    return has_key or any(cell[:1].isalpha() for cell in last[1:-1])


def _kinds(cells: Iterable[str]) -> set[str]:
    return {_shape(cell.lstrip('"')[:1]) for cell in cells}


def _shape(cell: str) -> str:
    """That of "AB-12" is "a-9"."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", cell))


def _one_line(cell: str) -> str:
    return cell.strip() if cell.isprintable() else " ".join(with_numbers_parted(cell).split())
