"""Makes a text, a workbook and a deck from a seed, each as flat OpenDocument with the blocks that it holds."""

import base64
import io
import random
from dataclasses import dataclass, field

from PIL import Image

from mediacrawl_extractors.model import Record

WORDS = """harbour ferry tide silt pier lamp buoy channel pilot winter survey timber rope anchor cargo weather customs
    board quay gull basin chart signal engine crew ledger slipway beacon current mooring café Größe""".split()  # noqa: SIM905
NAMESPACES = 'xmlns:xlink="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "table", "style", "presentation")},
        "draw": "drawing",
        "svg": "svg-compatible",
        "fo": "xsl-fo-compatible",
    }.items()
)
SPANS = {
    "up": 'style:text-position="super 58%"',
    "down": 'style:text-position="sub 58%"',
    "bold": 'fo:font-weight="bold"',
}
PARAGRAPH_STYLES = {
    **{f"Heading {level}": f'fo:font-size="{22 - 3 * level}pt" fo:font-weight="bold"' for level in (1, 2, 3)},
    "Quotations": 'fo:font-style="italic"',
    "Preformatted Text": "fo:font-family=\"'Liberation Mono'\"",
    "Caption": 'fo:font-size="10pt"',
    "Standard": 'fo:font-size="11pt"',
}
TITLE_ONLY = 'presentation:presentation-page-layout-name="title"'
SLIDE_LAYOUT = (
    '<style:presentation-page-layout style:name="title"><presentation:placeholder presentation:object="title" '
    'svg:x="1cm" svg:y="1cm" svg:width="19cm" svg:height="2cm"/></style:presentation-page-layout>'
)
FORMULAS = {
    "(a+1)/b": "<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mi>b</mi></mfrac>",
    "√(x+2)": "<msqrt><mrow><mi>x</mi><mo>+</mo><mn>2</mn></mrow></msqrt>",
    "y=x²": "<mrow><mi>y</mi><mo>=</mo><msup><mi>x</mi><mn>2</mn></msup></mrow>",
    "5(n+1)": '<mrow><mn>5</mn><mrow><mo fence="true" stretchy="true">(</mo><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow>'
    '<mo fence="true" stretchy="true">)</mo></mrow></mrow>',
    "∑_(i=1)^n k": "<mrow><munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover>"
    "<mi>k</mi></mrow>",
}


def outline_of(record: Record) -> list[str]:
    """A line for each block, with all that must be the same in every format."""
    text, lines = record.text or "", list[str]()
    for block in record.blocks:
        words = text[block.start : block.end]
        for mark in reversed([mark for mark in block.marks if mark.kind == "link"]):
            end = mark.end - block.start
            words = f"{words[:end]}<{record.links[mark.link or 0].url}>{words[end:]}"
        if block.continues and lines and block.kind == "paragraph":
            lines[-1] += f" {words}"
        elif block.kind == "table":
            lines.append(line("table", words, block.header_rows, str(block.merges)))
        else:
            lines.append(line(block.kind, words, block.level, block.marker))
    return lines


def line(kind: str, text: str, number: int | None = None, detail: str | None = None) -> str:
    return " ".join(str(each) for each in (kind, number, detail) if each) + f": {text}"


@dataclass
class Maker:
    seed: int
    markup: list[str] = field(default_factory=list)
    outline: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)

    def words(self, least: int = 1, most: int = 3) -> str:
        return " ".join(self.random.choices(WORDS, k=self.random.randint(least, most))).capitalize()

    def phrase(self, most: int, extras: str = "up down link bold") -> tuple[str, str]:
        """Its markup, and the text that it must give."""
        start, end, number = self.words(2, most), self.words().lower(), self.random.randint(2, 9)
        url = f"https://example.org/{self.random.randrange(1000)}"
        match self.random.choice(["", *extras.split()]):
            case "up":
                markup, text = f"10{span('up', '-')}{span('up', number)}", f"10⁻{'⁰¹²³⁴⁵⁶⁷⁸⁹'[number]}"
            case "down":
                markup, text = f"C{span('down', number)}H", f"C{'₀₁₂₃₄₅₆₇₈₉'[number]}H"
            case "link":
                markup, text = f'<text:a xlink:href="{url}">the plan</text:a>', f"the plan<{url}>"
            case "bold":
                markup, text = f"un{span('bold', 'load')}ed", "unloaded"
            case "note":
                note, count = self.words(3, 6) + ".", len(self.notes) + 1
                self.notes.append(line("note", note, detail=f"[{count}]"))
                body = f"<text:note-citation>{count}</text:note-citation><text:note-body>{p(note)}</text:note-body>"
                markup, text = f'1998<text:note text:note-class="footnote">{body}</text:note>', f"1998[{count}]"
            case _:
                markup = text = "and"
        return f"{start} {markup} {end}", f"{start} {text} {end}"

    def add(self, markup: str, *lines: str) -> None:
        self.markup.append(markup)
        self.outline += lines

    def items(self, style: str, level: int = 1) -> str:
        items = []
        for number in range(1, self.random.randint(2, 3) + 1):
            markup, text = self.phrase(3, "up")
            marker = None if style == "bullets" else f"{number}." if level == 1 else f"{'abc'[number - 1]})"
            self.outline.append(line("item", text, level, marker))
            inner = self.items(style, level + 1) if level == 1 and self.random.random() < 0.4 else ""
            items.append(f"<text:list-item>{p(markup)}{inner}</text:list-item>")
        return f'<text:list text:style-name="{style}">{"".join(items)}</text:list>'

    def table(self, attributes: str = "", has_header: bool = False) -> str:
        """With one merged cell, a row that starts late, and a raised digit."""
        height, width = self.random.randint(5, 7), self.random.randint(3, 5)
        texts = [
            [self.words(1, 2) if not row or not at else str(self.random.randrange(10, 999)) for at in range(width)]
            for row in range(height)
        ]
        rows, columns = self.random.choice([(2, 1), (1, 2), (2, 2)])
        top, left = self.random.randint(1, 2), self.random.randint(0, width - columns)
        texts[-1][0] = ""
        cells = [[cell(text) for text in row] for row in texts]
        texts[0][-1], cells[0][-1] = "Area m²", cell(f"Area m{span('up', 2)}")
        merged = cell(texts[top][left], f'table:number-rows-spanned="{rows}" table:number-columns-spanned="{columns}"')
        for row in range(top, top + rows):
            for at in range(left, left + columns):
                is_first = (row, at) == (top, left)
                texts[row][at] = texts[row][at] if is_first else ""
                cells[row][at] = merged if is_first else "<table:covered-table-cell/>"
        lines = "\n".join("\t".join(row).rstrip() for row in texts)
        self.outline.append(line("table", lines, 1, str([[top, left, rows, columns]])))
        head, *body = (f"<table:table-row>{''.join(row)}</table:table-row>" for row in cells)
        head = f"<table:table-header-rows>{head}</table:table-header-rows>" if has_header else head
        return f"<table:table {attributes}>{'<table:table-column/>' * width}{head}{''.join(body)}</table:table>"

    def picture(self) -> str:
        encoded = io.BytesIO()
        Image.new("RGB", (24, 16), tuple(self.random.randbytes(3))).save(encoded, "PNG")
        data = base64.b64encode(encoded.getvalue()).decode()
        return f"<draw:image><office:binary-data>{data}</office:binary-data></draw:image>"

    def file(self, kind: str, masters: str = "") -> str:
        styles = [
            f'<style:style style:name="{name.replace(" ", "_20_")}" style:display-name="{name}" '
            'style:family="paragraph">'
            f'<style:paragraph-properties fo:margin-bottom="{0 if "Pre" in name else 0.25}cm" '
            f'fo:margin-left="{1 if "Quot" in name else 0}cm"/><style:text-properties {look}/></style:style>'
            for name, look in PARAGRAPH_STYLES.items()
        ]
        automatic = [
            f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
            for name, look in SPANS.items()
        ]
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} office:version="1.3" '
            f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:styles>{"".join(styles)}'
            f"{SLIDE_LAYOUT}</office:styles><office:automatic-styles>{''.join(automatic)}{list_styles()}"
            '<style:style style:name="cell" style:family="table-cell"><style:table-cell-properties '
            'fo:border="0.5pt solid #000000" fo:padding="0.1cm"/></style:style><style:page-layout style:name="page">'
            '<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"/>'
            f"</style:page-layout></office:automatic-styles><office:master-styles>{masters}</office:master-styles>"
            f"<office:body><office:{kind}>{''.join(self.markup)}</office:{kind}></office:body></office:document>"
        )


def text_document(seed: int) -> tuple[str, list[str]]:
    maker, level = Maker(seed), 0
    kinds = ["bullets", "numbers", "table", "figure", "formula", "quote", "code"]
    for number, kind in enumerate(maker.random.sample(kinds, len(kinds)), 1):
        level, title = maker.random.randint(1, min(level + 1, 3)), maker.words(2, 4)
        heading = f'<text:h text:style-name="Heading_20_{level}" text:outline-level="{level}">{title}</text:h>'
        maker.add(heading, line("heading", title, level))
        markup, text = maker.phrase(40, "up down link bold note note")
        maker.add(p(markup + "."), line("paragraph", text + "."))
        _add_feature(maker, kind, number)
    head = maker.words(3, 4)
    master = f'<style:master-page style:name="Standard" style:page-layout-name="page"><style:header>{p(head)}'
    return maker.file("text", master + "</style:header></style:master-page>"), [
        *maker.outline,
        *maker.notes,
        line("running", head),
    ]


def _add_feature(maker: Maker, kind: str, number: int) -> None:
    words, frame = maker.words(3, 6), '<draw:frame text:anchor-type="as-char" svg:width="3cm" svg:height="2cm">'
    if kind == "table":
        maker.add(p(f"Table {number}: {words}", "Caption"), line("caption", f"Table {number}: {words}"))
        maker.add(maker.table(has_header=maker.random.random() < 0.5))
    elif kind == "figure":
        maker.add(p(f"{frame}{maker.picture()}</draw:frame>") + p(words, "Caption"), line("figure", words))
    elif kind == "formula":
        text, markup = maker.random.choice(list(FORMULAS.items()))
        math = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{markup}</math>'
        maker.add(p(f"{frame}<draw:object>{math}</draw:object></draw:frame>"), line("formula", text))
    elif kind == "quote":
        maker.add(p(words + ".", "Quotations"), line("quote", words + "."))
    elif kind == "code":
        name = maker.random.choice(WORDS)
        lines = p(f"if {name}:", "Preformatted_20_Text") + p('<text:s text:c="4"/>moor()', "Preformatted_20_Text")
        maker.add(lines, line("code", f"if {name}:\n    moor()"))
    else:
        maker.add(maker.items(kind))


def workbook(seed: int) -> tuple[str, list[str]]:
    maker = Maker(seed)
    for name in maker.random.sample(WORDS, 2):
        maker.outline.append(line("heading", name, 1))
        maker.add(maker.table(f'table:name="{name}"'))
    return maker.file("spreadsheet"), maker.outline


def deck(seed: int) -> tuple[str, list[str]]:
    """The shapes of each slide are drawn in a random order."""
    maker = Maker(seed)

    def frame(content: str, x: float, y: float, width: float = 8, height: float = 2, role: str = "") -> str:
        place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="{width}cm" svg:height="{height}cm"'
        return f"<draw:frame {role} {place}>{content}</draw:frame>"

    def box(x: float, y: float, most: int, width: float = 8) -> str:
        markup, text = maker.phrase(most) if most > 1 else (maker.words(1, 1),) * 2
        maker.outline.append(line("paragraph", text))
        return frame(f"<draw:text-box>{p(markup)}</draw:text-box>", x, y, width)

    for layout in maker.random.sample(["columns", "rows", "lists", "table"], 4):
        title = maker.words(2, 4)
        maker.outline.append(line("heading", title, 1))
        role = 'presentation:class="title" presentation:style-name="Default-title"'
        shapes = [frame(f"<draw:text-box>{p(title)}</draw:text-box>", 1, 1, 19, 2, role), box(1, 4, 4, 19)]
        if layout == "columns":
            shapes += [box(x, y, most) for x in (1, 11) for y, most in ((7, 1), (10, 6))]
        elif layout == "rows":
            shapes += [box(x, y, most) for y in (7, 12, 17) for x, most in ((1, 1), (11, 6))]
        elif layout == "lists":
            lists = ((x, maker.items(style)) for x, style in ((1, "bullets"), (11, "numbers")))
            shapes += [frame(f"<draw:text-box>{items}</draw:text-box>", x, 7, 8, 12) for x, items in lists]
        else:
            shapes.append(frame(maker.table(), 1, 7, 18, 8))
            maker.outline.append(line("figure", alt := maker.words(3, 5)))
            shapes.append(frame(f"{maker.picture()}<svg:desc>{alt}</svg:desc>", 1, 24, 3, 2))
        maker.random.shuffle(shapes)
        note = maker.words(3, 6)
        notes = frame(
            f"<draw:text-box>{p(note)}</draw:text-box>",
            1,
            14,
            role='presentation:class="notes" presentation:style-name="Default-notes"',
        )
        page = f'<draw:page draw:master-page-name="Default" {TITLE_ONLY}>{"".join(shapes)}<presentation:notes>{notes}'
        maker.add(page + "</presentation:notes></draw:page>", line("note", note))
    return maker.file(
        "presentation", '<style:master-page style:name="Default" style:page-layout-name="page"/>'
    ), maker.outline


def p(markup: str, style: str = "Standard") -> str:
    return f'<text:p text:style-name="{style}">{markup}</text:p>'


def span(style: str, text: object) -> str:
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def cell(markup: str, attributes: str = "") -> str:
    return f'<table:table-cell table:style-name="cell" {attributes}>{p(markup)}</table:table-cell>'


def list_styles() -> str:
    def level(number: int, tag: str, look: str) -> str:
        indent = f'<style:list-level-properties text:space-before="{number * 0.6:.1f}cm" text:min-label-width="0.6cm"/>'
        return f'<text:list-level-style-{tag} text:level="{number}" {look}>{indent}</text:list-level-style-{tag}>'

    bullets = "".join(level(number, "bullet", 'text:bullet-char="•"') for number in (1, 2))
    numbers = level(1, "number", 'style:num-format="1" style:num-suffix="."')
    numbers += level(2, "number", 'style:num-format="a" style:num-suffix=")"')
    return "".join(
        f'<text:list-style style:name="{name}">{levels}</text:list-style>'
        for name, levels in (("bullets", bullets), ("numbers", numbers))
    )
