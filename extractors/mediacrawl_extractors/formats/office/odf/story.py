"""Walks OpenDocument content. Unknown elements are entered, so text in a new kind of wrapper is kept."""

import posixpath
import re
from collections.abc import Callable

from lxml import etree

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part, plain
from mediacrawl_extractors.formats.office.inline import HIDDEN, PLAIN, Font, Line
from mediacrawl_extractors.formats.office.odf.charts import format_numbers
from mediacrawl_extractors.formats.office.odf.forms import control_texts, field_text
from mediacrawl_extractors.formats.office.odf.names import (
    DC,
    DRAW,
    FIELD,
    HREF,
    OFFICE,
    PRESENTATION,
    SVG,
    TABLE,
    TEXT,
    XML_ID,
)
from mediacrawl_extractors.formats.office.odf.numbering import OUTLINE, Numbering, integer
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.odf.styles import Styles
from mediacrawl_extractors.formats.office.odf.tables import Repeats, rows_of
from mediacrawl_extractors.formats.office.paragraphs import NO_LABEL, Label, Role, paragraph
from mediacrawl_extractors.formats.office.pictures import described, figure, longest_side
from mediacrawl_extractors.formats.office.tables import table_parts
from mediacrawl_extractors.formats.office.word import hide, introduced
from mediacrawl_extractors.formats.office.word.flow import demoted
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.io.safe_xml import Element

PARAGRAPH, STYLE_NAME = TEXT + "p", TEXT + "style-name"
VALUES = tuple(OFFICE + name for name in ("string-value", "date-value", "time-value", "boolean-value", "value"))
CHARACTERS = {TEXT + "tab": "\t", TEXT + "line-break": "\n"}
SKIPPED = frozenset({
    TEXT + "tracked-changes", TABLE + "tracked-changes", TEXT + "number", TEXT + "script", SVG + "title", SVG + "desc",
    TEXT + "index-title-template", OFFICE + "binary-data", OFFICE + "event-listeners",
})  # fmt: skip
SOURCE_WHITESPACE = re.compile(r"[ \t\r\n]+")
MAX_SPACES = 256
ON_ANYTHING = PLAIN.backed()


class Story:
    def __init__(self, package: Package, *roots: Element) -> None:
        """`roots` hold styles, beside the package's shared ones."""
        self.package, self.styles, self.repeats = package, Styles(), Repeats(package.draft)
        for root in (*package.styles, *roots):
            self.styles.add(root)
        # Notes and comments are set aside here, by kind, for the caller to place.
        self.asides: dict[str, list[list[Part]]] = {"Footnotes": [], "Endnotes": [], "Comments": []}
        self._numbering = Numbering((*package.styles, *roots))
        self._parts: list[Part] = []
        self._lists: list[str] = []
        self._label = NO_LABEL
        # What the cell or shape around a paragraph says of its text.
        self._font = PLAIN
        self._controls: dict[str, str] = {}

    def parts(self, *elements: Element, font: Font = ON_ANYTHING) -> list[Part]:
        outer = self._parts, self._lists, self._label, self._font
        self._parts, self._lists, self._label, self._font = [], [], NO_LABEL, font
        for element in elements:
            self._visit(element)
        found = self._parts
        self._parts, self._lists, self._label, self._font = outer
        return found

    def undisplayed(self, cell: Element) -> str:
        """Scripts write cells with a value or a formula, but not the text that shows it."""
        if cell.find(PARAGRAPH) is not None:
            return ""
        value = next((value for value in map(cell.get, VALUES) if value is not None), None)
        if value is None and (formula := cell.get(TABLE + "formula")) and not cell.get(OFFICE + "value-type"):
            self.package.draft.missing("uncalculated", "some formulas have no saved result, and are given as written")
            return str(formula).removeprefix("of:")
        return value or ""

    def _visit(self, element: Element) -> None:
        if handler := HANDLERS.get(element.tag):
            handler(self, element)
        elif element.tag not in SKIPPED:
            self._enter(element)

    def _enter(self, parent: Element) -> None:
        for element in parent:
            self._visit(element)

    def _paragraph(self, element: Element) -> None:
        # The later paragraphs of an item lie within it.
        label, self._label = self._label, Label("", len(self._lists) if self._label.level else 0)
        style = element.get(STYLE_NAME)
        role = self.styles.role(style)
        if element.tag != PARAGRAPH:
            role = Role("heading", integer(element, TEXT + "outline-level"))
            if not self._lists and element.get(TEXT + "is-list-header") != "true" and self.styles.is_numbered(style):
                label = self._numbering.next_label(OUTLINE, role.level, element)
        elif label.text and (indent := self.styles.indent(style)) is not None:
            label = label._replace(indent=indent)
        line, floating = Line(), list[Part]()
        font = self.styles.font("paragraph", style, self._font).shifted(0)
        if any(map(_is_hidden, element.iter(TEXT + "hidden-paragraph"))):
            font = font.switched(HIDDEN, True)
        self._fill(line, element, font, None, floating)
        line.hand_over_hidden(self.package.draft)
        own = paragraph(line.content(), role, label)
        # A caption in a frame has its picture in its own paragraph.
        self._parts += (*floating, own) if role.kind == "caption" else (own, *floating)

    def _fill(self, line: Line, parent: Element, font: Font, url: str | None, floating: list[Part]) -> None:
        def add(source: str | None) -> None:
            if source:
                text = SOURCE_WHITESPACE.sub(" ", source)
                line.add(text if line.pieces else text.lstrip(" "), font, url)

        add(parent.text)
        for element in parent:
            tag = str(element.tag)
            if tag == TEXT + "s":
                line.add(" " * min(integer(element, TEXT + "c"), MAX_SPACES), font, url)
            elif tag in CHARACTERS or tag in SKIPPED:
                line.add(CHARACTERS.get(tag, ""), font, url)
            elif _is_hidden(element):
                line.add(element.get(TEXT + "string-value") or "".join(element.itertext()), Font(styles=HIDDEN))
            elif tag == TEXT + "note":
                line.add(self._note(element), Font(styles=font.styles & HIDDEN))
            elif tag in (FIELD + "fieldmark", FIELD + "fieldmark-start"):
                line.add(field_text(element), font.named("").backed())
            elif tag == DRAW + "control" and element.get(TEXT + "anchor-type") == "as-char":
                line.add(f"{self._control_text(element)} ".lstrip(), font.named("").backed())
            elif font.is_hidden and tag.startswith(DRAW):
                hide(self.parts(element), self.package.draft)
            elif tag in HANDLERS or tag.startswith(DRAW):
                match self.parts(element):
                    case [Block(kind="formula", content=content, latex=str(latex))]:
                        line.add_formula(Formula(plain(content), latex))
                    case parts:
                        floating += map(demoted, parts)
            else:
                target = element.get(HREF) if tag == TEXT + "a" else None
                line.add("(" if tag == TEXT + "ruby-text" else "")
                self._fill(
                    line, element, self.styles.font("text", element.get(STYLE_NAME), font), target or url, floating
                )
                line.add(")" if tag == TEXT + "ruby-text" else "")
                if target:
                    self.package.draft.link(target)
            add(element.tail)

    def _note(self, note: Element) -> str:
        mark = f"[{note.findtext(TEXT + 'note-citation', '')}]"
        kind = "Endnotes" if note.get(TEXT + "note-class") == "endnote" else "Footnotes"
        self.asides[kind].append(introduced(f"{mark} ", self.parts(*note.iterfind(TEXT + "note-body"))))
        return mark

    def _comment(self, comment: Element) -> None:
        author = comment.findtext(DC + "creator")
        if parts := introduced(f"{author}: " if author else "", self.parts(*comment)):
            self.asides["Comments"].append(parts)

    def _list(self, element: Element) -> None:
        style = element.get(STYLE_NAME) or (self._lists[-1] if self._lists else "")
        if not self._lists:
            continues = element.get(TEXT + "continue-numbering") == "true"
            self._numbering.begin(style, element.get(XML_ID), element.get(TEXT + "continue-list"), continues)
        self._lists.append(style)
        for item in element:
            # An entry without a number stays within the item around its list.
            self._label = Label("", len(self._lists) - 1)
            if item.tag == TEXT + "list-item" and len(item) and item[0].tag != TEXT + "list":
                own_style = item.get(TEXT + "style-override") or style
                self._label = self._numbering.next_label(own_style, len(self._lists), item, self._lists[0])
            self._enter(item)
        self._lists.pop()
        self._label = Label("", len(self._lists))

    def _numbered_paragraph(self, element: Element) -> None:
        style, list_id = element.get(STYLE_NAME, ""), element.get(TEXT + "list-id")
        self._numbering.begin(style, list_id, list_id, continues_style=not list_id)
        self._label = self._numbering.next_label(style, integer(element, TEXT + "level"), element)
        self._enter(element)
        self._label = NO_LABEL

    def _section(self, section: Element) -> None:
        if section.get(TEXT + "display") == "none" or _is_hidden(section):
            hide(self.parts(*section), self.package.draft)
        else:
            self._enter(section)

    def _table(self, table: Element) -> None:
        self._parts += table_parts(list(rows_of(table, self._cell, self.repeats)))

    def _cell(self, cell: Element) -> list[Part]:
        if cell.get(OFFICE + "value") == "NaN":
            return []
        font = self.styles.font("table-cell", cell.get(TABLE + "style-name"), ON_ANYTHING)
        return self.parts(*cell, font=Font(styles=font.styles)) or [Block("paragraph", self.undisplayed(cell))]

    def _shape_link(self, link: Element) -> None:
        self.package.draft.link(link.get(HREF, ""))
        self._enter(link)

    def _forms(self, forms: Element) -> None:
        self._controls |= control_texts(forms)

    def _control_text(self, shape: Element) -> str:
        return self._controls.get(shape.get(DRAW + "control"), "")

    def _control(self, shape: Element) -> None:
        self._parts.append(Block("paragraph", self._control_text(shape)))

    def _object(self, element: Element) -> None:
        package, name = self.package, posixpath.normpath(element.get(HREF, "").lstrip("#"))
        if name in package.objects_seen:
            return
        package.objects_seen.add(name)
        with package.surviving_damage():
            if name in package:
                self._foreign_object(name, package.read(name))
            elif f"{name}/content.xml" not in package and f"{name}/content.xml" not in package.media_types:
                self._enter(element)
            elif re.search("text|spreadsheet|presentation|graphics", package.media_types.get(name, "")):
                package.embed_folder(name)
            elif (root := package.tree(f"{name}/content.xml")).tag.endswith("}math"):
                from mediacrawl_extractors.formulas.mathml import from_mathml

                self._add_formula(from_mathml(etree.tostring(root, encoding=str)))
            else:
                format_numbers(root)
                self._parts += self.parts(*root.iterfind(OFFICE + "body"))

    def _foreign_object(self, name: str, data: bytes) -> None:
        from mediacrawl_extractors.formats.office.ole import embed_object, equation_in

        if formula := equation_in(data):
            self._add_formula(formula)
        else:
            embed_object(self.package.draft, name, data)

    def _add_formula(self, formula: Formula) -> None:
        self._parts.append(Block("formula", formula.text, latex=formula.latex))

    def _shape(self, shape: Element) -> None:
        """An empty placeholder and a page number hold only a prompt, such as "<number>"."""
        if shape.get(PRESENTATION + "placeholder") == "true" or shape.get(PRESENTATION + "class") == "page-number":
            return
        font = self.styles.font("graphic", shape.get(DRAW + "style-name"), ON_ANYTHING)
        font = self.styles.font("presentation", shape.get(PRESENTATION + "style-name"), font)
        parts = self.parts(*shape, font=Font(styles=font.styles))
        if any(name.endswith("}display") and value == "none" for name, value in shape.items()):
            hide(parts, self.package.draft)
            return
        # A picture after something else is only its preview, or the same in another format.
        if len(shape) and shape[0].tag == DRAW + "image":
            target = shape[0].get(HREF, "")
            picture = target if target.startswith(("http://", "https://")) else self.package.picture_at(target)
            size = longest_side(f"width:{shape.get(SVG + 'width')} height:{shape.get(SVG + 'height')}")
            parts.insert(0, figure("", picture, size))
        is_formula = any(isinstance(part, Block) and part.kind == "formula" for part in parts)
        # A chart notes the source of its data in empty groups.
        is_empty_group = shape.tag == DRAW + "g" and shape.find(DRAW + "*") is None
        description = (
            "" if is_formula or is_empty_group else shape.findtext(SVG + "desc") or shape.findtext(SVG + "title")
        )
        self._parts += described(parts, description) if description else parts


def _is_hidden(element: Element) -> bool:
    """For what hides under a condition."""
    return bool(element.get(TEXT + "is-hidden") == "true")


HANDLERS: dict[str, Callable[[Story, Element], None]] = {
    PARAGRAPH: Story._paragraph,
    TEXT + "h": Story._paragraph,
    TEXT + "list": Story._list,
    TABLE + "table": Story._table,
    OFFICE + "annotation": Story._comment,
    "{http://openoffice.org/2009/office}annotation": Story._comment,
    DRAW + "a": Story._shape_link,
    **dict.fromkeys((DRAW + name for name in ("frame", "custom-shape", "rect", "ellipse", "g")), Story._shape),
    DRAW + "object": Story._object,
    DRAW + "object-ole": Story._object,
    TEXT + "numbered-paragraph": Story._numbered_paragraph,
    TEXT + "section": Story._section,
    OFFICE + "forms": Story._forms,
    DRAW + "control": Story._control,
}
