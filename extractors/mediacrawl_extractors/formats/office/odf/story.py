"""Walks OpenDocument content. Unknown elements are entered, so text in a new kind of wrapper is kept."""

import posixpath
import re
from collections.abc import Callable

from mediacrawl_extractors.formats.office.excel.layout import MAX_GAP, one_line
from mediacrawl_extractors.formats.office.odf.names import DC, DRAW, FORM, HREF, OFFICE, PRESENTATION, SVG, TABLE, TEXT
from mediacrawl_extractors.formats.office.odf.numbering import OUTLINE, Numbering, integer
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.ole import embed_object
from mediacrawl_extractors.formats.office.word import Block, alt_text
from mediacrawl_extractors.safe_xml import Element
from mediacrawl_extractors.sizes import MB

# How many characters repeated rows and cells may add to one file.
MAX_REPEATED = 20 * MB
PARAGRAPH = TEXT + "p"
COLUMNS_REPEATED = TABLE + "number-columns-repeated"
VALUES = tuple(OFFICE + name for name in ("string-value", "date-value", "time-value", "boolean-value", "value"))
CHARACTERS = {TEXT + "tab": "\t", TEXT + "line-break": "\n"}
SKIPPED = frozenset({
    TEXT + "tracked-changes", TABLE + "tracked-changes", TEXT + "number", TEXT + "script", SVG + "title", SVG + "desc",
    TEXT + "index-title-template", OFFICE + "binary-data", OFFICE + "event-listeners",
})  # fmt: skip
SOURCE_WHITESPACE = re.compile(r"[ \t\r\n]+")


class Story:
    def __init__(self, package: Package, *roots: Element) -> None:
        """`roots` hold list styles, beside the package's shared ones."""
        self.package = package
        # Notes and comments are set aside here, by kind, for the caller to place.
        self.asides: dict[str, list[str]] = {"Footnotes": [], "Endnotes": [], "Comments": []}
        self._numbering = Numbering((*package.styles, *roots))
        self._blocks: list[Block] = []
        self._lists: list[str] = []
        self._label = ""
        self._repeated = 0

    def blocks(self, *elements: Element) -> list[Block]:
        outer = self._blocks, self._lists, self._label
        self._blocks, self._lists, self._label = [], [], ""
        for element in elements:
            self._visit(element)
        found = self._blocks
        self._blocks, self._lists, self._label = outer
        return found

    def text(self, *elements: Element) -> str:
        return "\n".join(block.text for block in self.blocks(*elements))

    def row_lines(self, row: Element, on_comment: Callable[[int], None] | None = None) -> list[str]:
        """The row as often as it repeats, or nothing if it is empty. `on_comment` is told the column, from 0."""
        texts: list[str] = []
        column = filled = 0
        for cell in row:
            text, count = self._cell(cell), integer(cell, COLUMNS_REPEATED)
            if on_comment and self.asides["Comments"]:
                on_comment(column)
            if text:
                texts += [""] * min(column - filled, MAX_GAP) + self._repeat(text, count)
                filled = column + count
            column += count
        return self._repeat("\t".join(texts), integer(row, TABLE + "number-rows-repeated")) if texts else []

    def _repeat(self, text: str, count: int) -> list[str]:
        added = (len(text) + 1) * max(count - 1, 0)
        if self._repeated + added > MAX_REPEATED:
            self.package.draft.missing("too_large", "a row or cell repeats past the limit of 20 MB, and is given once")
            return [text]
        self._repeated += added
        return [text] * count

    def _cell(self, cell: Element) -> str:
        if len(cell) == 1 and (only := cell[0]).tag == PARAGRAPH and not len(only):
            text = only.text or ""
        elif len(cell) and cell.find(TABLE + "table") is not None:
            return self.text(*cell)
        else:
            text = (self.text(*cell) if len(cell) else "") or self._undisplayed(cell)
        return one_line(text)

    def _undisplayed(self, cell: Element) -> str:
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

    def _add(self, text: str, is_heading: bool = False) -> None:
        if text.strip():
            self._blocks.append(Block(text.rstrip(), is_heading))

    def _paragraph(self, paragraph: Element) -> None:
        label, self._label = self._label, ""
        is_heading = paragraph.tag != PARAGRAPH
        if is_heading and not self._lists and paragraph.get(TEXT + "is-list-header") != "true":
            label = self._numbering.next_label(OUTLINE, integer(paragraph, TEXT + "outline-level"), paragraph)
        floating: list[Block] = []
        text = self._inline(paragraph, floating).strip(" ").replace("\0", " ")
        self._add(f"{label} {text}" if label and text.strip() else text, is_heading)
        self._blocks += [Block(block.text) for block in floating]

    def _inline(self, parent: Element, floating: list[Block]) -> str:
        """Spaces that were typed stand as NUL, which XML cannot hold, until the paragraph is trimmed."""
        pieces = [SOURCE_WHITESPACE.sub(" ", parent.text or "")]
        for element in parent:
            pieces += self._piece(element, floating), SOURCE_WHITESPACE.sub(" ", element.tail or "")
        return "".join(pieces)

    def _piece(self, element: Element, floating: list[Block]) -> str:
        tag = str(element.tag)
        if tag == TEXT + "s":
            return "\0" * min(integer(element, TEXT + "c"), MAX_GAP)
        if tag in CHARACTERS or tag in SKIPPED or element.get(TEXT + "is-hidden") == "true":
            return CHARACTERS.get(tag, "")
        if tag == TEXT + "note":
            return self._note(element)
        if tag in HANDLERS or tag.startswith(DRAW):
            floating += self.blocks(element)
            return ""
        text = self._inline(element, floating)
        if tag == TEXT + "a":
            self.package.draft.link(element.get(HREF, ""), text.replace("\0", " "))
        return f"({text})" if tag == TEXT + "ruby-text" else text

    def _note(self, note: Element) -> str:
        mark = f"[{note.findtext(TEXT + 'note-citation', '')}]"
        kind = "Endnotes" if note.get(TEXT + "note-class") == "endnote" else "Footnotes"
        self.asides[kind].append(f"{mark} {self.text(*note.iterfind(TEXT + 'note-body')).strip()}")
        return mark

    def _comment(self, comment: Element) -> None:
        author = comment.findtext(DC + "creator")
        if text := self.text(*comment):
            self.asides["Comments"].append(f"{author}: {text}" if author else text)

    def _list(self, element: Element) -> None:
        style = element.get(TEXT + "style-name") or (self._lists[-1] if self._lists else "")
        continues = element.get(TEXT + "continue-numbering") == "true" or element.get(TEXT + "continue-list")
        if not self._lists and not continues:
            self._numbering.restart(style)
        self._lists.append(style)
        for item in element:
            if item.tag == TEXT + "list-item" and len(item) and item[0].tag != TEXT + "list":
                self._label = self._numbering.next_label(style, len(self._lists), item)
            self._enter(item)
        self._lists.pop()
        self._label = ""

    def _table(self, table: Element) -> None:
        self._add(self.text(*table))

    def _row(self, row: Element) -> None:
        self._add("\n".join(self.row_lines(row)))

    def _shape_link(self, link: Element) -> None:
        self.package.draft.link(link.get(HREF, ""))
        self._enter(link)

    def _control(self, control: Element) -> None:
        self._add(control.get(FORM + "current-value") or control.get(FORM + "label") or self.text(*control))

    def _object(self, element: Element) -> None:
        package, name = self.package, posixpath.normpath(element.get(HREF, "").lstrip("#"))
        if name in package.objects_seen:
            return
        package.objects_seen.add(name)
        with package.surviving_damage():
            if name in package:
                embed_object(package.draft, name, package.read(name))
            elif f"{name}/content.xml" not in package:
                self._enter(element)
            elif re.search("text|spreadsheet|presentation|graphics", package.media_types.get(name, "")):
                package.embed_folder(name)
            else:
                self._add(self._chart_or_formula(package.tree(f"{name}/content.xml")))

    def _chart_or_formula(self, root: Element) -> str:
        if root.tag.endswith("}math"):
            return str(root.findtext(".//{*}annotation") or " ".join("".join(root.itertext()).split()))
        return self.text(*root.iterfind(OFFICE + "body"))

    def _frame(self, frame: Element) -> None:
        """An empty placeholder and a page number hold only a prompt, such as "<number>"."""
        if frame.get(PRESENTATION + "placeholder") != "true" and frame.get(PRESENTATION + "class") != "page-number":
            self._enter(frame)
            if frame.find(DRAW + "image") is not None:
                self._add(alt_text(frame.findtext(SVG + "desc") or frame.findtext(SVG + "title", "")))


HANDLERS: dict[str, Callable[[Story, Element], None]] = {
    PARAGRAPH: Story._paragraph,
    TEXT + "h": Story._paragraph,
    TEXT + "list": Story._list,
    TABLE + "table": Story._table,
    TABLE + "table-row": Story._row,
    OFFICE + "annotation": Story._comment,
    "{http://openoffice.org/2009/office}annotation": Story._comment,
    DRAW + "a": Story._shape_link,
    DRAW + "frame": Story._frame,
    DRAW + "object": Story._object,
    DRAW + "object-ole": Story._object,
    **dict.fromkeys((FORM + name for name in ("text", "textarea", "combobox", "fixed-text")), Story._control),
}
