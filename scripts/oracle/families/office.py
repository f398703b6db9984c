"""Office files, against LibreOffice's pages and sheets.

Its text has no strikes, and it prints tracked deletions. Alt text, comments and a speaker's notes are not printed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scripts.oracle.comparison import Piece, tokens_of
from scripts.oracle.families import Family, Record
from scripts.oracle.libreoffice import WORKBOOKS, renderings
from scripts.oracle.office_census import passed_over

# A bullet, which LibreOffice may draw from the private code points of its own font.
BULLET = re.compile(r"^\s*(?:[\ue000-\uf8ff•●○◦▪■➢❖◆]|o )")


class Office(Family):
    suffixes = (
        *WORKBOOKS, ".docx", ".docm", ".dotx", ".doc", ".rtf", ".odt", ".pptx", ".ppt", ".odp", ".odg", ".vsdx", ".vsd",
        ".pub",
    )  # fmt: skip

    def run(self, paths: list[Path]) -> Iterator[Any]:
        return renderings(paths)

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        place = Path(record["source"]).suffix.lower()
        unprinted = [(block["kind"], text) for block, text in _blocks(record) if not _is_printed(block, record)]
        yield from (Piece(text, place, "optional") for _, text in unprinted)
        names = [segment.get("name") for segment in record["segments"]]
        sheets = given.get("sheets", {})
        for name in sorted(sheets, key=lambda name: [*names, name].index(name)):
            yield Piece(" ".join([name, *(cell for row in sheets[name] for cell in row), ""]), place)
        # Headers and footers are on every page, with its number.
        running = {word for kind, text in unprinted if kind == "running" for word in tokens_of(text)}
        for line in (line for page in given.get("pages", ()) for line in page.splitlines()):
            words = {word for word in tokens_of(line) if not word.isdecimal()}
            is_running = bool(words) and words <= running
            yield Piece(BULLET.sub("", line) + "\n", place, "optional" if is_running else "shown")

    def told(self, record: Record) -> str:
        texts = (text for block, text in _blocks(record) if _is_printed(block, record))
        return "\n".join(texts).replace("~~", "")

    def census(self, path: Path) -> Iterable[str]:
        return passed_over(path)


def _blocks(record: Record) -> Iterator[tuple[dict[str, Any], str]]:
    for block in record["blocks"]:
        yield block, f"{block.get('marker') or ''} {(record['text'] or '')[block['start'] : block['end']]}"


def _is_printed(block: dict[str, Any], record: Record) -> bool:
    if record["kind"] == "spreadsheet":
        return block["kind"] in ("heading", "caption", "table")
    return bool(block.get("marker")) if block["kind"] == "note" else block["kind"] != "running"


FAMILY = Office()
