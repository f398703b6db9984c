"""Office files, against LibreOffice's pages and sheets.

It prints tracked deletions, and no alt text, comments or speaker's notes. Struck words and check boxes are compared
apart from the text, after it. The oracle does not see the strikes of conditional formats.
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
BOX = re.compile("[☐☒]")


class Office(Family):
    suffixes = (
        *WORKBOOKS, ".docx", ".docm", ".dotx", ".doc", ".rtf", ".odt", ".pptx", ".ppt", ".odp", ".odg", ".vsdx", ".vsd",
        ".pub",
    )  # fmt: skip
    version = 2

    def run(self, paths: list[Path]) -> Iterator[Any]:
        return renderings(paths)

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        place = Path(record["source"]).suffix.lower()
        unprinted = [(block["kind"], text) for block, text in _blocks(record) if not _is_printed(block, record)]
        yield from (Piece(text, place, "optional") for _, text in unprinted)
        names = [segment.get("name") for segment in record["segments"]]
        sheets = given.get("sheets", {})
        pieces = [
            Piece(" ".join([name, *(cell for row in sheets[name] for cell in row), ""]), place)
            for name in sorted(sheets, key=lambda name: [*names, name].index(name))
        ]
        # Headers and footers are on every page, with its number.
        running = {word for kind, text in unprinted if kind == "running" for word in tokens_of(text)}
        for line in (line for page in given.get("pages", ()) for line in page.splitlines()):
            words = {word for word in tokens_of(line) if not word.isdecimal()}
            is_running = bool(words) and words <= running
            pieces.append(Piece(BULLET.sub("", line) + "\n", place, "optional" if is_running else "shown"))
        yield from (piece._replace(text=BOX.sub(" ", piece.text)) for piece in pieces)
        yield Piece(_struck(given["struck"]), f"strike in {place}")
        yield Piece(_boxes(given["boxes"] + "".join(piece.text for piece in pieces)), f"check box in {place}")

    def told(self, record: Record) -> str:
        text = "\n".join(text for block, text in _blocks(record) if _is_printed(block, record))
        struck = " ".join(re.findall("~~(.*?)~~", text, re.DOTALL))
        return BOX.sub(" ", text.replace("~~", "")) + _struck(struck) + _boxes(text)

    def census(self, path: Path) -> Iterable[str]:
        return passed_over(path)


def _struck(text: str) -> str:
    """Spelled so that no word of the text can pass for one of them."""
    return "".join(f" struck{word} " for word in tokens_of(text) if word.isalnum())


def _boxes(text: str) -> str:
    return " tickedbox " * text.count("☒") + " emptybox " * text.count("☐")


def _blocks(record: Record) -> Iterator[tuple[dict[str, Any], str]]:
    for block in record["blocks"]:
        yield block, f"{block.get('marker') or ''} {(record['text'] or '')[block['start'] : block['end']]}"


def _is_printed(block: dict[str, Any], record: Record) -> bool:
    if record["kind"] == "spreadsheet":
        return block["kind"] in ("heading", "caption", "table")
    return bool(block.get("marker")) if block["kind"] == "note" else block["kind"] != "running"


FAMILY = Office()
