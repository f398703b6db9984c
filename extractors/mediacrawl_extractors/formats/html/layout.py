"""Flattens a page into the blocks of text that a reader sees, and notes which elements hold which blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.marks import Mark, mark_of

UNSEEN = frozenset({
    "script", "style", "title", "svg", "canvas", "iframe", "object", "audio", "video", "img", "input", "meta",
    "link", "source", "select", "datalist", "textarea", "noframes", "noembed", "rt", "rp", "annotation", "-comment",
})  # fmt: skip
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})
CONTAINERS = frozenset({"body", "main", "article", "section", "div", "form", "center", "table", "td", "noscript"})
BLOCKS = HEADINGS | CONTAINERS | CELLS | {
    "p", "pre", "blockquote", "address", "hr", "ul", "ol", "li", "dl", "dt", "dd", "tr", "caption", "figure",
    "figcaption", "details", "summary", "fieldset", "legend", "header", "footer", "nav", "aside", "dialog",
}  # fmt: skip
HIDING_STYLES = ("display:none", "visibility:hidden")
BARE_PAGE_SIZE = 300
FULL_PAGE_SIZE = 1000
# React streams the late parts of a page in hidden elements with such ids, then moves them into place.
STREAMED_PART = re.compile(r"S:[0-9a-f]+")
FOLDED_NAME = re.compile(r"accordion|collaps|faq|\btabs?[-_]*(?:pane|content)", re.IGNORECASE)
# Stands for <br> until a block's white space is collapsed. The parser lets no NUL into text.
BREAK = "\0"
# A cell with more than this is a column of the page's layout, not a table's datum.
MAX_CELL_BLOCKS = 4
# Spans have up to two digits. A wider one only says "the rest of the row".
COLUMN_SPAN = re.compile(r"\s*([1-9][0-9]?)\s*")
# Neighbouring elements, which styles set apart, are two words if they meet like "Oak|Sale" or "Oak|$9".
WORD_ENDS = frozenset(".!?:%)")
CURRENCIES = frozenset("$£€¥₹")


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item or table row. Sizes are in UTF-8 bytes, which evens out dense scripts."""

    text: str
    size: int
    linked_size: int
    # How much lies in inline elements that are marked as something other than content.
    marked_size: int
    # The innermost block element around it; "tr" for a table's row.
    tag: str
    heading: bool = False
    # The outermost list, or the table, that it is a line of.
    group: "Region | None" = None


@dataclass(slots=True, eq=False)
class Region:
    """An element, as the run of blocks from `start` up to `end`."""

    tag: str
    mark: Mark
    classes: str
    parent: "Region | None" = field(repr=False)
    start: int
    end: int = 0
    # How many columns of its table a cell takes up.
    columns: int = 1

    @property
    def shape(self) -> "Shape":
        """The same for siblings that were made from one template."""
        return self.parent, self.tag, self.classes.strip().partition(" ")[0]

    def holds(self, other: "Region") -> bool:
        return self.start <= other.start and other.end <= self.end


Shape = tuple[Region | None, str, str]


@dataclass
class Layout:
    blocks: list[Block] = field(default_factory=list)
    # Inner elements come before those that hold them.
    regions: list[Region] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)


def lay_out(page: LexborHTMLParser) -> Layout:
    if page.body is None:
        return Layout()
    visible = _Walker(HIDING_STYLES).walk(page.body)
    if visible.size < BARE_PAGE_SIZE and page.css_first("[style*=visibility]"):
        # Some pages keep their whole text invisible until a script has styled it.
        revealed = _Walker(HIDING_STYLES[:1]).walk(page.body)
        if revealed.size > FULL_PAGE_SIZE:
            return revealed
    return visible


def join_blocks(blocks: Iterable[Block]) -> str:
    """Paragraphs stand a blank line apart; the rows of a table and the items of a list follow line by line."""
    pieces, group = [], None
    for block in blocks:
        pieces += ["\n" if group and block.group is group else "\n\n", block.text]
        group = block.group
    return "".join(pieces[1:])


def _is_hidden(tag: str, attributes: dict[str, str | None], styles: tuple[str, ...]) -> bool:
    if tag == "template":
        return "shadowrootmode" not in attributes
    if "hidden" not in attributes:
        style = attributes.get("style")
        if not style or not any(hiding in style.lower().replace(" ", "") for hiding in styles):
            return False
    return not _shows_later(attributes)


def _shows_later(attributes: dict[str, str | None]) -> bool:
    """Whether a hidden element is content that is only folded away, or still on its way into place."""
    return bool(
        attributes.get("hidden") == "until-found"
        or attributes.get("role") in ("tabpanel", "region")
        or FOLDED_NAME.search(attributes.get("class") or "")
        or STREAMED_PART.fullmatch(attributes.get("id") or "")
    )


def _starts_word(before: str, after: str) -> bool:
    ends = before.islower() or before.isdigit() or before in WORD_ENDS
    return ends and (after.isupper() or after in CURRENCIES)


class _Walker:
    def __init__(self, hiding_styles: tuple[str, ...]) -> None:
        self.hiding_styles = hiding_styles
        self.layout = Layout()
        self.region = Region("html", Mark.NONE, "", None, 0)
        self.pieces: list[str] = []
        self.linked_size = self.marked_size = 0
        self.links = self.marks = self.headings = self.preformatted = 0
        # Whether an element has ended since the last text, and whether another has then begun.
        self.after_element = self.between_elements = False
        self.outer_marks: list[int] = []
        self.lists: list[Region] = []
        self.cells: list[list[Region]] = []

    def walk(self, body: LexborNode) -> Layout:
        # An explicit stack, since pages nest deeper than Python recurses. A body that is hidden waits for a script.
        self._open("body", Mark.NONE, "")
        stack: list[tuple[Iterator[LexborNode], bool, bool, bool]] = [
            (body.iter(include_text=True), True, False, False)
        ]
        while stack:
            for node in stack[-1][0]:
                tag = node.tag or ""
                if tag == "-text":
                    self._add(node.text_content or "")
                elif tag == "br":
                    self._break_line()
                elif tag not in UNSEEN and not _is_hidden(tag, attributes := node.attributes, self.hiding_styles):
                    parent = node.template_fragments()[0] if tag == "template" else node
                    stack.append((parent.iter(include_text=True), *self._enter(tag, attributes)))
                    break
            else:
                _, is_block, is_link, is_marked = stack.pop()
                if is_block:
                    self._close()
                self.after_element = True
                self.links -= is_link
                self.marks -= is_marked
        return self.layout

    def _enter(self, tag: str, attributes: dict[str, str | None]) -> tuple[bool, bool, bool]:
        """Returns whether the element is a block, a link, and a marked piece of a line."""
        # In code, "comment" and the like name colours.
        mark = Mark.NONE if self.preformatted else mark_of(tag, attributes)
        if tag in BLOCKS:
            self._open(tag, mark, attributes.get("class") or "")
            if tag in CELLS and (span := COLUMN_SPAN.fullmatch(attributes.get("colspan") or "")):
                self.region.columns = int(span[1])
            return True, False, False
        self.between_elements = self.after_element
        is_link, is_marked = tag == "a" and "href" in attributes, mark >= Mark.TRIMMING
        self.links += is_link
        self.marks += is_marked
        return False, is_link, is_marked

    def _open(self, tag: str, mark: Mark, classes: str) -> None:
        self._end_block()
        self.region = Region(tag, mark, classes, self.region, len(self.layout.blocks))
        self.headings += tag in HEADINGS
        # The mark of an inline element speaks for its own words, not for whole blocks that it wraps.
        self.outer_marks.append(self.marks)
        self.marks = 0
        self.preformatted += tag == "pre"
        if tag in ("ul", "ol"):
            self.lists.append(self.region)
        elif tag == "tr":
            self.cells.append([])
        elif tag in CELLS and self.cells:
            self.cells[-1].append(self.region)

    def _close(self) -> None:
        self._end_block()
        region = self.region
        self.marks = self.outer_marks.pop()
        self.headings -= region.tag in HEADINGS
        self.preformatted -= region.tag == "pre"
        if region.tag in ("ul", "ol"):
            self.lists.pop()
        elif region.tag == "tr":
            self._join_cells(region, self.cells.pop())
        region.end = len(self.layout.blocks)
        if region.end > region.start:
            self.layout.regions.append(region)
        self.region = region.parent or region

    def _add(self, text: str) -> None:
        is_seam = self.between_elements and not self.preformatted
        if is_seam and self.pieces and _starts_word(self.pieces[-1][-1:], text[:1]):
            self.pieces.append(" ")
        self.after_element = self.between_elements = False
        if text.isspace():
            if self.pieces or self.preformatted:
                self.pieces.append(text)
            return
        self.pieces.append(text)
        if self.links or self.marks:
            size = len(" ".join(text.split()).encode())
            self.linked_size += size if self.links else 0
            self.marked_size += size if self.marks else 0

    def _break_line(self) -> None:
        if self.preformatted:
            self.pieces.append("\n")
        elif BREAK in self.pieces[-2:] and (self.pieces[-1] == BREAK or self.pieces[-1].isspace()):
            self._end_block()
        else:
            self.pieces.append(BREAK)

    def _end_block(self) -> None:
        if not self.pieces:
            return
        text = "".join(self.pieces)
        if self.preformatted:
            text = text.rstrip().lstrip("\n")
        elif BREAK in text:
            text = "\n".join([" ".join(line.split()) for line in text.split(BREAK)]).strip()
        else:
            text = " ".join(text.split())
        if text:
            tag = "pre" if self.preformatted else self.region.tag
            group = self.lists[0] if self.lists else None
            size = len(text.encode())
            block = Block(text, size, self.linked_size, self.marked_size, tag, self.headings > 0, group)
            self.layout.blocks.append(block)
        self.pieces.clear()
        self.linked_size = self.marked_size = 0

    def _join_cells(self, row: Region, cells: list[Region]) -> None:
        """Makes a row of data one block. A row that lays out the page stays as it is."""
        blocks, regions = self.layout.blocks, self.layout.regions
        limit = MAX_CELL_BLOCKS if len(cells) > 1 else 1
        if len(blocks) == row.start or any(cell.end - cell.start > limit for cell in cells):
            return
        parts = blocks[row.start :]
        if any(part.tag == "tr" or (part.tag == "pre" and "\n" in part.text) for part in parts):
            return
        if len(parts) > len(cells) and any(part.heading for part in parts):
            return
        texts = [" ".join(part.text for part in blocks[cell.start : cell.end]) for cell in cells]
        padded = "".join(text + "\t" * cell.columns for text, cell in zip(texts, cells, strict=True))
        text = padded.rstrip().replace("\n", " ") if len(cells) > 1 else parts[0].text
        linked, marked = sum(part.linked_size for part in parts), sum(part.marked_size for part in parts)
        heading = len(parts) == 1 and parts[0].heading
        blocks[row.start :] = [Block(text, len(text.encode()), linked, marked, "tr", heading, row.parent)]
        while regions and regions[-1].start >= row.start:
            regions.pop()
