"""What presentations share: how a slide becomes blocks, and which titles nobody chose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from mediacrawl_extractors.blocks import Element, Part, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.arrangement import arranged, recast
from mediacrawl_extractors.formats.office.paragraphs import NO_LABEL, Label
from mediacrawl_extractors.formats.office.pictures import described
from mediacrawl_extractors.formats.office.reading_order import Box, Placed, in_reading_order
from mediacrawl_extractors.formats.office.tables import as_line
from mediacrawl_extractors.formats.office.word import margin_parts
from mediacrawl_extractors.formats.office.word.numerals import spell
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.model.blocks import SegmentKind

# What PowerPoint writes, in its commonest languages, when the first slide has no title.
STOCK_TITLE = re.compile(
    r"(slide|folie|diapositive|diapositiva|diapositivo|dia|bild|slajd|snímek|slayt"
    r"|слайд|スライド|幻灯片|投影片|슬라이드) ?1"
    r"|(présentation|presentación de|presentazione standard di|apresentação do|prezentacja programu|презентация)"
    r" powerpoint"
    r"|powerpoint[ -](presentation|präsentation|presentatie|プレゼンテーション|演示文稿|簡報|프레젠테이션)"
    r"|no slide title",
    re.IGNORECASE,
)
NUMBER_FORMATS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
NUMBER_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


@dataclass
class Slide:
    titles: list[Part] = field(default_factory=list)
    shapes: list[Placed] = field(default_factory=list)
    # Footers, and the fixed text of the master.
    margins: list[Part] = field(default_factory=list)
    # The speaker's notes, and then the comments.
    notes: list[Part] = field(default_factory=list)
    # Whether the slide show skips it.
    is_hidden: bool = False

    def write(self, draft: Draft, number: int, kind: SegmentKind = "slide", name: str | None = None) -> None:
        if self.is_hidden:
            draft.record.raw.setdefault("hidden_slides", []).append(number)
        figures = [part for part in self.titles if isinstance(part, Element) and part.kind == "figure"]
        title = as_line(part for part in self.titles if part not in figures)
        shown = [Placed(box, described(parts, "")) for box, parts in self.shapes]
        with draft.segment(kind, number=number, name=name or plain(title)):
            draft.add(Element("heading", title, level=1), *arranged([*figures, *in_reading_order(shown)], draft))
            draft.add(*margin_parts("Footer", [self.margins]), *recast(self.notes, "note"))


class Counter:
    """Numbers the paragraphs of one text. A list ends at any other paragraph that is not deeper."""

    def __init__(self) -> None:
        # By level: the list's scheme and first number, and its last number.
        self._lists: dict[int, tuple[tuple[str, int], int]] = {}

    def numbered(self, level: int, scheme: str, start: int) -> Label:
        """`scheme` is such as "romanLcParenR"."""
        kind, last = self._lists.get(level, (None, 0))
        number = last + 1 if kind == (scheme, start) else start
        self.unnumbered(level, "")
        self._lists[level] = (scheme, start), number
        pattern = next((pattern for ending, pattern in NUMBER_PATTERNS.items() if scheme.endswith(ending)), "{}.")
        return Label(pattern.format(spell(number, NUMBER_FORMATS.get(scheme[:7], "decimal"))), level)

    def unnumbered(self, level: int, bullet: str) -> Label:
        self._lists = {at: each for at, each in self._lists.items() if at < level}
        return Label(bullet, level) if bullet else NO_LABEL


def is_off_slide(box: Box, size: Sequence[float], wraps: bool, starts_at_top: bool, fits_text: bool = False) -> bool:
    """For an upright text box that never moves. Its text must not be able to spill back onto the slide."""
    width, height = size
    is_beside, is_below = box.right <= 0 or box.left >= width, box.top >= height
    if not (width and height and (is_beside or is_below or box.bottom <= 0)):
        return False
    return fits_text or (wraps and (is_beside or (is_below and starts_at_top)))


def describe_deck(draft: Draft, slides: int) -> None:
    """Counts the slides, and drops a stock title, which stays in `raw`."""
    draft.record.document = Document(pages=slides)
    if STOCK_TITLE.fullmatch((draft.record.title or "").strip()):
        draft.record.title = None
