"""The state of an RTF group, which is what stands between a pair of braces."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mediacrawl_extractors.formats.office.inline import BACKED, LEAST_SHIFT
from mediacrawl_extractors.formats.office.paragraphs import BODY, NO_LABEL, Label, Role
from mediacrawl_extractors.formats.office.rtf import words
from mediacrawl_extractors.formats.office.rtf.layout import RowLayout, Shape
from mediacrawl_extractors.formats.office.word.flow import Flow
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label
from mediacrawl_extractors.io.safe_xml import Element


@dataclass
class Story:
    """The body, or a note, a header or another text apart from it."""

    flow: Flow
    # The number or bullet of the unfinished paragraph.
    label: str = ""
    is_label: bool = False
    # The mark that was given to the note that comes next.
    note_mark: str = ""
    is_note: bool = False
    # The list level of the last paragraph, and the numbers that its list has reached.
    numbering: Level | None = None
    counts: dict[int, int] = field(default_factory=dict)


@dataclass
class Group:
    """The settings that a group inherits, and what is to be done as it closes."""

    story: Story
    row: RowLayout = field(default_factory=RowLayout)
    font: int | None = None
    # Right-to-left text may have a font of its own.
    is_right_to_left: bool = False
    right_to_left_font: int = -1
    shift: int = 0
    styles: int = 0
    fallback_size: int = 1
    deleted: bool = False
    table_depth: int = 0
    role: Role = BODY
    list_level: int = 0
    indent: int = 0
    # How a list of Word 6 numbers its paragraphs.
    numbering: Level | None = None
    is_drop_cap: bool = False
    is_shaded: bool = False
    shape: Shape | None = None
    # Where the text of a picture's group goes.
    picture: list[bytes] | None = None
    is_preview: bool = False
    is_linked: bool = False
    math: Element = None
    closers: list[Callable[[], object]] = field(default_factory=list)

    @property
    def flow(self) -> Flow:
        return self.story.flow

    def set(self, word: bytes, value: int | None) -> None:
        """Applies a control word that formats characters or a paragraph."""
        amount = value or 0
        match word:
            case b"f":
                self.font = amount
            case b"rtlch" | b"ltrch":
                self.is_right_to_left = word == b"rtlch"
            case b"af":
                self.right_to_left_font = amount if self.is_right_to_left else self.right_to_left_font
            case b"li":
                self.indent = amount
            case b"plain":
                self.is_right_to_left = False
                self.font, self.shift, self.styles, self.deleted = None, 0, 0, False
            case b"pard":
                self.table_depth, self.role, self.list_level, self.is_drop_cap = 0, BODY, 0, False
                self.numbering, self.is_shaded, self.indent = None, False, 0
            case _ if word in words.BACKINGS:
                self.styles |= BACKED * (value != 0)
            case _ if word in words.SHADINGS:
                self.is_shaded |= value != 0
            case b"dropcapt":
                self.is_drop_cap = amount > 0
            case b"intbl":
                self.table_depth = self.table_depth or 1
            case b"itap":
                self.table_depth = amount
            case b"outlinelevel":
                self.role = self.role.outlined(amount)
            case b"ilvl":
                self.list_level = amount
            case b"super" | b"sub" | b"nosupersub":
                self.shift = words.SHIFTS[word]
            case b"up" | b"dn" if value is None or amount / 2 >= LEAST_SHIFT:
                self.shift = 1 if word == b"up" else -1
            case b"up" | b"dn":
                self.shift = self.shift if amount else 0
            case b"deleted":
                self.deleted = value != 0
            case b"uc":
                self.fallback_size = max(amount, 0)

    def next_label(self) -> Label:
        """Most programs write each label out. Others leave it to be counted."""
        story = self.story
        if story.numbering != self.numbering:
            story.numbering, story.counts = self.numbering, {}
        counted = next_label({0: self.numbering}, story.counts, 0, self.indent) if self.numbering else NO_LABEL
        return Label(story.label, self.list_level + 1, self.indent) if story.label else counted

    def inner(self) -> "Group":
        # This is far quicker than dataclasses.replace, and groups are many.
        inner = object.__new__(Group)
        inner.__dict__.update(self.__dict__, closers=[])
        return inner
