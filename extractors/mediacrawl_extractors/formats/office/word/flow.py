"""Builds paragraphs and tables from a stream of text and marks, which is how Word's formats hold them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.formats.office.inline import PLAIN, Font, Line
from mediacrawl_extractors.formats.office.paragraphs import BODY, NO_LABEL, Label, Role, paragraph
from mediacrawl_extractors.formats.office.tables import Place, Row, table_parts, words_of
from mediacrawl_extractors.formats.office.word.fields import (
    EQUATION_CODE,
    OBJECT_CODE,
    Field,
    FieldNumbers,
    link_target,
    shown_by,
)
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.formulas.word_fields import from_field, ruby_in
from mediacrawl_extractors.text.symbol_fonts import UNKNOWN_SIGN

MAX_NESTING = 64
LONGEST_NOTE_MARK = 8
# In twentieths of a point, for a cell that states no width.
CELL_WIDTH = 1000


@dataclass
class OpenTable:
    rows: list[Row] = field(default_factory=list)
    cells: list[list[Part]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    def end_cell(self) -> None:
        self.cells.append(self.parts)
        self.parts = []

    def end_row(self, stated: Sequence[Place] = (), is_header: bool = False) -> None:
        if self.parts:
            self.end_cell()
        places = list(stated)
        while len(places) < len(self.cells):
            left = places[-1].right if places else 0
            places.append(Place(left, left + CELL_WIDTH))
        if self.cells:
            self.rows.append(Row(list(zip(places, self.cells, strict=False)), is_header))
        self.cells = []


class Flow:
    """One story, such as the body or a footnote. A `depth` is the number of tables around a paragraph."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._parts: list[Part] = []
        self._line = Line()
        self._floating: list[Part] = []
        self._tables: list[OpenTable] = []
        self._fields: list[Field] = []
        self._numbers = FieldNumbers()

    @property
    def in_field_code(self) -> bool:
        return any(each.result is None for each in self._fields)

    @property
    def hides_text(self) -> bool:
        return any(each.result is None and each.code for each in self._fields)

    @property
    def in_object(self) -> bool:
        return any(OBJECT_CODE.match("".join(each.code[:3])) for each in self._fields)

    @property
    def has_content(self) -> bool:
        """Whether the unfinished paragraph has any."""
        return bool(self._line.pieces or self._floating)

    @property
    def extent(self) -> tuple[int, int, int]:
        """Changes when anything is added."""
        return len(self._parts), len(self._line.pieces), len(self._floating)

    def add(self, text: str, font: Font = PLAIN) -> None:
        if not self._fields:
            self._line.add(text, font)
            return
        innermost = self._fields[-1]
        (innermost.code if innermost.result is None else innermost.result).append(text)
        if not self.in_field_code:
            self._line.add(text, font, innermost.url)

    def add_code(self, text: str) -> None:
        if self._fields and text:
            self._fields[-1].code.append(text)

    def add_formula(self, formula: Formula, font: Font = PLAIN) -> None:
        self._line.add_formula(formula, font)

    def add_floating(self, parts: Sequence[Part], is_hidden: bool = False) -> None:
        """For a picture or a text box, which follows the paragraph that it is anchored in."""
        if is_hidden:
            self._draft.hide(words_of(parts))
        else:
            self._floating += map(demoted, parts)

    def bracket_last(self) -> str:
        """Makes a note's mark of what was added last, such as an asterisk that the writer chose, and returns it."""
        typed = self._line.text_from(-1).strip()
        if not 0 < len(typed) <= LONGEST_NOTE_MARK:
            return ""
        self._line.pieces[-1] = f"[{typed}]"
        return f"[{typed}]"

    def add_parts(self, parts: Sequence[Part]) -> None:
        """For what stands between paragraphs."""
        if self.has_content:
            self.end_paragraph(depth=len(self._tables))
        self._open_parts().extend(parts)

    def begin_field(self, font: Font = PLAIN) -> None:
        if len(self._fields) == MAX_NESTING:
            raise TooLarge(f"its fields are nested more than {MAX_NESTING} deep")
        self._fields.append(Field(font=font.named("").backed(), url=self._fields[-1].url if self._fields else None))

    def begin_result(self, url: str | None = None) -> None:
        if self._fields:
            innermost = self._fields[-1]
            innermost.result, innermost.url = [], url or link_target("".join(innermost.code)) or innermost.url

    def set_value(self, value: str) -> None:
        if self._fields:
            self._fields[-1].value = value

    def end_field(self, role: Role) -> None:
        """`role` is that of its paragraph."""
        if not self._fields:
            return
        ended = self._fields.pop()
        code, result = "".join(ended.code), "".join(ended.result or ())
        if target := link_target(code) or (not code and ended.url):
            self._draft.link(target, result)
        elif result.strip():
            return
        elif number := self._numbers.next(code, role):
            if number == UNKNOWN_SIGN:
                self._draft.missing(
                    "unsupported", "the number of a LISTNUM field in one of its own lists is not counted"
                )
            self.add(number, ended.font)
        elif value := ended.value or shown_by(code):
            self.add(value, ended.font)
        elif equation := EQUATION_CODE.match(code):
            if annotated := ruby_in(equation[1]):
                self.add(annotated, ended.font)
            else:
                self.add_formula(from_field(equation[1]), ended.font)

    def end_paragraph(self, role: Role = BODY, label: Label = NO_LABEL, depth: int = 0) -> None:
        self._set_depth(depth)
        own = paragraph(self._line.content(), role, label)
        # A caption in a frame has its picture in its own paragraph.
        self._open_parts().extend((*self._floating, own) if role.kind == "caption" else (own, *self._floating))
        self._line.hand_over_hidden(self._draft)
        self._line, self._floating = Line(), []

    def end_drop_cap(self) -> None:
        """A large first letter is stored as a paragraph of its own, and lowered."""
        self._line.pieces = [self._line.text_from(0)]

    def end_cell(self, role: Role, label: Label, depth: int) -> None:
        self.end_paragraph(role, label, max(depth, 1))
        self._tables[-1].end_cell()

    def end_row(self, depth: int, places: Sequence[Place] = (), is_header: bool = False) -> None:
        if self.has_content:
            self.end_paragraph(depth=max(depth, 1))
        self._set_depth(max(depth, 1))
        self._tables[-1].end_row(places, is_header)

    @contextmanager
    def apart(self) -> Iterator[list[Part]]:
        """What is added inside goes to the list that this gives. Fields stay open across it."""
        outer = self._parts, self._line, self._floating
        self._parts, self._line, self._floating = [], Line(), []
        try:
            yield self._parts
            self.parts()
        finally:
            self._parts, self._line, self._floating = outer

    def parts(self) -> list[Part]:
        if self.has_content:
            self.end_paragraph()
        self._line.hand_over_hidden(self._draft)
        self._set_depth(0)
        return self._parts

    def _open_parts(self) -> list[Part]:
        return self._tables[-1].parts if self._tables else self._parts

    def _set_depth(self, depth: int) -> None:
        while len(self._tables) < min(depth, MAX_NESTING):
            self._tables.append(OpenTable())
        while len(self._tables) > max(depth, 0):
            table = self._tables.pop()
            table.end_row()
            self._open_parts().extend(table_parts(table.rows))


def demoted(part: Part) -> Part:
    """A heading in a text box starts no section of the document."""
    if isinstance(part, Element) and part.kind == "heading":
        return Element("paragraph", part.content, marker=part.marker)
    return part
