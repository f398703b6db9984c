"""Walks one part of a Word document. Unknown elements are entered, so text in a new kind of wrapper is kept."""

from collections.abc import Callable

from mediacrawl_extractors.formats.office.docx.imported import imported_blocks
from mediacrawl_extractors.formats.office.docx.styles import Styles, W
from mediacrawl_extractors.formats.office.drawingml import A, drawing_lines, link_shape
from mediacrawl_extractors.formats.office.ooxml import Package, R
from mediacrawl_extractors.formats.office.word import SYMBOL_FONT, Block, Field, alt_text, link_target
from mediacrawl_extractors.formats.office.word.numbering import note_mark
from mediacrawl_extractors.safe_xml import Element, local_name

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
TEXT = frozenset((W + "t", M + "t"))
CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
SKIPPED = frozenset(
    W + name for name in ("pPr", "rPr", "tblPr", "tblGrid", "trPr", "tcPr", "sdtPr", "sectPr", "del", "moveFrom")
)
# Without these, a half and twelve would read the same.
MATH_SIGNS = {M + "den": "/", M + "sup": "^", M + "sub": "_", M + "rad": "√"}


class Story:
    def __init__(self, package: Package, part: str, styles: Styles, marks: dict[str, dict[str, str]]) -> None:
        """`marks` gathers each footnote's and endnote's number by id, across the parts of a document."""
        self._package, self._part, self._styles, self._marks = package, part, styles, marks
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._fields: list[Field] = []

    def blocks(self, container: Element) -> list[Block]:
        outer = self._blocks, self._pieces
        self._blocks, self._pieces = [], []
        self._enter(container)
        self._add("".join(self._pieces))
        found = self._blocks
        self._blocks, self._pieces = outer
        return found

    def text(self, container: Element) -> str:
        return "\n".join(block.text for block in self.blocks(container))

    def note(self, note: Element) -> str:
        """A footnote or endnote after its mark, or a comment after its author."""
        text = self.text(note).strip()
        if author := note.get(W + "author"):
            return text and f"{author}: {text}"
        mark = self._marks.get(local_name(note), {}).get(note.get(W + "id"))
        return f"{mark} {text}" if mark and text else text

    def _enter(self, parent: Element) -> None:
        for element in parent:
            tag = element.tag
            if tag in TEXT:
                self._emit(element.text or "")
            elif tag in SKIPPED:
                continue
            elif handler := HANDLERS.get(tag):
                handler(self, element)
            elif tag in CHARACTERS:
                self._emit(CHARACTERS[tag])
            else:
                self._enter(element)

    def _emit(self, text: str) -> None:
        if self._fields:
            innermost = self._fields[-1]
            (innermost.code if innermost.result is None else innermost.result).append(text)
            if any(each.result is None for each in self._fields):
                return
        self._pieces.append(text)

    def _add(self, text: str, is_heading: bool = False) -> None:
        if text.strip():
            self._blocks.append(Block(text.rstrip(), is_heading))

    def _paragraph(self, paragraph: Element) -> None:
        outer = self._blocks, self._pieces
        self._blocks, self._pieces = [], []
        self._enter(paragraph)
        floating, text = self._blocks, "".join(self._pieces)
        self._blocks, self._pieces = outer
        is_heading, label = False, ""
        if text.strip() and paragraph[0].tag == W + "pPr":
            is_heading, label = self._styles.describe(paragraph[0])
        self._add(f"{label} {text}" if label else text, is_heading)
        self._blocks += floating

    def _table(self, table: Element) -> None:
        self._add("\n".join(block.text for block in self.blocks(table)))

    def _row(self, row: Element) -> None:
        if row.find(f"{W}trPr/{W}del") is None:
            cells = (cell for cell in row.iter(W + "tc") if next(cell.iterancestors(W + "tr")) is row)
            self._add("\t".join(map(self._cell, cells)))

    def _cell(self, cell: Element) -> str:
        text = self.text(cell)
        if cell.find(W + "tbl") is not None:
            return text
        span = cell.find(f"{W}tcPr/{W}gridSpan")
        columns = 1 if span is None else min(int(span.get(W + "val", 1)), 63)
        return text.replace("\n", " ").replace("\t", " ") + "\t" * (columns - 1)

    def _text_box(self, box: Element) -> None:
        self._blocks += [Block(block.text) for block in self.blocks(box)]

    def _alternatives(self, alternatives: Element) -> None:
        """They show the same thing to newer and older programs: the first that has text is enough."""
        before = len(self._blocks), len(self._pieces)
        for alternative in alternatives:
            self._enter(alternative)
            if (len(self._blocks), len(self._pieces)) != before:
                return

    def _shown(self, element: Element) -> str:
        start = len(self._pieces)
        self._enter(element)
        return "".join(self._pieces[start:])

    def _hyperlink(self, link: Element) -> None:
        self._link(self._package.target(self._part, link.get(R + "id")), link.get(W + "anchor"), self._shown(link))

    def _link(self, target: str, anchor: str | None, text: str) -> None:
        if target:
            self._package.draft.link(f"{target}#{anchor}" if anchor else target, text)

    def _link_field(self, code: str, text: str) -> None:
        if target := link_target(code):
            self._package.draft.link(target, text)

    def _simple_field(self, element: Element) -> None:
        self._link_field(element.get(W + "instr", ""), self._shown(element))

    def _field_code(self, element: Element) -> None:
        if self._fields:
            self._fields[-1].code.append(element.text or "")

    def _field_boundary(self, element: Element) -> None:
        boundary = element.get(W + "fldCharType")
        if boundary == "begin":
            self._emit(_form_value(element))
            self._fields.append(Field())
        elif self._fields and boundary == "separate":
            self._fields[-1].result = []
        elif self._fields:
            ended = self._fields.pop()
            self._link_field("".join(ended.code), "".join(ended.result or ()))

    def check_fields_closed(self) -> None:
        if any(each.result is None and each.code for each in self._fields):
            self._package.draft.missing("corrupt", "a field code never ends, and hides the text after it")

    def _note_mark(self, reference: Element) -> None:
        kind = local_name(reference).removesuffix("Reference")
        marks = self._marks[kind]
        self._emit(marks.setdefault(reference.get(W + "id"), note_mark(len(marks) + 1, kind == "endnote")))

    def _symbol(self, symbol: Element) -> None:
        """Picture fonts such as Wingdings use private code points, which mean nothing as text."""
        code = int(symbol.get(W + "char", "20"), 16)
        if symbol.get(W + "font") == "Symbol":
            self._emit(SYMBOL_FONT.get(chr(code & 0xFF), ""))
        elif code < 0xE000:
            self._emit(chr(code))

    def _ruby(self, ruby: Element) -> None:
        base, reading = ("".join(map(self.text, ruby.iterfind(W + name))) for name in ("rubyBase", "rt"))
        self._emit(f"{base}({reading})")

    def _math(self, element: Element) -> None:
        if text := self.text(element):
            self._emit(MATH_SIGNS.get(element.tag, "") + (text if text.isalnum() else f"({text})"))

    def _graphic(self, graphic: Element) -> None:
        if graphic.get("uri", "").endswith(("chart", "chartex", "diagram", "lockedCanvas")):
            self._add("\n".join(drawing_lines(self._package, self._part, graphic)))
        else:
            self._enter(graphic)

    def _shape_link(self, click: Element) -> None:
        link_shape(self._package, self._part, click, click.getparent().get("descr"))

    def _word_art(self, path: Element) -> None:
        self._add(path.get("string", ""))

    def _picture(self, picture: Element) -> None:
        self._add(alt_text(picture.get("descr") or picture.get("alt") or picture.get("title") or ""))
        self._enter(picture)

    def _imported(self, chunk: Element) -> None:
        with self._package.surviving_damage():
            self._blocks += imported_blocks(self._package, self._package.target(self._part, chunk.get(R + "id")))


def _form_value(boundary: Element) -> str:
    """The chosen entry of a drop-down form field, which has no result text."""
    entries = boundary.findall(f".//{W}listEntry") if len(boundary) else []
    if not entries:
        return ""
    result = boundary.find(f".//{W}result")
    chosen = 0 if result is None else int(result.get(W + "val", 0))
    return str(entries[chosen].get(W + "val", "")) if 0 <= chosen < len(entries) else ""


HANDLERS: dict[str, Callable[[Story, Element], None]] = {
    W + "p": Story._paragraph,
    W + "tbl": Story._table,
    W + "tr": Story._row,
    W + "txbxContent": Story._text_box,
    W + "hyperlink": Story._hyperlink,
    W + "fldSimple": Story._simple_field,
    W + "instrText": Story._field_code,
    W + "fldChar": Story._field_boundary,
    W + "footnoteReference": Story._note_mark,
    W + "endnoteReference": Story._note_mark,
    W + "sym": Story._symbol,
    W + "ruby": Story._ruby,
    W + "altChunk": Story._imported,
    "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}docPr": Story._picture,
    "{urn:schemas-microsoft-com:vml}shape": Story._picture,
    A + "graphicData": Story._graphic,
    A + "hlinkClick": Story._shape_link,
    "{urn:schemas-microsoft-com:vml}textpath": Story._word_art,
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent": Story._alternatives,
    **dict.fromkeys((*MATH_SIGNS, M + "num"), Story._math),
}
