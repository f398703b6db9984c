"""Makes up pages in many designs, and has Chromium print them and say where each block stands."""

from collections.abc import Callable
from html import escape

from playwright.sync_api import Page

from scripts.pdf_layout.browser_charts import Chart
from scripts.pdf_layout.browser_tables import table_html
from scripts.pdf_layout.material import Material
from scripts.pdf_layout.truth import Area, Cell

SIZES = [(816, 1056), (794, 1120), (794, 1120), (640, 960), (1120, 632)]
FONTS = [
    "Liberation Serif", "Liberation Sans", "Carlito", "Caladea", "Open Sans", "Lato", "DejaVu Sans",
    "Liberation Serif", "Liberation Sans Narrow",
]  # fmt: skip
COLOURS = ["#000", "#000", "#000", "#1f4e79", "#2e74b5", "#a01c1c", "#2a7a4b", "#555", "#d2691e"]
# Removes the blocks that do not fit, and gives the box of each labelled element in points.
MEASURE = """() => [...document.querySelectorAll('section')].map(sheet => {
    const main = sheet.querySelector('main');
    while (main.lastChild && (main.scrollHeight > main.clientHeight + 1 || main.scrollWidth > main.clientWidth + 1))
        main.lastChild.remove();
    for (const table of main.querySelectorAll('table'))
        if (table.offsetWidth > table.parentNode.offsetWidth + 2) table.remove();
    const edge = sheet.getBoundingClientRect();
    return [...sheet.querySelectorAll('[data-is]')].flatMap(node => [...node.getClientRects()].map(box => [
        Number(node.dataset.is),
        [box.left - edge.left, edge.bottom - box.bottom, box.right - edge.left, edge.bottom - box.top]
            .map(x => x * 0.75),
    ]));
})"""


def printed(tab: Page, material: Material, count: int) -> tuple[bytes, list[list[Area]]]:
    """A PDF of so many unrelated pages, and the areas of each."""
    width, height = material.chance.choice(SIZES)
    labels: list[tuple[str, Cell | None]] = []
    sheets = "".join(_Sheet(material, labels, width, number).html() for number in range(count))
    tab.set_content(f"""<!doctype html><style>@page {{ size: {width}px {height}px; margin: 0 }} body {{ margin: 0 }}
        section {{ width: {width}px; height: {height}px; box-sizing: border-box; position: relative; overflow: hidden;
                   display: flex; flex-direction: column; break-after: page; contain: strict }}
        main {{ flex: 1; min-height: 0 }} table {{ border-collapse: collapse }} pre {{ white-space: pre-wrap }}
        table, svg, .row {{ break-inside: avoid }} .row {{ display: flex; justify-content: space-between; gap: 1.5em }}
        </style>{sheets}""")
    areas = [[Area(tuple(box), *labels[at]) for at, box in found] for found in tab.evaluate(MEASURE)]
    return tab.pdf(prefer_css_page_size=True, print_background=True), areas


class _Sheet:
    def __init__(self, material: Material, labels: list[tuple[str, Cell | None]], width: int, number: int) -> None:
        self.material, self.chance, self.labels, self.name = material, material.chance, labels, f"s{number}"
        self.pick, self.between = self.chance.choice, self.chance.uniform
        self.is_slide = width > 1000
        self.columns = self.pick([1, 1, 2]) if width > 700 else 1
        self.size = self.between(15, 20) if self.is_slide else self.between(11.5, 16) - self.columns
        self.margin = self.between(50, 105)
        self.width = (width - 2 * self.margin) / self.columns - 15
        self.numbering, self.colour = self.pick(["", "", "", "1", "1", "1.", "I", "A"]), self.pick(COLOURS)

    def label(self, kind: str, cell: Cell | None = None) -> str:
        self.labels.append((kind, cell))
        return f"data-is={len(self.labels) - 1}"

    def tag(self, name: str, kind: str, content: str, style: str = "") -> str:
        return f'<{name} {self.label(kind)} style="{style}">{content}</{name.split()[0]}>'

    def maybe(self, share: float, text: str) -> str:
        return text if self.chance.random() < share else ""

    def html(self) -> str:
        pick, between = self.pick, self.between
        makers: dict[Callable[[], str], float] = {
            self.paragraph: 2 if self.is_slide else 9, self.section: 4, self.items: 2, self.table: 3.2, self.chart: 1.6,
            self.code: 0.5, self.formula: 0.4, self.contents: 0.6, self.cards: 0.5, self.references: 0.3,
            self.fields: 0.3, self.aside: 0.7,
        }  # fmt: skip
        opening = self.title() if self.is_slide or self.chance.random() < 0.2 else ""
        blocks = [make() for make in self.chance.choices(list(makers), list(makers.values()), k=pick([3, 8, 14, 14]))]
        spacing = pick(["margin: 0.7em 0", "margin: 1em 0", "margin: 0; text-indent: 1.5em"])
        return f"""<section id={self.name}><style>#{self.name} {{
            padding: {between(70, 105) / (1 + self.is_slide / 2)}px {self.margin}px;
            font: {self.size}px/{pick([1.15, 1.2, 1.25, 1.35, 1.5, 1.8])}
                '{self.maybe(0.03, "Liberation Mono") or pick(FONTS)}';
            main {{ {"columns: 2; column-fill: auto; column-gap: 2em" if self.columns > 1 else ""} }}
            p {{ {spacing}; text-align: {pick(["left", "justify"])} }} {self.heading_styles()}
            }}</style>{self.running("top")}{opening}<main>{"".join(f"<div>{block}</div>" for block in blocks)}</main>
            {self.notes()}{self.running("bottom")}{self.stamp()}</section>"""

    def heading_styles(self) -> str:
        pick, styles = self.pick, ""
        font = self.maybe(0.4, f"font-family: '{pick(FONTS)}';")
        for level, sizes in enumerate([[1.5, 1.8, 2.2, 2.8], [1, 1.1, 1.2, 1.3, 1.5], [1, 1, 1, 1.1, 1.15]], 1):
            size = pick(sizes)
            faces = ["font-weight: bold"] * 4 + ["font-weight: bold; font-style: italic", "text-transform: uppercase"]
            faces += ["font-weight: bold; text-transform: uppercase", "font-style: italic"] + [""] * 4 * (size > 1.12)
            styles += f"""h{level} {{ font-size: {size}em; font-weight: normal; {font}
                {pick(faces)}; color: {self.colour}; line-height: 1.2; break-after: avoid;
                margin: {self.between(0.8, 1.8)}em 0 {pick([0.1, 0.3, 0.6, 0.9])}em;
                {self.maybe(0.4 / level, "text-align: center;")}{self.maybe(0.08, "border-bottom: 1px solid;")} }}"""
        return styles

    def running(self, edge: str) -> str:
        pick, number, title = self.pick, self.chance.randint(1, 400), escape(self.material.text("heading")[:60])
        page = pick(
            [f"{number}"] * 4 + [f"Page {number}", f"Page {number} of 412", f"– {number} –", "xiv", f"{number} |"]
        )
        name = self.material.text("label")
        imprint = pick([
            f"© {1990 + number % 35} {name}", f"Vol. {number % 60}, No. {number % 9}, March 2019", name, title.upper(),
            f"https://doi.org/10.{number}7/j.{number}", f"www.{title.split()[0].lower()}.org",
            f"Chapter {number % 12}. {title}", f"Downloaded from {name} on 12 May 2021",
        ])  # fmt: skip
        parts = pick([
            [], [], [page], ["", page], ["", page, ""], [page, title], [title, page], ["", title, ""], [imprint],
            [title, imprint], [imprint, page], ["", imprint, page], ["", f"{title} | {number}"],
            [f"{number} &emsp; {imprint}"],
        ])  # fmt: skip
        rule = self.maybe(0.25, f"border-{'top' if edge == 'bottom' else 'bottom'}: 1px solid;")
        style = f"""position: absolute; {edge}: {self.between(18, 48) / (1 + self.is_slide)}px;
            inset-inline: {self.margin}px; {rule}
            font-size: {self.between(0.65, 1)}em; line-height: 1.2; color: {pick(COLOURS)};
            {pick(["", "", "", "font-style: italic", "font-weight: bold"])}"""
        return (
            self.tag("div class=row", "running", "".join(f"<span>{part}</span>" for part in parts), style)
            if parts
            else ""
        )

    def stamp(self) -> str:
        text = self.pick(["Downloaded from ", "arXiv:2103.0412v2 [cs.CL] ", "", ""]) + escape(
            self.material.words(2, 12)
        )
        style = f"""position: absolute; {self.pick(["left", "right"])}: {self.between(6, 24)}px; white-space: nowrap;
            top: {self.between(5, 45)}%; writing-mode: vertical-rl; font-size: {self.between(7, 22)}px; line-height: 1;
            {self.maybe(0.6, "rotate: 180deg")}"""
        return self.maybe(0.12, self.tag("div", "running", text, style))

    def notes(self) -> str:
        first, form = self.chance.randint(1, 60), self.pick(["<sup>{}</sup> ", "<sup>{}</sup>", "{} ", "{}. ", "* "])
        notes = "".join(
            self.tag("div", "note", form.format(first + at) + escape(self.material.sentences(1, 2)), "margin-top: 2px")
            for at in range(self.chance.randint(1, 4))
        )
        rule = self.maybe(0.7, f"<div style='border-top: 1px solid; width: {self.pick([25, 33, 100])}%'></div>")
        size = self.between(0.72, 1 if rule else 0.9)
        return self.maybe(
            0.25, f"<footer style='font-size: {size}em; line-height: 1.2; margin-top: 1.5em'>{rule}{notes}</footer>"
        )

    def heading(self, level: int) -> str:
        digits = [str(self.chance.randint(1, 9)) for _ in range(level - self.pick([0, 1]))]
        numbers = {
            "1": ".".join(digits),
            "1.": ".".join(digits) + ".",
            "I": self.pick(["II.", "IV."]),
            "A": "B.",
            "": "",
        }
        gap = self.pick([" ", " ", "&emsp;"]) * bool(self.numbering)
        return self.tag(f"h{level}", "heading", numbers[self.numbering] + gap + escape(self.material.text("heading")))

    def title(self) -> str:
        names = ", ".join(
            self.material.text("label").title() + self.maybe(0.4, "<sup>1</sup>") for _ in range(self.pick([1, 3]))
        )
        lines = [names, self.material.words(3, 8), "office@example.org", "14 March 2021"]
        byline = ""
        for line in lines:
            style = f"font-size: {self.between(0.9, 1.2)}em; margin: 0.4em 0; {self.maybe(0.2, 'font-weight: bold')}"
            byline += self.maybe(0.6, self.tag("div", "paragraph", line, style))
        chapter = self.maybe(0.2, self.tag("h2", "heading", f"Chapter {self.chance.randint(1, 14)}"))
        title = self.tag("h1", "heading", escape(self.material.text("heading")))
        style = f"margin-bottom: 1em; {self.maybe(0.4, 'text-align: center')}"
        return f"<header style='{style}'>{chapter}{title}{self.maybe(0.4, byline)}</header>"

    def section(self) -> str:
        headings = self.pick([[2], [2], [3], [3], [2, 3]])
        return "".join(map(self.heading, headings)) + self.pick([self.paragraph] * 6 + [self.items, self.table])()

    def paragraph(self) -> str:
        lead = self.maybe(0.08, f"<b>{escape(self.material.words(1, 5))}{self.pick('.:')}</b> ")
        text = (
            self.material.sentences(1, 6)
            if self.chance.random() < 0.92
            else self.material.words(2, 10) + self.pick(":.")
        )
        return self.tag("p", "paragraph", lead + escape(text))

    def aside(self) -> str:
        style = "margin: 1em 0; " + self.pick([
            "font-style: italic; margin: 1em 2em", "font-weight: bold", "font-size: 0.88em; margin: 1em 2em",
            "border: 1px solid; padding: 0.7em", "background: #e8eef4; padding: 1em",
            f"font-size: 1.3em; color: {self.colour}; margin: 1em", "border-block: 1px solid; padding: 0.5em 0",
        ])  # fmt: skip
        return self.tag("div", "paragraph", escape(self.material.sentences(1, 3)), style)

    def items(self) -> str:
        marker = self.pick(["'•  '", "'•  '", "'–  '", "decimal", "decimal", "lower-alpha", "lower-roman"])
        most, gap = self.pick([3, 8, 30]), self.pick([0, 0.3, 0.7])
        items = "".join(
            self.tag(
                "li", "item", escape(self.material.words(1, most)), f"margin: {gap}em 0; padding-left: {gap * 2}em"
            )
            for _ in range(self.chance.randint(2, 7))
        )
        box = self.maybe(0.25, self.pick(["background: #cde; padding-block: 1em", "border: 1px solid"]))
        return f'<ol style="list-style: {marker}; {box}">{items}</ol>'

    def references(self) -> str:
        form = self.pick(["[{}]", "{}.", "{}"])
        entries = (
            f"<span style='flex: 0 0 1.5em'>{form.format(at)}</span>"
            f"<span style='flex: 1'>{escape(self.material.text('label'))}, "
            f"J. ({1980 + at}). {escape(self.material.sentences(1, 1))} {at * 7}–{at * 9}.</span>"
            for at in range(4, self.chance.randint(8, 20))
        )
        return "".join(
            self.tag("div class=row", "item", entry, "font-size: 0.88em; margin: 0.3em 0") for entry in entries
        )

    def fields(self) -> str:
        lines = (
            f"<b>{escape(self.material.text('label'))}:</b> {escape(self.material.words(1, 6))}"
            for _ in range(self.pick([1, 2, 4]))
        )
        return "".join(self.tag("div", "paragraph", line, "margin: 0.5em 0") for line in lines)

    def contents(self) -> str:
        page, entries = self.chance.randint(1, 90), ""
        dots, form = self.maybe(0.45, self.pick([".", ". "]) * 200), self.pick(["", "{}", "{}.", "2.{}", "Chapter {}"])
        dots = dots[: int(self.width / self.size * 0.9)]
        rule = self.maybe(0.25, "border-bottom: 1px solid;") + self.maybe(0.3, "margin-right: 25%;")
        gap, has_parts = self.pick([0, 0.3, 0.8]), self.chance.random() < 0.5
        for at in range(1, self.chance.randint(5, 24)):
            page += self.chance.randint(0, 9)
            number = f"<span style='min-width: 2em'>{form.format(at)}</span>" if form else ""
            leader = f"<span style='flex: 1; height: 1lh; overflow: hidden; word-break: break-all'>{dots}</span>"
            face = "font-weight: bold" if has_parts and at % 4 == 1 else f"padding-left: {has_parts}em"
            content = f"{number}<span>{escape(self.material.text('heading')[:36])}</span>{leader}<span>{page}</span>"
            entries += self.tag("div class=row", "paragraph", content, f"gap: 0.4em; margin: {gap}em 0; {rule} {face}")
        return (
            self.tag("h2", "heading", self.pick(["Contents", "Table of Contents", self.material.words(1, 3)])) + entries
        )

    def cards(self) -> str:
        """Text in columns side by side, which is read down and not across."""
        style, is_index = (
            self.pick(["", "", "background: #eee; padding: 0.6em", "border: 1px solid; padding: 0.6em"]),
            self.chance.random() < 0.25,
        )

        def card() -> str:
            if is_index:
                entries = (
                    f"{escape(self.material.text('label'))}, {self.chance.randint(1, 300)}"
                    for _ in range(self.chance.randint(9, 12))
                )
                return self.tag("div", "paragraph", "<br>".join(sorted(entries)))
            return self.tag("h3", "heading", escape(self.material.words(1, 4))) + self.tag(
                "div", "paragraph", escape(self.material.sentences(1, 3))
            )

        cards = "".join(
            f"<div style='flex: 1; {style}'>{card()}</div>"
            for _ in range(self.pick([2, 3]) if self.columns == 1 else 2)
        )
        return f"<div class=row style='margin: 1em 0'>{cards}</div>"

    def code(self) -> str:
        style = self.pick(
            ["", "", "background: #eee; padding: 0.5em", "border: 1px solid; padding: 0.5em", "border-block: 1px solid"]
        )
        font = self.pick(["Liberation Mono", "DejaVu Sans Mono"])
        return self.tag("pre", "code", escape(self.material.text("code")), f"font: 0.85em/1.25 '{font}'; {style}")

    def formula(self) -> str:
        def term(depth: int) -> str:
            if not depth:
                return self.pick(
                    [f"<mi>{self.pick('abcknxyzαβθλEPR')}</mi>"] * 3 + [f"<mn>{self.chance.randint(1, 12)}</mn>"]
                )
            one, other, small = term(depth - 1), term(depth - 1), term(0)
            return self.pick([
                f"<mfrac>{one}{other}</mfrac>", f"<msup>{one}{small}</msup>", f"<msub>{term(0)}{small}</msub>",
                f"<msqrt>{one}</msqrt>", f"<mrow>{one}<mo>{self.pick('+−×')}</mo>{other}</mrow>",
                f"<mrow><munder><mo>∑</mo>{small}</munder>{one}</mrow>",
            ])  # fmt: skip

        equation = f"{term(1)}<mo>=</mo>{term(self.pick([1, 2, 3]))}"
        maths = f"<math display=block style='font-family: DejaVu Math TeX Gyre; flex: 1'>{equation}</math>"
        number = self.maybe(0.5, f"<span>({self.chance.randint(1, 30)})</span>")
        return self.tag("div class=row", "formula", maths + number, "margin: 1em 0; align-items: center")

    def captioned(self, word: str, content: str) -> str:
        pick = self.pick
        label = f"{pick([word, word, word.upper()])} {pick(['', '', '2.', 'A'])}{self.chance.randint(1, 12)}"
        text = label + pick([".", ":", "", " –"]) + pick([" ", " ", " ", "<br>"]) + escape(self.material.words(3, 16))
        style = pick(["", "font-weight: bold", "font-weight: bold", "font-style: italic", f"color: {self.colour}"])
        style += f"; margin: 0.5em 0; font-size: {self.between(0.85, 1.05)}em; {self.maybe(0.3, 'text-align: center')}"
        caption = self.tag("div", "caption", text, style)
        source = pick(["Source: ", "Note: ", "* "]) + escape(self.material.words(3, 30))
        source = self.maybe(0.3, self.tag("div", "paragraph", source, "font-size: 0.8em; margin: 0.4em 0"))
        whole = pick([caption + content, caption + content, content + caption, content]) + source
        return f"<div style='margin: {self.between(0.6, 1.6)}em 0; break-inside: avoid'>{whole}</div>"

    def table(self) -> str:
        cells = self.material.table(int(self.width / self.size / 4.5))
        html = table_html(cells, len(self.labels), self.chance, lambda cell: self.label("table", cell))
        return self.captioned("Table", html) + (self.heading(3) + self.table() if self.chance.random() < 0.12 else "")

    def chart(self) -> str:
        width, height = self.width * self.between(0.7, 1), self.between(150, 280)
        style = f"display: block; font-size: {self.between(8, 12)}px; {self.maybe(0.4, 'outline: 1px solid #999')}"
        shapes = Chart(self.material, width, height).svg()
        return self.captioned("Figure", self.tag(f"svg width={width} height={height}", "label", shapes, style))
