"""Real sentences, headings, listings, formulas and tables, from which pages are made up."""

import re
from pathlib import Path
from random import Random

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scripts.pdf_layout.truth import Cell, placed

DISPLAY = re.compile(
    r"\\begin\{(equation|align|eqnarray|displaymath)(\*?)\}[^%&$#]{8,300}?\\end\{\1\*?\}|\\\[.{8,200}?\\\]"
)
LABEL = re.compile(r"[A-Z][\w &/-]{3,28}")
SENTENCE = re.compile(r"(?<=[a-z]{2}[.?]) (?=[A-Z])")
# So many of each kind are taken from one file.
PER_FILE = 6


class Material:
    def __init__(self, folder: Path, chance: Random) -> None:
        """Takes the .html and .tex files under `folder`. Each folder in it is drawn from equally often."""
        self.chance = chance
        self._texts: dict[str, dict[str, list[str]]] = {kind: {} for kind in ("sentence", "heading", "label", "code")}
        self._tables: dict[str, list[list[Cell]]] = {}
        for path in sorted(folder.rglob("*.html")):
            self._take(LexborHTMLParser(path.read_bytes()), path.relative_to(folder).parts[0])
        for groups in self._texts.values():
            groups |= {group: sorted(set(texts)) for group, texts in groups.items()}
        sources = (path.read_text("latin-1") for path in sorted(folder.rglob("*.tex")))
        self.formulas = sorted({found[0] for source in sources for found in DISPLAY.finditer(source)})

    def _take(self, tree: LexborHTMLParser, group: str) -> None:
        found = {
            "sentence": [
                s for node in tree.css("p") for s in SENTENCE.split(_text(node)) if 30 < len(s) < 260 and s[-1] == "."
            ],
            "heading": [
                re.sub(r"^[\w.]*\d\. ", "", text) for node in tree.css("h1,h2,h3") if 4 < len(text := _text(node)) < 90
            ],
            "label": [text for node in tree.css("th,td,dt,li") if LABEL.fullmatch(text := _text(node))],
            "code": [code for node in tree.css("pre") if 20 < len(code := node.text().strip("\n")) < 700],
        }
        for kind, texts in found.items():
            if latin := [text for text in texts if max(text) < "\u2100"]:
                self._texts[kind].setdefault(group, []).extend(self.chance.sample(latin, min(len(latin), PER_FILE)))
        for table in [table for table in map(_cells, tree.css("table")) if table][:PER_FILE]:
            self._tables.setdefault(group, []).append(table)

    def text(self, kind: str) -> str:
        return self.chance.choice(self.chance.choice(list(self._texts[kind].values())))

    def sentences(self, least: int, most: int) -> str:
        return " ".join(self.text("sentence") for _ in range(self.chance.randint(least, most)))

    def words(self, least: int, most: int) -> str:
        return " ".join(self.text("sentence").split()[: self.chance.randint(least, most)]).rstrip(",.")

    def table(self, widest: int) -> list[Cell]:
        if self.chance.random() < 0.3:
            cells = self.chance.choice(self.chance.choice(list(self._tables.values())))
            if max(cell.column for cell in cells) < widest:
                return cells
        return self._made_up_table(widest)

    def _made_up_table(self, widest: int) -> list[Cell]:
        chance = self.chance
        count = min(chance.choice([1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 10]), widest - 1)
        is_wordy = count < 5 and chance.random() < 0.35
        kinds = chance.choices(["label", "words", "sentence", "list", "whole"] if is_wordy else NUMBERS, k=count)
        kinds = kinds[:1] * count if chance.random() < 0.4 else kinds
        kinds = [chance.choice(["label", "label", "label", "words", "year", "serial"]), *kinds]
        blanks, group = chance.choice([0, 0, 0, 0, 0.1, 0.3]), chance.choice([0, 0, 0, 0, 2, 3, 4])
        has_stubs = bool(group) and chance.random() < 0.5
        rows = self._header(len(kinds) + has_stubs, is_wordy) if chance.random() < 0.88 else []
        for number in range(
            group * chance.randint(2, 3) or (chance.randint(1, 7) if is_wordy else chance.randint(2, 18))
        ):
            row = [
                Cell("" if at and chance.random() < blanks else self._value(kind, number), 0, 0)
                for at, kind in enumerate(kinds)
            ]
            if group and not number % group and has_stubs:
                row.insert(0, Cell(self.text("label"), 0, 0, rows=group))
            elif group and not number % group:
                rows.append([Cell(self.words(1, 5), 0, 0, columns=len(kinds))])
            rows.append(row)
        return placed(rows) if len(rows) > 1 else self._made_up_table(widest)

    def _header(self, count: int, is_wordy: bool) -> list[list[Cell]]:
        chance = self.chance
        kind = chance.choice(["label", "label", "unit", "label" if is_wordy else "year"])

        def heading(text: str, rows: int = 1, columns: int = 1) -> Cell:
            return Cell(text, 0, 0, rows, columns, is_header=True)

        corner = self.text("label") if chance.random() < 0.75 else ""
        if count < 3 or chance.random() < 0.55:
            return [[heading(corner), *(heading(self._value(kind, at)) for at in range(1, count))]]
        upper, lower, step = [heading(corner, rows=2)], list[Cell](), chance.choice([2, 2, 3, 4, count - 1])
        while left := count - sum(cell.columns for cell in upper):
            span = min(left, step if chance.random() < 0.8 else 1)
            upper.append(heading(self._value(chance.choice(["label", kind]), left), 1 + (span == 1), span))
            lower += [heading(self._value(kind, at)) for at in range(span) if span > 1]
        return [upper, lower] if lower else [[heading(cell.text) for cell in upper]]

    def _value(self, kind: str, number: int) -> str:
        chance = self.chance
        amount = chance.random() * 10 ** chance.randint(1, 6)
        match kind:
            case "label":
                return self.text("label")
            case "unit":
                return f"{self.words(1, 3)} ({chance.choice(['%', 'n', 'kg', 'in millions', 'USD', 'years'])})"
            case "words":
                return self.words(1, 9)
            case "sentence":
                return "\n".join(self.sentences(1, 2) for _ in range(chance.choice([1, 1, 1, 2])))
            case "list":
                return "\n".join(f"• {self.words(2, 9)}" for _ in range(chance.randint(1, 3)))
            case "interval":
                return f"{amount % 90:.2f}{chance.choice([' ', ' ', ' ± '])}({amount % 7:.2f})".replace("± (", "(±")
            case "mark":
                return chance.choice(["Yes", "No", "X", "–", "n/a"])
        return {
            "year": str(1998 + number),
            "serial": str(number + 1),
            "rising": str(20 + number * 4 + chance.randint(0, 3)),
            "digit": str(chance.randint(0, 9)),
            "whole": f"{amount:,.0f}",
            "money": f"${amount:,.2f}",
            "share": f"{amount % 100:.1f}%",
            "decimal": f"{amount % 100 - 9:.2f}",
        }[kind]


NUMBERS = ["whole", "whole", "decimal", "decimal", "share", "money", "digit", "rising", "interval", "mark", "label"]


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _cells(table: LexborNode) -> list[Cell]:
    """Its first rows, if it has a header and is a full grid, as a table that only lays out a page is not."""

    def span(node: LexborNode, name: str) -> int:
        return min(int(given), 12) or 1 if (given := node.attributes.get(name) or "").isdecimal() else 1

    rows = [
        [
            Cell(_text(node), 0, 0, span(node, "rowspan"), span(node, "colspan"), node.tag == "th")
            for node in row.css("th,td")
        ]
        for row in table.css("tr")[:12]
    ]
    cells = placed(rows)
    if (
        len(rows) < 3
        or len(table.css("table")) > 1
        or not (cells and cells[0].is_header)
        or table.css_first("td p + p")
    ):
        return []
    columns = max(cell.column + cell.columns for cell in cells)
    is_full = sum(cell.rows * cell.columns for cell in cells) == columns * len(rows)
    is_brief = all(len(cell.text) < 250 and max(cell.text, default="") < "\u2100" for cell in cells)
    return (
        cells
        if is_full and is_brief and columns > 1 and sum(bool(cell.text) for cell in cells) > len(cells) * 0.7
        else []
    )
