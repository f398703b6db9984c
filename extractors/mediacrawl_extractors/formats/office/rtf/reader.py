"""Walks an RTF document's groups and sorts its text into stories."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from mediacrawl_extractors.formats.office.code_pages import codec_of
from mediacrawl_extractors.formats.office.rtf import syntax, words
from mediacrawl_extractors.formats.office.word import SYMBOL_FONT, alt_text
from mediacrawl_extractors.formats.office.word.flow import Flow
from mediacrawl_extractors.formats.office.word.numbering import note_mark

MAX_DEPTH = 1000
# Properties are in the document's code page, whatever its default font.
NO_FONT = -1
ENDNOTE_AHEAD = re.compile(rb"\\footnote\s*(\\ftnalt)?")
PARAGRAPH = re.compile(rb"\\par\b")
FORM_ENTRY = re.compile(rb"\\ffl ([^{}]*)")
SHAPE_TEXT = re.compile(rb"\s*\{\\sn (?:gtextUNICODE|wzDescription)\}")


@dataclass
class Group:
    """The settings that a group inherits, and what is to be done as it closes."""

    flow: Flow
    font: int | None = None
    fallback_size: int = 1
    deleted: bool = False
    table_depth: int = 0
    is_heading: bool = False
    note_mark: str = ""
    closers: list[Callable[[], object]] = field(default_factory=list)

    def inner(self) -> "Group":
        return Group(
            self.flow, self.font, self.fallback_size, self.deleted, self.table_depth, self.is_heading, self.note_mark
        )


class Reader:
    def __init__(self, data: bytes, link: Callable[[str, str], object]) -> None:
        self.body = Flow(link)
        self.margins: dict[str, list[str]] = defaultdict(list)
        self.info: dict[str, str | None] = {}
        self.objects: list[bytes] = []
        # The code and message of what stopped the reading early.
        self.problem: tuple[str, str] | None = None
        self._data, self._link, self._at = data, link, 0
        self._group = Group(self.body)
        self._outer: list[Group] = []
        self._code_page, self._default_font = 1252, 0
        self._fonts: dict[int, int | None] = {}
        self._headings: set[int] = set()
        self._to_skip = 0
        self._high_surrogate = self._comment_author = ""

    def read(self) -> None:
        optional, previous, last_paragraph = False, b"", self._data.rfind(b"\\par")
        while not self.problem and (token := syntax.TOKEN.match(self._data, self._at)):
            self._at = token.end()
            word, value, text, mark = token.groups()
            if text:
                self._text(text)
                optional = optional and text.isspace()
                continue
            self._to_skip = 0
            if mark == b"{":
                self._open()
            elif mark == b"}":
                self._close()
                # What follows the last brace is padding, unless a stray brace came too early.
                if not self._outer and self._at > last_paragraph:
                    return
            else:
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
            for closer in reversed(closed.closers):
                closer()

    def _rest_of_group(self) -> bytes:
        start, self._at = self._at, syntax.group_end(self._data, self._at)
        if len(self._outer) <= 1 and PARAGRAPH.search(self._data, start, self._at):
            self.problem = "corrupt", "a brace is missing, which hides the text after it"
        return self._data[start : self._at]

    def _add(self, text: str) -> None:
        if text and not self._group.deleted:
            self._group.flow.add(text)

    def _text(self, escaped: bytes) -> None:
        data = syntax.unescape(escaped)
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        page = self._fonts.get(self._default_font if self._group.font is None else self._group.font)
        if page == syntax.SYMBOLS and not self._group.flow.in_field_code:
            self._add("".join(SYMBOL_FONT.get(character, character) for character in data.decode("latin-1")))
        elif page == syntax.PICTURES:
            self._add(data.decode("ascii", "ignore"))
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
        elif "\uf020" <= character <= "\uf0ff" and self._fonts.get(self._group.font or 0) == syntax.SYMBOLS:
            self._add(SYMBOL_FONT.get(chr(value & 0xFF), chr(value & 0xFF)))
        else:
            self._add(character)

    def _word(self, word: bytes, value: int | None, optional: bool) -> None:
        if word in words.CHARACTERS:
            self._add(words.CHARACTERS[word])
        elif word in words.SETTINGS:
            self._set(word, value)
        elif word in words.BREAKS:
            self._break(word)
        elif word in words.DESTINATIONS:
            self._destination(word)
        elif word in words.SKIPPED or (optional and word not in words.ENTERED):
            self._rest_of_group()

    def _set(self, word: bytes, value: int | None) -> None:
        group, amount = self._group, value or 0
        match word:
            case b"u":
                self._unicode(amount)
            case b"f":
                group.font = amount
            case b"plain":
                group.font, group.deleted = None, False
            case b"pard":
                group.table_depth, group.is_heading = 0, False
            case b"intbl":
                group.table_depth = group.table_depth or 1
            case b"itap":
                group.table_depth = amount
            case b"s":
                group.is_heading = amount in self._headings
            case b"outlinelevel":
                group.is_heading = amount < 9
            case b"deleted":
                group.deleted = value != 0
            case b"uc":
                group.fallback_size = max(amount, 0)
            case b"bin":
                self._at += max(amount, 0)
            case b"deff":
                self._default_font = amount
            case _:
                self._code_page = words.CODE_PAGES.get(word, amount)

    def _break(self, word: bytes) -> None:
        flow, depth = self._group.flow, self._group.table_depth
        match word:
            case b"cell":
                flow.end_cell(1)
            case b"row":
                flow.end_row(1)
            case b"nestcell":
                flow.end_cell(max(depth, 2))
            case b"nestrow":
                flow.end_row(max(depth, 2))
            case _ if not self._group.deleted:
                flow.end_paragraph(depth, self._group.is_heading)

    def _divert(self, receive: Callable[[str], object]) -> None:
        """Makes the rest of the group a story of its own."""
        group, flow = self._group, Flow(self._link)
        group.flow, group.table_depth, group.is_heading = flow, 0, False
        if not group.deleted:
            group.closers.append(lambda: receive(flow.text()))

    def _next_note(self, start: int) -> tuple[list[str], str]:
        """The notes that the next one will join, and its mark."""
        ahead = ENDNOTE_AHEAD.search(self._data, start, start + 500)
        is_endnote = bool(ahead and ahead[1])
        notes = self.margins["Endnotes" if is_endnote else "Footnotes"]
        return notes, note_mark(len(notes) + 1, is_endnote)

    def _drop_down(self, form: bytes) -> None:
        entries = FORM_ENTRY.findall(form)
        chosen = syntax.setting(form, b"ffres") or 0
        if chosen >= len(entries):
            chosen = syntax.setting(form, b"ffdefres") or 0
        if chosen < len(entries):
            self._group.flow.set_value(syntax.unescape(entries[chosen]).decode(codec_of(self._code_page), "replace"))

    def _destination(self, word: bytes) -> None:
        group, flow = self._group, self._group.flow
        match word:
            case b"field" if group.deleted:
                self._rest_of_group()
            case b"formfield":
                self._drop_down(self._rest_of_group())
            case b"field":
                flow.begin_field()
                group.closers.append(flow.end_field)
            case b"fldrslt":
                flow.begin_result()
            case b"chftn":
                self._add(group.note_mark or self._next_note(self._at)[1])
            case b"footnote":
                notes, group.note_mark = self._next_note(self._data.rfind(b"\\", 0, self._at))
                self._divert(notes.append)
            case b"atnauthor":
                self._divert(partial(setattr, self, "_comment_author"))
            case b"annotation":
                author, self._comment_author = self._comment_author and f"{self._comment_author}: ", ""
                self._divert(lambda text: self.margins["Comments"].append(text and author + text))
            case b"shptxt" | b"dptxbxtext":
                self._divert(flow.add_floating)
            case b"sp" if name := SHAPE_TEXT.match(self._data, self._at):
                self._at = name.end()
                self._divert(lambda text: flow.add_floating(alt_text(text)))
            case b"sp":
                self._rest_of_group()
            case b"listtext" | b"pntext":
                self._divert(lambda label: flow.add(f"{_list_label(label)} "))
            case b"upr":
                # The same text twice: in the code page, then in Unicode.
                self._at = syntax.group_end(self._data, self._data.find(b"{", self._at) + 1 or self._at) + 1
            case b"fonttbl":
                self._fonts |= syntax.font_pages(self._rest_of_group())
            case b"stylesheet":
                self._headings = syntax.heading_styles(self._rest_of_group())
            case b"objdata":
                content = self._rest_of_group()
                self.objects += [] if group.deleted else [syntax.object_bytes(content)]
            case b"info":
                self._divert(lambda _: None)
            case _ if word in words.MARGINS:
                self._divert(self.margins[words.MARGINS[word]].append)
            case _ if word in words.TIMES:
                self.info[word.decode()] = syntax.moment(self._rest_of_group())
            case _:
                group.font = NO_FONT
                self._divert(partial(self.info.__setitem__, word.decode()))


def _list_label(label: str) -> str:
    """Bullets from picture fonts come out as nothing, or as private code points."""
    return label if label and not "\ue000" <= label[0] <= "\uf8ff" else "•"
