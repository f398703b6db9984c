"""Walks an RTF document's groups and sorts its text into stories."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from lxml import etree

from mediacrawl_extractors.blocks import Part, check_box
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.code_pages import codec_of
from mediacrawl_extractors.formats.office.inline import BACKED, HIDDEN, PLAIN, WHITE, Font
from mediacrawl_extractors.formats.office.paragraphs import BODY, Role, bullet
from mediacrawl_extractors.formats.office.rtf import syntax, words
from mediacrawl_extractors.formats.office.rtf.groups import Group, Story
from mediacrawl_extractors.formats.office.rtf.layout import ROW_WORDS, SHAPE_WORDS, RowLayout, Shape
from mediacrawl_extractors.formats.office.tables import words_of
from mediacrawl_extractors.formats.office.word import hide, introduced
from mediacrawl_extractors.formats.office.word.flow import Flow
from mediacrawl_extractors.formats.office.word.numbering import NoteMarks, NoteNumbering
from mediacrawl_extractors.formulas.omml import from_omml
from mediacrawl_extractors.text.normalize import clean_text

if TYPE_CHECKING:
    from mediacrawl_extractors.formats.office.rtf.objects import Embedded

MAX_DEPTH = 1000
# Properties are in the document's code page, whatever its default font.
NO_FONT = -1
ENDNOTE_AHEAD = re.compile(rb"\\footnote\s*(\\ftnalt)?")
NUMBERED_NOTE = re.compile(rb"[^}]{0,1000}?\\chftn\b")
PARAGRAPH = re.compile(rb"\\par\b")
CHECK_BOX, DEFAULT_RESULT = 1, 25
FORM_ENTRY = re.compile(rb"\\ffl ([^{}]*)")
# What may lie behind any text on a page: a background, a shape, a frame or a floating table.
# Windows' rich edit box counts too, since it saves its text without its background, which may be dark.
BACKDROP = re.compile(rb"\\(?:background|shp|do|pos[xy]\w*|absw\d*|tpos\w*|generator (?:Riched|Msftedit)\w*)\b")
SHAPE_PROPERTY = re.compile(rb"\s*\{\\sn (gtextUNICODE|wzDescription|pib)\}")


class Reader:
    def __init__(self, data: bytes, draft: Draft) -> None:
        self.margins: dict[str, list[list[Part]]] = defaultdict(list)
        self.info: dict[str, str | None] = {}
        self.objects: list[Embedded] = []
        # The code and message of what stopped the reading early.
        self.problem: tuple[str, str] | None = None
        self._data, self._draft, self._at = data, draft, 0
        self._group = Group(Story(Flow(draft)))
        self._outer: list[Group] = []
        self._code_page, self._default_font = 1252, 0
        self._fonts: dict[int, int | None] = {}
        self._looks: dict[int | None, Font] = {}
        self._roles: dict[int, Role] = {}
        self._to_skip = self._pictures = self._sections_ended = 0
        self._body, self._note_marks = self._group.story, NoteMarks()
        self._note_numberings: dict[bool, NoteNumbering] = {}
        self._whites: set[int] = set()
        self._high_surrogate = self._comment_author = ""

    def read(self) -> list[Part]:
        """Returns the body."""
        self._read_tokens()
        return self._ended(self._group)

    def _read_tokens(self) -> None:
        optional, previous, last_paragraph = False, b"", self._data.rfind(b"\\par")
        while not self.problem and (token := syntax.TOKEN.match(self._data, self._at)):
            self._at = token.end()
            word, value, text, mark = token.groups()
            if text:
                self._text(text)
                optional = optional and text.isspace()
                continue
            is_fallback, self._to_skip = self._to_skip > 0 and (word or mark) in words.STAND_INS, 0
            if mark == b"{":
                self._open()
            elif mark == b"}":
                self._close()
                # What follows the last brace is padding, unless a stray brace came too early.
                if not self._outer and self._at > last_paragraph:
                    return
            elif not is_fallback:
                self._word(word or mark, int(value) if value else None, optional)
            optional, previous = mark == b"\\*" and previous == b"{", mark
        if self._outer and not self.problem:
            self.problem = "corrupt", "it is cut short: its last groups are never closed"
        while self._outer:
            self._close()

    def _open(self) -> None:
        if len(self._outer) == MAX_DEPTH:
            self.problem = "too_large", f"its groups are nested more than {MAX_DEPTH} deep"
        self._outer.append(self._group)
        self._group = self._group.inner()

    def _close(self) -> None:
        if self._outer:
            closed, self._group = self._group, self._outer.pop()
            if not self._outer:
                self._group.role, self._group.list_level = closed.role, closed.list_level
            for closer in reversed(closed.closers):
                closer()

    def _rest_of_group(self) -> bytes:
        start, self._at = self._at, syntax.group_end(self._data, self._at)
        if len(self._outer) <= 1 and PARAGRAPH.search(self._data, start, self._at):
            self.problem = "corrupt", "a brace is missing, which hides the text after it"
        return self._data[start : self._at]

    @cached_property
    def _has_backdrop(self) -> bool:
        return BACKDROP.search(self._data) is not None

    @cached_property
    def _unused_margins(self) -> set[bytes]:
        return {ending for ending, word in words.SHOWN_BY.items() if word not in self._data}

    def _font(self) -> Font:
        group, styles = self._group, self._group.styles
        if styles & WHITE and (
            group.is_shaded or group.table_depth or group.story is not self._body or self._has_backdrop
        ):
            styles |= BACKED
        font = self._looks.get(self._default_font if group.font is None else group.font, PLAIN)
        return Font(group.shift, font.is_code, font.symbols, styles) if group.shift or styles else font

    def _add(self, text: str) -> None:
        group = self._group
        if not text or group.deleted:
            return
        if group.math is None:
            group.flow.add(text, self._font())
        elif (holder := group.math.getparent()) is not None and holder.tag.endswith("Pr"):
            group.math.set("val", clean_text(text).strip())
        else:
            etree.SubElement(etree.SubElement(group.math, "r"), "t").text = clean_text(self._font().shown(text))

    def _text(self, escaped: bytes) -> None:
        if self._group.picture is not None:
            self._group.picture.append(escaped)
            return
        data = syntax.unescape(escaped)
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        page = self._fonts.get(self._default_font if self._group.font is None else self._group.font)
        if self._group.is_right_to_left and (own := self._fonts.get(self._group.right_to_left_font)) in (1255, 1256):
            page = own
        if page == syntax.SYMBOLS:
            self._add(data.decode("latin-1"))
        elif page == syntax.PICTURES:
            self._add("" if self._group.story.is_label else data.decode("ascii", "ignore"))
        else:
            self._add(data.decode(codec_of(page if page and page > 0 else self._code_page), "replace"))

    def _unicode(self, value: int) -> None:
        character = chr(value if 0xFFFF < value <= 0x10FFFF else value & 0xFFFF)
        self._to_skip = self._group.fallback_size
        if "\ud800" <= character < "\udc00":
            self._high_surrogate = character
        elif "\udc00" <= character < "\ue000":
            pair, self._high_surrogate = self._high_surrogate + character, ""
            self._add(pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        else:
            self._add(character)

    def _word(self, word: bytes, value: int | None, optional: bool) -> None:
        if word in words.CHARACTERS:
            self._add(words.CHARACTERS[word])
        elif word in words.SETTINGS:
            self._set(word, value)
        elif style := words.SWITCHES.get(word):
            self._group.styles = self._group.styles | style if value != 0 else self._group.styles & ~style
        elif word in words.BREAKS:
            self._break(word)
        elif word in words.DESTINATIONS:
            self._destination(word)
        elif word in ROW_WORDS:
            self._group.row.set(word, value or 0)
        elif word in SHAPE_WORDS and self._group.shape:
            self._group.shape.settings[word] = value or 0
        elif word in words.MATH and (self._group.math is not None or word.startswith(b"moMath")):
            self._open_math(word[1:].decode())
        elif word in words.SKIPPED or (optional and word not in words.ENTERED):
            self._rest_of_group()

    def _open_math(self, name: str) -> None:
        group = self._group
        if group.math is not None:
            group.math = etree.SubElement(group.math, name)
        else:
            math = group.math = etree.Element(name)
            group.closers.append(lambda: group.flow.add_formula(from_omml(math), Font(styles=group.styles)))

    def _set(self, word: bytes, value: int | None) -> None:
        group, amount = self._group, value or 0
        match word:
            case b"u":
                self._unicode(amount)
            case b"cf":
                group.styles = group.styles | WHITE if amount in self._whites else group.styles & ~WHITE
            case b"cb" | b"chcbpat" | b"cbpat" | b"highlight" if amount in self._whites:
                pass
            case b"s":
                group.role = self._roles.get(amount, BODY)
            case b"bin":
                start, self._at = self._at, self._at + max(amount, 0)
                if group.picture is not None:
                    group.picture.append(self._data[start : self._at].hex().encode())
            case b"deff":
                self._default_font = amount
            case b"ansicpg" | b"mac" | b"pc" | b"pca":
                self._code_page = words.CODE_PAGES.get(word, amount)
            case _:
                group.set(word, value)

    def _break(self, word: bytes) -> None:
        group, flow, depth = self._group, self._group.flow, self._group.table_depth
        self._sections_ended += word == b"sect"
        if word in (b"row", b"nestrow"):
            flow.end_row(1 if word == b"row" else max(depth, 2), group.row.places, group.row.is_header)
            return
        if word in (b"cell", b"nestcell"):
            flow.end_cell(group.role, group.next_label(), 1 if word == b"cell" else max(depth, 2))
        elif group.deleted or (word == b"page" and not flow.has_content):
            return
        elif group.is_drop_cap:
            flow.end_drop_cap()
        else:
            flow.end_paragraph(group.role, group.next_label(), depth)
        group.story.label = ""

    def _divert(self, receive: Callable[[list[Part]], object]) -> None:
        """Makes the rest of the group a story of its own."""
        group, story = self._group, Story(Flow(self._draft))
        group.story, group.row, group.table_depth, group.role, group.shift = story, RowLayout(), 0, BODY, 0
        group.shape = group.picture = group.math = group.numbering = None
        group.styles = 0
        if not group.deleted:
            group.closers.append(lambda: receive(self._ended(group) if group.story is story else story.flow.parts()))

    def _divert_text(self, receive: Callable[[str], object]) -> None:
        self._divert(lambda parts: receive(words_of(parts).strip()))

    def _ended(self, group: Group) -> list[Part]:
        """The last paragraph of a story need not be closed."""
        if group.flow.has_content:
            group.flow.end_paragraph(group.role, group.next_label(), group.table_depth)
        return group.flow.parts()

    def _open_shape(self) -> Shape:
        group, shape = self._group, Shape()
        group.shape, flow, self._pictures = shape, group.flow, self._pictures + 1
        if not group.deleted:
            number = self._pictures
            group.closers.append(lambda: flow.add_floating(shape.parts(number), bool(group.styles & HIDDEN)))
        return shape

    def _shape_property(self, name: bytes) -> None:
        flow, shape = self._group.flow, self._group.shape
        if name == b"gtextUNICODE":
            self._divert(flow.add_floating)
        elif name == b"wzDescription":
            self._divert_text((shape or Shape()).describe)

    def _kind_of_note(self, start: int) -> str:
        ahead = ENDNOTE_AHEAD.search(self._data, start, start + 500)
        return "Endnotes" if ahead and ahead[1] else "Footnotes"

    def _note_mark(self, kind: str) -> None:
        story = self._group.story
        if not self._group.deleted and not story.is_note:
            if (is_endnote := kind == "Endnotes") not in self._note_numberings:
                self._note_numberings[is_endnote] = syntax.note_numbering(self._data, is_endnote)
            story.note_mark = self._note_marks.next(is_endnote, self._note_numberings[is_endnote], self._sections_ended)
            story.flow.add(story.note_mark, Font(styles=self._group.styles & HIDDEN))

    def _note(self) -> None:
        """Starts a footnote or an endnote. One without a number takes the mark that the writer typed before it."""
        story, kind = self._group.story, self._kind_of_note(self._data.rfind(b"\\", 0, self._at))
        if not story.note_mark and NUMBERED_NOTE.match(self._data, self._at):
            self._note_mark(kind)
        mark, story.note_mark = story.note_mark or ("" if self._group.deleted else story.flow.bracket_last()), ""
        self._divert(lambda parts: self.margins[kind].append(introduced(mark and f"{mark} ", parts)))
        self._group.story.is_note = True

    def _object(self, data: bytes) -> None:
        from mediacrawl_extractors.formats.office.rtf.objects import embedded_object

        if not self._group.deleted and (embedded := embedded_object(syntax.object_bytes(data))):
            if formula := embedded.equation():
                self._group.flow.add_formula(formula, self._font())
            elif text := embedded.control():
                self._group.flow.add(f"{text} ", self._font().named("").backed())
            else:
                self.objects.append(embedded)

    def _form_field(self, form: bytes) -> None:
        entries, chosen = FORM_ENTRY.findall(form), syntax.setting(form, b"ffres")
        if chosen is None or chosen == DEFAULT_RESULT:
            chosen = syntax.setting(form, b"ffdefres") or 0
        if syntax.setting(form, b"fftype") == CHECK_BOX:
            self._group.flow.set_value(check_box(chosen != 0))
        elif chosen < len(entries):
            self._group.flow.set_value(syntax.unescape(entries[chosen]).decode(codec_of(self._code_page), "replace"))

    def _destination(self, word: bytes) -> None:
        group, flow = self._group, self._group.flow
        match word:
            case b"field" if group.deleted:
                self._rest_of_group()
            case b"formfield":
                self._form_field(self._rest_of_group())
            case b"field":
                flow.begin_field(self._font())
                group.closers.append(lambda: flow.end_field(group.role))
            case b"fldrslt":
                flow.begin_result()
            case b"chftn":
                self._note_mark(self._kind_of_note(self._at))
            case b"footnote":
                self._note()
            case b"atnauthor":
                self._divert_text(partial(setattr, self, "_comment_author"))
            case b"annotation":
                author, self._comment_author = self._comment_author and f"{self._comment_author}: ", ""
                self._divert(lambda parts: self.margins["Comments"].append(introduced(author, parts)))
            case b"shptxt" | b"dptxbxtext":
                self._divert(group.shape.content.extend if group.shape else flow.add_floating)
            case b"sp" if name := SHAPE_PROPERTY.match(self._data, self._at):
                self._at = name.end()
                self._shape_property(name[1])
            case b"shp":
                self._open_shape()
            case b"pict" if not group.is_preview:
                group.picture = (group.shape or self._open_shape()).data
            case b"sp" | b"pict":
                self._rest_of_group()
            case b"result":
                # Of a linked object, the picture is all that the file has.
                group.is_preview = not group.is_linked
            case b"objlink" | b"objautlink":
                group.is_linked = True
            case b"pn":
                (self._outer or [group])[-1].numbering = syntax.list_level(self._rest_of_group())
            case b"nesttableprops":
                group.row = RowLayout()
            case b"listtext" | b"pntext":
                story = group.story
                self._divert_text(lambda label: setattr(story, "label", _list_label(label)))
                group.story.is_label = True
            case b"upr":
                # The same text twice: in the code page, then in Unicode.
                self._at = syntax.group_end(self._data, self._data.find(b"{", self._at) + 1 or self._at) + 1
            case b"fonttbl":
                self._fonts |= syntax.font_pages(table := self._rest_of_group())
                for number, family in syntax.font_names(table).items():
                    self._looks[number] = PLAIN.named(family)
            case b"colortbl":
                self._whites = syntax.white_colours(self._rest_of_group())
            case b"stylesheet":
                self._roles = syntax.style_roles(self._rest_of_group())
            case b"objdata":
                self._object(self._rest_of_group())
            case b"info":
                self._divert(lambda _: None)
            case _ if word in words.MARGINS:
                is_shown = word[-1:] not in self._unused_margins
                self._divert(self.margins[words.MARGINS[word]].append if is_shown else partial(hide, draft=self._draft))
            case _ if word in words.TIMES:
                self.info[word.decode()] = syntax.moment(self._rest_of_group())
            case _:
                group.font = NO_FONT
                self._divert_text(partial(self.info.__setitem__, word.decode()))


def _list_label(label: str) -> str:
    """A label without letters or digits is a bullet. So is "o", which Word uses on a list's second level."""
    return label if label != "o" and any(map(str.isalnum, label)) else bullet(label)
