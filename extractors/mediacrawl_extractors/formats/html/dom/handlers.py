"""What each sort of element does to the blocks that the walk lays out."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formats.html.dom.boxes import BREAK, Box, Image, LayoutBlock
from mediacrawl_extractors.formats.html.dom.grids import UNPACKED_ROWS, Row, as_list, cell_of, packed, table_block
from mediacrawl_extractors.formats.html.dom.icons import YES, box_of, is_icon, label_in, sign_of
from mediacrawl_extractors.formats.html.dom.lines import QUOTES
from mediacrawl_extractors.formats.html.dom.listings import BUTTON_WORDS, is_line_number, language_of
from mediacrawl_extractors.formats.html.dom.lists import QUILL_BULLETS, Numbering, indent_of
from mediacrawl_extractors.formats.html.dom.looks import (
    KEEPS_LINES,
    PLAIN,
    Look,
)
from mediacrawl_extractors.formats.html.dom.names import BITS, Name, traits
from mediacrawl_extractors.formats.html.dom.pictures import neighbour
from mediacrawl_extractors.formats.html.dom.tags import BLOCKS, HEADINGS
from mediacrawl_extractors.formats.html.dom.typeset import Formulas
from mediacrawl_extractors.formats.html.dom.visibility import (
    NUMBER,
    is_aid,
    is_heading_anchor,
    is_page_number,
    is_tooltip,
    repeats_neighbour,
    uncloaked,
)
from mediacrawl_extractors.model.blocks import BlockKind
from mediacrawl_extractors.text.symbol_fonts import as_shown

# A menu with more characters than the first is folded into one block, which shows at most the second.
LARGE_MENU, FOLDED_TEXT = 200, 1000
# Pictures that stand for a formula or a sign, which their alt text spells.
FORMULA_PICTURE, SIGN_PICTURE = re.compile(r"\b(?:math|latex|tex|equation_image)\b"), re.compile("emoji|smiley")
TEX_SERVICE = re.compile(r"latex(?:\.php)?\?|tex\.cgi\?|/equation\?|/math\?")
TEX = re.compile(r"\s*\\[(\[](.*)\\[)\]]\s*", re.DOTALL)
# Lists of these are numbered only in their markup.
UNNUMBERED = traits("navigation", "menu", "trail", "comments", "gallery", "card", "post")
TARGET = re.compile(
    r"data-(?:[a-z]+-)?(?:to|end|stop|final|target|count(?:er)?|num(?:ber)?)(?:-?(?:value|to|number))?|data-val(?:ue)?"
)
INITIAL = re.compile(r"drop[-_]?cap|lettrine", re.IGNORECASE)
CENTS = re.compile(r"[.,]\d\d\D*")
ICON_NAME = re.compile(r"(?!\d+$)[a-z0-9_]+|[\ue000-\uf8ff]")
# How many elements from its end are searched for a figure's caption.
CAPTION_REACH = 40

Attributes = dict[str, str | None]


class Handlers(Formulas):
    """A method for each sort of element that does more than hold text."""

    def __init__(self, folds_menus: bool) -> None:
        super().__init__()
        self.folds_menus = folds_menus
        self.hidden: list[tuple[LexborNode, str, Attributes]] = []
        # That of the element whose handler starts.
        self.look = PLAIN
        self.is_in_control = False
        self.numbering: Numbering | None = None
        self.table_depth = 0
        self.rows: list[Row] = []
        self.caption: list[LayoutBlock] = []
        # The images that no box has claimed yet.
        self.unboxed: list[Image] = []
        # For each open element: the node after it, its name, handler and look, whether it is a block, where it began,
        # and the face around it.
        self.stack: list[tuple[LexborNode | None, Name, Iterator[bool] | None, Look, bool, int, int, int, int]] = []

    def _read_icon(self, node: LexborNode, attributes: Attributes) -> bool:
        """Only in a cell or at the head of an item is a tick or a cross sure to be a statement."""
        is_placed = (
            (self.rows or (self.opens_item and not self.pieces)) and self.href is None and not self.is_in_control
        )
        sign = box_of(attributes) if "aria-checked" in attributes else sign_of(node, attributes) if is_placed else None
        # A list's item says yes without a tick, and a bare class such as "tick" may be a box still to be ticked.
        if sign == YES and not self.rows and node.tag != "img" and node.child is None and not is_icon(node, attributes):
            return False
        if sign:
            self.add_sign(sign)
        return bool(sign)

    def _box(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        self._read_icon(node, attributes)
        yield from self._control(node, name, attributes)

    def _ligature(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """A font draws this word as an icon."""
        is_drawn = ICON_NAME.fullmatch(word := node.text().strip()) and not node.css_first("svg")
        if is_drawn and not self._read_icon(node, {"name": word}) and self.rows and word.isascii():
            self.add(f" {word} ", len(word))
        if is_drawn:
            self._part_at_icon(node)
        yield not is_drawn
        self._part_at_icon(node)

    def _part_at_icon(self, icon: LexborNode) -> None:
        """An icon parts two words, though not a word from its punctuation."""
        if self.pieces and self.pieces[-1][-1:].isalnum():
            after = icon.next or (icon.parent and icon.parent.next)
            while after and after.first_child:
                after = after.first_child
            if after and (after.text_content or "x")[0].isalnum():
                self.part()

    def _page_break(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if not is_page_number(node):
            yield True
        elif self.pieces and node.text() != node.text().strip():
            self.pieces.append(" ")

    def _dialog(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if "open" not in attributes:
            self.hidden.append((node, name.tag, attributes))
        yield "open" in attributes

    def _outcome(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """What a form says once it is sent."""
        self.hidden.append((node, name.tag, attributes))
        yield False

    def _tooltip(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if is_hidden := is_tooltip(node, attributes):
            self.hidden.append((node, name.tag, attributes))
        yield not is_hidden

    def _spoken(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if repeats_neighbour(node):
            self.hidden.append((node, name.tag, attributes))
        else:
            yield from self._spaced(node, name, attributes)

    def _cloaked(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if words := uncloaked(attributes, self.is_code or self.kind == "code"):
            self.add(words, len(words))
        yield not words

    def _counter(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """A script counts up from 0 to the figure that an attribute states."""
        figures = [
            value for key, value in attributes.items() if value and TARGET.fullmatch(key) and NUMBER.fullmatch(value)
        ]
        if figures and node.text().strip() == "0":
            self.add(figures[0], len(figures[0]))
        else:
            yield from self._spaced(node, name, attributes)

    def _quotation(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        is_bare = (opening := node.text().strip()[:1]) and opening not in QUOTES
        if is_bare:
            self.add("“", 1)
        yield True
        if is_bare:
            self.add("”", 1)

    def _side_note(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """A note that a sheet moves out of its sentence. Brackets keep it from reading as part of that."""
        words = node.text().split()
        if is_within := self.pieces and len(words) > 1 and words[0][0] not in "[(" and not node.css_first("p, div"):
            self.add(" [", 1)
        pieces, start = self.pieces, len(self.pieces)
        yield True
        if is_within:
            if pieces[start:]:
                pieces[start] = pieces[start].lstrip()
                pieces[-1] = pieces[-1].rstrip()
            self.add("]", 1)

    def _signature(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        outer, self.is_signature = self.is_signature, name.tag == "dt" or "sig" not in name.classes.split()
        yield True
        self.is_signature = outer

    def _as(self, kind: BlockKind) -> Iterator[bool]:
        outer, self.kind = self.kind, kind
        yield True
        self.kind = outer

    def _heading(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        outer, stated = self.heading_level, attributes.get("aria-level") or ""
        self.heading_level = int(name.tag[1] if name.tag in HEADINGS else stated if stated in tuple("123456") else 2)
        yield from self._as("heading")
        self.heading_level = outer

    def _quote(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        return self._as("quote")

    def _note(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        return self._as("note")

    def _list(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        outer = self.numbering, self.kind, self.list_depth, self.marker
        is_numbered = name.tag == "ol" and not name.traits & UNNUMBERED
        within = self.marker or "" if self.list_depth else ""
        self.numbering = Numbering(node, self.look.list_style, within) if is_numbered else None
        self.kind = "note" if name.traits & BITS["note"] else self.kind
        self.list_depth += 1 + indent_of(attributes, self.list_depth + 1)
        yield True
        self.numbering, self.kind, self.list_depth, self.marker = outer

    def _item(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        indent = indent_of(attributes, self.list_depth) if attributes and self.list_depth else 0
        self.opens_item = True
        self.marker = self.numbering.marker(attributes, self.look.list_style, indent) if self.numbering else None
        self.list_depth += indent
        if "data-list" in attributes and (box := QUILL_BULLETS.get(attributes["data-list"])):
            self.add_sign(box)
        yield True
        self.list_depth -= indent
        self.opens_item, self.sign = False, ""

    def _preformatted(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        self.notation = language_of(node)
        yield from self._as("code")
        self.notation = None

    def _in_code(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """Highlighters wrap lines in elements of their own, and names such as "comment" are only colours."""
        is_control = name.tag == "button" and (attributes or node.text().strip().lower() in BUTTON_WORDS)
        if is_control or name.tag == "template" or (name.classes and is_aid(node, name.classes.split())):
            return
        if attributes and (not self.pieces or self.pieces[-1][-1:] == "\n") and is_line_number(node, name.classes):
            return
        if "data-cfemail" in attributes:
            yield from self._cloaked(node, name, attributes)
            return
        is_line = name.tag in BLOCKS and name.tag not in ("td", "th")
        if is_line and self.pieces and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")
        yield True

    def _code(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        keeps_lines = (self.face | self.look.gains) & KEEPS_LINES or "language-" in name.classes
        if keeps_lines and not self.pieces and "\n" in node.text().strip():
            for _ in self._preformatted(node, name, attributes):
                yield True
                self.end()
            return
        outer, self.is_code = self.is_code, True
        yield True
        self.is_code = outer

    def _link(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        href = attributes.get("href")
        if href and "#" in href and is_heading_anchor(node):
            return
        if href and self.pieces and (last := self.styles.get(len(self.pieces) - 1)) and last[0] not in (None, href):
            # Two links with nothing between them are set apart by styles.
            self.pieces.append(" " if self.pieces[-1][-1:].isalnum() and self.pieces[-1].isascii() else "")
        outer, self.href, opens_block = self.href, href, not self.pieces
        yield True
        self.href = outer
        if opens_block and self.pieces and self.pieces[-1].isdecimal() and href and href[0] == "#":
            self.pieces.append(" ")  # A note's number, which only a style sets apart from its first word.

    def _note_mark(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        is_raised = node.css_first("sup") or (node.parent and node.parent.tag == "sup")
        return (Handlers._link if is_raised else Handlers._shifted)(self, node, name, attributes)

    def _shifted(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        pieces, start, shift = self.pieces, len(self.pieces) + bool(self.sign), self.look.shift
        self.is_shifted = True
        yield True
        self.is_shifted = False
        if pieces is self.pieces and (text := "".join(pieces[start:])) and BREAK not in text:
            is_cents = start and pieces[start - 1][-1:].isdecimal() and CENTS.fullmatch(text)
            self.rewrite(start, text if is_cents else lowered(text) if "sub" in (name.tag, shift) else raised(text))

    def _symbols(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """In a font such as Symbol, "m" is "μ". Word sets the gap after a bullet in another font."""
        font, own = self.look.symbol_font, node.first_child
        start = len(self.pieces) + bool(self.sign)
        yield True
        if own and own.text_content and self.pieces[start : start + 1] == [own.text_content]:
            self.pieces[start] = as_shown(self.pieces[start], font)

    def _spaced(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """A margin parts two words, though not a word from its punctuation."""
        gaps = self.look.gaps
        if "left" in gaps and self.pieces and self.pieces[-1][-1:].isalnum() and node.text()[:1].isalnum():
            self.part()
        yield True
        if "right" in gaps and self.pieces and (following := node.next) and following.text()[:1].isalnum():
            self.part()

    def _control(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if self.pieces:
            self.pieces.append(" ")
        outer, self.is_in_control = self.is_in_control, True
        yield True
        self.is_in_control = outer
        if self.pieces:
            self.pieces.append(" ")

    def _menu(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """Menus are much of a page's markup. One that was left open may hold the page itself."""
        text = " ".join(node.text(separator=" ").split()) if self.folds_menus and not self.rows else ""
        is_folded = len(text) > LARGE_MENU and not node.css_first("h1, main, article, p + p")
        if is_folded:
            self.layout.boxes.append(Box(len(self.layout.blocks), len(self.layout.blocks) + 1, name))
            self.layout.blocks.append(LayoutBlock("item", text[:FOLDED_TEXT], [], {}, linked=1, folded=node))
        yield not is_folded

    def _time(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        stated, at = attributes.get("datetime") or attributes.get("title"), len(self.layout.blocks)
        if stated and (at not in self.layout.times or "publi" in name.classes):
            self.layout.times[at] = stated
        if self.pieces and self.pieces[-1][-1:].isdecimal() and name.tag == "time":
            self.pieces.append(" ")  # Blogs put the date of an update right against the first date.
        yield True

    def _break(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        self.break_line()
        yield False

    def _template(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        noted = len(self.layout.notable)
        yield "shadowrootmode" in attributes
        # Its content is no part of the tree, and has an inventory of its own.
        del self.layout.notable[noted:]

    def _tex(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """LaTeX that a script would typeset."""
        if found := node.child and node.child.tag == "-text" and TEX.fullmatch(node.text()):
            self._formula(found[1], found[1], name.tag in BLOCKS)
        yield not found

    def _image(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        alt = (attributes.get("alt") or "").strip()
        around = self.stack[-2:]
        is_drawn = alt and (
            FORMULA_PICTURE.search(name.classes) or TEX_SERVICE.search(attributes.get("src") or "", 0, 80)
        )
        if is_drawn or (alt and any(frame[1].classes == "math" for frame in around)):
            alt = alt.removeprefix("LaTeX: ")
            # MediaWiki's picture repeats the MathML before it.
            if "mwe-math" not in name.classes:
                self._formula(alt, alt, False)
        elif alt and SIGN_PICTURE.search(name.classes):
            self.add(alt, len(alt))
        elif not (0 < len(alt) < 3 and self._read_initial(node, name, alt)):
            image = Image(node, len(self.layout.blocks) + bool(self.pieces))
            image.is_told = bool(self.rows or self.opens_item) and self._read_icon(node, attributes)
            self.layout.images.append(image)
            self.unboxed.append(image)
        yield False

    def _initial(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        is_alone = node.child and not node.child.next and node.child.text_content
        yield not (is_alone and self._read_initial(node, name, is_alone.strip()))

    def _read_initial(self, node: LexborNode, name: Name, letter: str) -> bool:
        """A drop cap that is a picture or a block of its own waits for the rest of its word."""
        if not letter[-1:].isupper() or len(letter.lstrip(QUOTES)) > 1 or self.pieces or self.sign:
            return False
        is_named = INITIAL.search(name.classes + self.stack[-1][1].classes)
        after = (neighbour(node, "next") or (node.parent and neighbour(node.parent, "next"))) if is_named else node.next
        words = after.text() if after else ""
        is_continued = words[:1].islower() or (words[:2].isalpha() and words[:2].isupper())
        if not (words.lstrip()[:1].isalpha() if is_named else is_continued):
            return False
        # Some books have the letter in the text too, where a sheet hides it.
        self.sign = "" if words.lstrip().startswith(letter[-1]) else letter
        return True

    def _figure(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """Joins a caption to its picture."""
        layout = self.layout
        boxes, images = len(layout.boxes), len(layout.images)
        yield True
        inner = layout.boxes[max(boxes, len(layout.boxes) - CAPTION_REACH) :]
        caption = next((box for box in reversed(inner) if box.name.traits & BITS["caption"]), None)
        if caption and (block := layout.blocks[caption.start]).kind in ("paragraph", "item"):
            if len(layout.images) > images:
                # A picture that loads lazily is followed by its copy for browsers without scripts.
                image = layout.images.pop()
                if len(layout.images) > images and image.node.parent and image.node.parent.tag == "noscript":
                    image = layout.images.pop()
                block.kind, block.picture = "figure", image.node
            elif caption.end < len(layout.blocks) and layout.blocks[caption.end].grid:
                block.kind = "caption"

    def _table(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        layout, outer = self.layout, (self.rows, self.caption)
        start, boxes, images = len(layout.blocks), len(layout.boxes), len(layout.images)
        self.rows, self.caption, marker = [], [], self.marker if self.opens_item else None
        self.table_depth += 1
        yield True
        self.table_depth -= 1
        held = len(self.caption) + sum(len(cell.blocks) for row in self.rows for cell in row.cells)
        is_whole = held == len(layout.blocks) - start
        blocks = as_list(self.rows, self.list_depth) if is_whole and not (self.caption or marker) else []
        if (
            not blocks
            and is_whole
            and attributes.get("role") not in ("presentation", "none")
            and (table := table_block(self.rows, self.caption))
        ):
            table.level, table.marker = self.list_depth or None, marker
            if marker:
                layout.blocks[start].marker = None
            blocks = [table]
        if blocks:
            layout.blocks[start:] = blocks
            del layout.boxes[boxes:]
            labels = {cell.label for row in self.rows for cell in row.cells}
            for image in layout.images[images:]:
                image.is_told |= image.node.attributes.get("alt") in labels
                image.at, image.box = len(layout.blocks), Box(start, len(layout.blocks), name)
        self.rows, self.caption = outer

    def _table_caption(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        start = len(self.layout.blocks)
        yield True
        self.caption += self.layout.blocks[start:]

    def _row(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if not self.table_depth:
            yield True
            return
        group = node.parent or node
        self.rows.append(row := Row((group.tag, group.mem_id), []))
        layout = self.layout
        start, boxes, placed = len(layout.blocks), len(layout.boxes), len(layout.images) + len(layout.times)
        yield True
        if len(self.rows) <= UNPACKED_ROWS or placed != len(layout.images) + len(layout.times):
            return
        if sum(len(cell.blocks) for cell in row.cells) == len(layout.blocks) - start:
            row.cells[:] = list(packed(row.cells))
            layout.blocks[start:] = [block for cell in row.cells for block in cell.blocks]
            del layout.boxes[boxes:]

    def _cell(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        start, self.sign = len(self.layout.blocks), ""
        yield True
        self.end_signs()
        if self.rows:
            cell = cell_of(self.layout.blocks[start:], attributes, name.tag == "th" or "@columnheader" in name.words)
            self.rows[-1].cells.append(cell if cell.blocks or not node.child else cell._replace(label=label_in(node)))
