"""Makes up articles and has pdfTeX print them twice: in black, and with a colour for each block that labels it."""

import re
import subprocess
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.pdf_layout.material import Material
from scripts.pdf_layout.reading import pages_of
from scripts.pdf_layout.truth import Area, Cell, area_of


def printed(material: Material) -> tuple[bytes, list[list[Area]]]:
    article = _Article(material)
    source = article.source()
    areas = [
        [area_of(run, *article.labels[int.from_bytes(run.style.colour)]) for run in page.runs]
        for page in pages_of(_compiled(source.replace("COLOUR", "#1")))
    ]
    return _compiled(source.replace("COLOUR", "0,0,0")), areas


def _compiled(source: str) -> bytes:
    with TemporaryDirectory() as folder:
        Path(folder, "a.tex").write_text(source)
        # Formulas use their authors' own macros, so errors are usual, and TeX carries on after them.
        command = ["pdflatex", "-interaction=batchmode", "-no-shell-escape", "a.tex"]
        subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
        return Path(folder, "a.pdf").read_bytes()


def _plain(text: str) -> str:
    return re.sub(r"[$%&#_]", r"\\\g<0>", re.sub(r"[^ -~]|[\\{}~^\[\]]", " ", text))


class _Article:
    def __init__(self, material: Material) -> None:
        self.material, self.pick = material, material.chance.choice
        # By colour. What LaTeX itself sets in black is unknown.
        self.labels: list[tuple[str, Cell | None]] = [("", None)]
        self.is_narrow = material.chance.random() < 0.4
        self.body = self.mark("paragraph")

    def mark(self, kind: str, cell: Cell | None = None) -> str:
        self.labels.append((kind, cell))
        return rf"\is{{0,{(len(self.labels) - 1) // 256},{(len(self.labels) - 1) % 256}}}"

    def source(self) -> str:
        pick, running = self.pick, self.mark("running")
        makers = (
            [self.paragraph] * 5 + [self.section] * 3 + [self.formula] * 5 + [self.table] * 2 + [self.items, self.code]
        )
        head = running + pick([r"\small ", r"\itshape ", r"\footnotesize ", ""]) + _plain(self.material.words(2, 7))
        page, title = running + r"\thepage", _plain(self.material.text("heading"))
        places = pick(
            [rf"\cfoot{{{page}}}", rf"\lhead{{{head}}}\rhead{{{page}}}", rf"\chead{{{head}}}\cfoot{{{page}}}"]
        )
        return rf"""\documentclass[{pick([10, 10, 11, 12])}pt{",twocolumn" * self.is_narrow}]{{article}}
            \usepackage{{amsmath,amssymb,bm,booktabs,color,fancyhdr{pick(["", "", ",mathptmx", ",mathpazo"])}}}
            \usepackage[margin={pick([2.2, 2.5, 3])}cm]{{geometry}}\newcommand\is[1]{{\color[RGB]{{COLOUR}}}}
            \pagestyle{{fancy}}\fancyhf{{}}{places}\renewcommand\headrulewidth{{{pick([0, 0.4])}pt}}
            \title{{{self.mark("heading")}{title}}}\author{{{self.body}{_plain(self.material.text("label"))}}}\date{{}}
            \begin{{document}}\maketitle\thispagestyle{{fancy}}{self.body}
            {"".join(pick(makers)() for _ in range(70))}\end{{document}}"""

    def paragraph(self) -> str:
        note = rf"\footnote{{{self.mark('note')}{_plain(self.material.sentences(1, 2))}}}"
        inline = self.pick(["", "", r" Let $x_i \leq n^2$ and $\alpha = 0.5$. ", r" Then $f(x) = \sum_k a_k x^k$. "])
        return f"\n\n{_plain(self.material.sentences(1, 5))}{inline}{self.pick(['', '', '', note])}\n"

    def section(self) -> str:
        command = self.pick(["section", "section*", "subsection", "subsection", "subsubsection"])
        title = _plain(self.material.text("heading"))
        return f"\n\n{self.mark('heading')}\\{command}{{{title}}}{self.body}{self.paragraph()}"

    def formula(self) -> str:
        lead = _plain(self.material.words(1, 25))
        return f"\n{lead}{{{self.mark('formula')}{self.pick(self.material.formulas)}}}\n"

    def items(self) -> str:
        name = self.pick(["itemize", "enumerate"])
        items = "".join(rf"\item {_plain(self.material.words(2, 25))} " for _ in range(self.pick([2, 3, 5])))
        return rf"\begin{{{name}}}{items}\end{{{name}}}"

    def code(self) -> str:
        code = "\n".join(line[: 40 if self.is_narrow else 75] for line in self.material.text("code").splitlines())
        code = code.encode("ascii", "ignore").decode()
        return f"\n\n{self.mark('code')}\\begin{{verbatim}}\n{code}\n\\end{{verbatim}}{self.body}"

    def table(self) -> str:
        cells, table = self.material.table(4 if self.is_narrow else 8), len(self.labels)
        count = max(cell.column + cell.columns for cell in cells)
        bar, is_gridded = self.pick([("", False), ("", False), ("|", False), ("|", True)])
        longest = [
            max(len(cell.text) for cell in [*cells, Cell("", 0, at)] if cell.column == at and cell.columns == 1)
            for at in range(count)
        ]
        room, align = (40 if self.is_narrow else 85) / count, self.pick("ccrl")
        columns = [
            rf"p{{{0.8 / count:.2f}\linewidth}}" if length > room else align if at else "l"
            for at, length in enumerate(longest)
        ]
        rule, lines = r"\hline " if bar else r"\midrule ", []
        for _, group in groupby(cells, key=attrgetter("row")):
            entries, at, under, row = [], 0, "", list(group)
            for cell in row:
                # A cell that spans rows is printed in the first of them, as an empty one below it would be.
                known = Cell(_plain(cell.text), cell.row, cell.column, cell.rows, cell.columns, cell.is_header, table)
                text = rf"\leavevmode{self.mark('table', known)}{known.text}"
                entries += [""] * (cell.column - at)
                entries.append(
                    rf"\multicolumn{{{cell.columns}}}{{{bar}c{bar}}}{{{text}}}" if cell.columns > 1 else text
                )
                at = cell.column + cell.columns
                if cell.columns > 1 and cell.is_header:
                    under += (r"\cline" if bar else r"\cmidrule(lr)") + f"{{{cell.column + 1}-{at}}}"
            is_ruled = (is_gridded and all(cell.rows == 1 for cell in cells)) or all(cell.is_header for cell in row)
            lines.append("&".join(entries + [""] * (count - at)) + r"\\" + (under or rule * is_ruled))
        caption = rf"{self.mark('caption')}\caption{{{_plain(self.material.words(3, 25))}}}\smallskip"
        tabular = rf"\begin{{tabular}}{{{bar}{bar.join(columns)}{bar}}}{rule}{' '.join(lines)}{rule}\end{{tabular}}"
        whole = self.pick([caption + tabular, tabular + caption])
        return rf"\begin{{table}}[{self.pick(['h', 't'])}]\centering\small {whole}\end{{table}}"
