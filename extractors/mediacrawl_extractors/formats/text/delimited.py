"""CSV and TSV, laid out as a workbook's rows are."""

from mediacrawl_extractors.delimiters import SEPARATOR_LINE, likeliest_delimiter, rows
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.layout import one_line


def write_csv(text: str, draft: Draft) -> None:
    _write(text, draft, ",")


def write_tsv(text: str, draft: Draft) -> None:
    _write(text, draft, "\t")


def _write(text: str, draft: Draft, usual: str) -> None:
    delimiter = likeliest_delimiter(text, usual) or usual
    draft.record.raw["delimiter"] = delimiter
    if stated := SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
    lines = ("\t".join(map(one_line, row)).rstrip() for row in rows(text, delimiter))
    draft.write("\n".join(filter(None, lines)))
