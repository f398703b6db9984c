"""CSV that a spreadsheet opens safely."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from mediacrawl.dataset.export.columns import CUT, Value, fitted_rows
from mediacrawl.dataset.export.views import View

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def write_csv(rows: Iterable[Struct], view: View, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted, text stays one cell in a spreadsheet that also splits at semicolons or tabs.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow([*view.columns, CUT])
        writer.writerows(map(_inert, row) for row in fitted_rows(rows, view.columns))


def _inert(value: Value) -> Value:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
