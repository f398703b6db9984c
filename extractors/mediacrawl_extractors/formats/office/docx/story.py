"""Walks one part of a Word document. Unknown elements are entered, so text in a new kind of wrapper is kept."""

from collections.abc import Callable
from functools import cached_property

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part, check_box
from mediacrawl_extractors.formats.office.docx.bindings import Bindings
from mediacrawl_extractors.formats.office.docx.imported import imported_parts
from mediacrawl_extractors.formats.office.docx.lists import Lists
from mediacrawl_extractors.formats.office.docx.styles import VALUE, Styles, W
from mediacrawl_extractors.formats.office.docx.tables import rows_of
from mediacrawl_extractors.formats.office.drawingml import A, Drawing
from mediacrawl_extractors.formats.office.inline import HIDDEN, PLAIN, WHITE, Font
from mediacrawl_extractors.formats.office.ooxml import Package, R, integer, is_on
from mediacrawl_extractors.formats.office.paragraphs import BODY, NO_LABEL
from mediacrawl_extractors.formats.office.pictures import described, figure, longest_side
from mediacrawl_extractors.formats.office.tables import table_parts
from mediacrawl_extractors.formats.office.word import introduced
from mediacrawl_extractors.formats.office.word.flow import Flow
from mediacrawl_extractors.formats.office.word.numbering import NoteMarks
from mediacrawl_extractors.formulas.omml import from_omml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.text.symbol_fonts import inserted_sign

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
VML = "{urn:schemas-microsoft-com:vml}"
TEXT, RUN_PROPERTIES = frozenset((W + "t", M + "t")), W + "rPr"
CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
DELETIONS = W + "del", W + "moveFrom"
SKIPPED = frozenset((W + "pPr", W + "sdtPr", W + "sdtEndPr", *DELETIONS))
# By kind and id, the mark of each footnote, endnote and comment that is referred to.
Marks = dict[str, dict[str, str]]


class Story:
    def __init__(
        self, package: Package, part: str, styles: Styles, lists: Lists, marks: Marks, document: Element = None
    ) -> None:
        """`document` is the root of the main part, if this is its story."""
        self._package, self._part, self._styles, self._marks = package, part, styles, marks
        self._flow, self._drawing = Flow(package.draft), Drawing(package, part)
        self._font = self._paragraph_font = PLAIN
        self._lists, self._bindings = lists, Bindings(package)
        self._document, self._role, self._note_marks = document, BODY, NoteMarks()
        # How many bodies, cells and text boxes lie around the text; and the font styles that its cell's style toggles.
        self._depth = self._cell_styles = 0
        self._sections_ended = 0
        # The part of each header and footer in force, by its pages.
        self._margins: dict[tuple[str, str], str] = {}
        self.is_margin_shown: dict[str, bool] = {}
        # The kind and id of a note whose mark is the next text.
        self._awaiting_mark: tuple[str, str] | None = None

    def parts(self, container: Element) -> list[Part]:
        with self._flow.apart() as parts:
            self._depth += 1
            self._enter(container)
            self._depth -= 1
        return parts

    def note(self, note: Element) -> list[Part]:
        """A footnote or endnote after its mark, or a comment after its author."""
        mark, author = self._marks.get(local_name(note), {}).get(note.get(W + "id")), note.get(W + "author")
        return introduced(f"{author}: " if author else f"{mark} " if mark else "", self.parts(note))

    def check_fields_closed(self) -> None:
        if self._flow.hides_text:
            self._package.draft.missing("corrupt", "a field code never ends, and hides the text after it")

    def _enter(self, parent: Element) -> None:
        outer = self._font
        for element in parent:
            tag = element.tag
            if tag in TEXT:
                self._add(element.text or "")
            elif tag == RUN_PROPERTIES:
                self._font = self._styles.font(element, self._paragraph_font)
            elif handler := HANDLERS.get(tag):
                handler(self, element)
            elif tag in CHARACTERS:
                self._flow.add(CHARACTERS[tag], self._font.switched(WHITE, False))
            elif tag not in SKIPPED:
                self._enter(element)
        self._font = outer

    def _paragraph(self, paragraph: Element) -> None:
        properties = paragraph[0] if len(paragraph) and paragraph[0].tag == W + "pPr" else None
        look = self._styles.look(properties)
        outer, font = (self._font, self._paragraph_font, self._role), look.font
        if font.shift or self._cell_styles:
            font = Font(0, font.is_code, font.symbols, font.styles ^ self._cell_styles)
        self._font, self._paragraph_font, self._role = font, font, look.role
        self._enter(paragraph)
        self._font, self._paragraph_font, self._role = outer
        if properties is not None and any(map(_is_drop_cap, properties.iterchildren(W + "framePr"))):
            self._flow.end_drop_cap()
            return
        if properties is not None and (section := properties.find(W + "sectPr")) is not None:
            self._section(section)
        if properties is not None and _is_joined_to_next(properties):
            return
        # An empty item has its number too, unless it is deleted or hidden, or only ends a section.
        is_counted = look.list_id and (self._flow.has_content or self._is_shown(properties, look.font))
        self._flow.end_paragraph(look.role, self._lists.label(look) if is_counted else NO_LABEL)

    def _is_shown(self, properties: Element | None, font: Font) -> bool:
        for mark in () if properties is None else properties.iterchildren(W + "sectPr", RUN_PROPERTIES):
            if mark.tag == W + "sectPr" or any(True for _ in mark.iterchildren(*DELETIONS)):
                return False
            font = self._styles.font(mark, font)
        return not font.is_hidden

    @cached_property
    def _is_on_bare_paper(self) -> bool:
        return self._document is not None and not self._styles.has_backdrop(self._document)

    @cached_property
    def _sections(self) -> dict[int, Element]:
        found = () if self._document is None else self._document.iter(W + "sectPr")
        return dict(enumerate(each for each in found if each.getparent().tag != W + "sectPrChange"))

    def _section(self, section: Element) -> None:
        """Ends a section. It inherits the headers and footers of the one before, unless it names its own."""
        self._sections_ended += 1
        for reference in section.iterchildren(W + "headerReference", W + "footerReference"):
            part = self._package.target(self._part, reference.get(R + "id"))
            self._margins[reference.tag, reference.get(W + "type")] = part
        for (_, pages), part in self._margins.items():
            self.is_margin_shown[part] = self.is_margin_shown.get(part) or self._styles.sets_apart(pages, section)

    def _table(self, table: Element) -> None:
        self._flow.add_parts(table_parts(list(rows_of(table, self._styles.table_switches(table), self._cell))))

    def _cell(self, cell: Element, styles: int) -> list[Part]:
        outer, self._cell_styles = self._cell_styles, styles
        parts = self.parts(cell)
        self._cell_styles = outer
        return parts

    def _text_box(self, box: Element) -> None:
        self._float(self._cell(box, 0))

    def _float(self, parts: list[Part], is_hidden: bool = False) -> None:
        self._flow.add_floating(parts, is_hidden or self._font.is_hidden)

    def _alternatives(self, alternatives: Element) -> None:
        """They show the same thing to newer and older programs: the first that gives something is enough."""
        before = self._flow.extent
        for alternative in alternatives:
            self._enter(alternative)
            if self._flow.extent != before:
                return

    def _hyperlink(self, link: Element) -> None:
        target, anchor = self._package.target(self._part, link.get(R + "id")), link.get(W + "anchor")
        self._field(link, "", f"{target}#{anchor}" if target and anchor else target)

    def _field(self, result: Element, code: str | None = None, url: str | None = None) -> None:
        self._flow.begin_field(self._font)
        self._flow.add_code(result.get(W + "instr", "") if code is None else code)
        self._flow.begin_result(url)
        self._enter(result)
        self._flow.end_field(self._role)

    def _field_code(self, element: Element) -> None:
        self._flow.add_code(element.text or "")

    def _field_boundary(self, element: Element) -> None:
        boundary = element.get(W + "fldCharType")
        if boundary == "begin":
            self._flow.begin_field(self._font)
            self._flow.set_value(_form_value(element))
        elif boundary == "separate":
            self._flow.begin_result()
        else:
            self._flow.end_field(self._role)

    def _note_mark(self, reference: Element) -> None:
        kind = local_name(reference).removesuffix("Reference")
        marks, note = self._marks[kind], reference.get(W + "id")
        if is_on(reference.get(W + "customMarkFollows")):
            self._awaiting_mark = kind, note
        elif note not in marks and kind != "comment":
            numbering = self._styles.note_numbering(kind, self._sections.get(self._sections_ended, ()))
            marks[note] = self._note_marks.next(kind == "endnote", numbering, self._sections_ended)
        self._flow.add(marks.setdefault(note, ""), Font(styles=self._font.styles & HIDDEN))

    def _add(self, text: str) -> None:
        font = self._font
        if font.styles & WHITE:
            font = font.backed(self._depth > 1 or not self._is_on_bare_paper)
        self._flow.add(text, font)
        if self._awaiting_mark and text:
            (kind, note), self._awaiting_mark = self._awaiting_mark, None
            self._marks[kind][note] = self._flow.bracket_last()

    def _symbol(self, symbol: Element) -> None:
        font, self._font = self._font, self._font.named("")
        self._add(inserted_sign(int(symbol.get(W + "char", "20"), 16), symbol.get(W + "font", "")))
        self._font = font

    def _content_control(self, control: Element) -> None:
        """A check box holds its sign as text, but scripts leave that out."""
        before = self._flow.extent
        self._bindings.refresh(control)
        self._enter(control)
        if self._flow.extent == before:
            for state in control.iterfind(f"{W}sdtPr/{{*}}checkbox/{{*}}checked"):
                self._add(check_box(any(map(is_on, state.values()))))

    def _ruby(self, ruby: Element) -> None:
        base, reading = (
            "".join(text.text or "" for text in ruby.iterfind(f"{W}{name}//{W}t")) for name in ("rubyBase", "rt")
        )
        self._add(f"{base}({reading})")

    def _math(self, math: Element) -> None:
        self._flow.add_formula(from_omml(math), self._font)

    def _object(self, holder: Element) -> None:
        for each in holder.iterchildren("{*}OLEObject", W + "objectEmbed"):
            if formula := self._package.equation(self._part, each.get(R + "id")):
                self._flow.add_formula(formula, self._font)
                return
        for each in holder.iterchildren(W + "control"):
            if text := self._package.control(self._part, each.get(R + "id")):
                self._flow.add(f"{text} ", self._font.named("").backed())
                return
        self._enter(holder)

    def _shape(self, shape: Element) -> None:
        names = next(shape.iterchildren(WP + "docPr"), shape)
        if parts := described(self.parts(shape), names.get("descr") or names.get("alt") or names.get("title") or ""):
            self._float(parts, is_on(names.get("hidden")) or "visibility:hidden" in shape.get("style", ""))

    def _old_picture(self, image: Element) -> None:
        # An embedded object's picture is only a preview, and is skipped. A linked object has nothing but its picture.
        holder = next(image.iterancestors(W + "object"), None)
        if holder is None or holder.find("{*}OLEObject[@Type='Link']") is not None:
            picture = self._package.picture(self._part, image.get(R + "id") or image.get(R + "href"))
            self._float([figure("", picture, longest_side(image.getparent().get("style", "")))])

    def _graphic(self, graphic: Element) -> None:
        if graphic.tag.endswith("}pic") or graphic.get("uri", "").endswith(("chart", "chartex", "diagram", "edCanvas")):
            self._float(list(self._drawing.parts(graphic)))
        else:
            self._enter(graphic)

    def _shape_link(self, click: Element) -> None:
        self._drawing.link(click, click.getparent().get("descr"))

    def _word_art(self, path: Element) -> None:
        self._float([Block("paragraph", path.get("string", ""))])

    def _imported(self, chunk: Element) -> None:
        with self._package.surviving_damage():
            self._flow.add_parts(imported_parts(self._package, self._package.target(self._part, chunk.get(R + "id"))))


def _is_drop_cap(frame: Element) -> bool:
    return frame.get(W + "dropCap") in ("drop", "margin")


def _is_joined_to_next(properties: Element) -> bool:
    """Whether the end of its paragraph is a tracked deletion."""
    marks = (each for own in properties.iterchildren(RUN_PROPERTIES) for each in own.iterchildren(*DELETIONS))
    return next(marks, None) is not None and next(properties.getparent().itersiblings(W + "p"), None) is not None


def _form_value(boundary: Element) -> str:
    """What a check box or a drop-down list shows."""
    for box in boundary.iter(W + "checkBox"):
        states = (*box.iterchildren(W + "checked"), *box.iterchildren(W + "default"))
        return check_box(bool(states) and is_on(states[0].get(VALUE, "on")))
    entries = boundary.findall(f".//{W}listEntry") if len(boundary) else []
    if not entries:
        return ""
    choices = (*boundary.iter(W + "result"), *boundary.iter(W + "default"))
    chosen = integer(choices[0].get(VALUE)) if choices else 0
    return str(entries[chosen].get(VALUE, "")) if 0 <= chosen < len(entries) else ""


HANDLERS: dict[str, Callable[[Story, Element], None]] = {
    W + "p": Story._paragraph,
    W + "tbl": Story._table,
    W + "sectPr": Story._section,
    W + "txbxContent": Story._text_box,
    W + "hyperlink": Story._hyperlink,
    W + "fldSimple": Story._field,
    W + "instrText": Story._field_code,
    W + "fldChar": Story._field_boundary,
    **{f"{W}{kind}Reference": Story._note_mark for kind in ("footnote", "endnote", "comment")},
    W + "sym": Story._symbol,
    W + "ruby": Story._ruby,
    **dict.fromkeys((W + "object", W + "pict"), Story._object),
    W + "sdt": Story._content_control,
    W + "altChunk": Story._imported,
    **dict.fromkeys((M + "oMath", M + "oMathPara"), Story._math),
    **dict.fromkeys((WP + "inline", WP + "anchor", VML + "shape", VML + "rect"), Story._shape),
    VML + "imagedata": Story._old_picture,
    VML + "textpath": Story._word_art,
    **dict.fromkeys(
        (A + "graphicData", "{http://schemas.openxmlformats.org/drawingml/2006/picture}pic"), Story._graphic
    ),
    A + "hlinkClick": Story._shape_link,
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent": Story._alternatives,
}
