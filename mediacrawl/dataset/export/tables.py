"""CSV that a spreadsheet opens safely."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from msgspec import Struct

from mediacrawl.dataset.export.columns import CUT, Value, fitted_rows
from mediacrawl.dataset.export.views import View

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# A table's cell that is only a negative number does nothing.
NUMBER = re.compile(r"-\d[\d.,]*%?")


def write_csv(rows: Iterable[Struct], view: View, path: Path) -> None:
    write_cells(chain([[*view.columns, CUT]], fitted_rows(rows, view.columns)), path)


def write_cells(rows: Iterable[Sequence[Value]], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted, text stays one cell in a spreadsheet that also splits at semicolons or tabs.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)


def _inert(value: Value) -> Value:
    is_formula = isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
