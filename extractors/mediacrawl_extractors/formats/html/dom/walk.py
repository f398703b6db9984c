"""Walks a page's tree once, and lays it out as blocks."""

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formats.html.dom.boxes import BREAK, Box, Image, LayoutBlock
from mediacrawl_extractors.formats.html.dom.grids import Row, cell_of, table_block
from mediacrawl_extractors.formats.html.dom.inventory import SHAPES, are_dull, is_notable, notable_in
from mediacrawl_extractors.formats.html.dom.lines import Lines
from mediacrawl_extractors.formats.html.dom.lists import Numbering
from mediacrawl_extractors.formats.html.dom.names import BITS, REMEMBERED_NAMES, Name, name_of, traits
from mediacrawl_extractors.formats.html.dom.tags import COMMON_TAGS
from mediacrawl_extractors.formats.html.dom.visibility import (
    AIDS,
    NUMBERING,
    UNSEEN,
    is_aid,
    is_heading_anchor,
    is_hidden,
)
from mediacrawl_extractors.model.blocks import BlockKind

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    "body", "main", "article", "section", "div", "form", "center", "table", "td", "th", "noscript", "p", "pre", "xmp",
    "blockquote", "address", "hr", "ul", "ol", "menu", "li", "dl", "dt", "dd", "tr", "caption", "figure", "figcaption",
    "details", "summary", "fieldset", "legend", "header", "footer", "nav", "aside", "dialog", "hgroup",
}  # fmt: skip
# The ids of these are each used once, and say nothing.
UNNAMED = HEADINGS | {"a", "p", "li", "span", "dt"}
# Other elements without content only part the text around them.
SHOWN_EMPTY = frozenset({"img", "amp-img", "td", "th", "tr", "li", "template", "time"})
RARER_ATTRIBUTES = frozenset({"id", "role", "itemprop", "epub:type", "aria-hidden", "data-testid", "style", "hidden"})
# A menu with more characters than the first is folded into one block, which shows at most the second.
LARGE_MENU, FOLDED_TEXT = 200, 1000
LANGUAGE = re.compile(r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|\bbrush: ?|\bsourceCode )([\w+#]+)")
NO_LANGUAGES = ("default", "none", "text", "plaintext")
SHIFT = re.compile(r"vertical-align\s*:\s*(super|sub)")
# Pictures that stand for a formula or a sign, which their alt text spells.
FORMULA_PICTURE, SIGN_PICTURE = re.compile(r"\b(?:math|latex|tex)\b"), re.compile("emoji|smiley")
TEX = re.compile(r"\s*\\[(\[](.*)\\[)\]]\s*", re.DOTALL)
MAYBE_AIDS = AIDS | NUMBERING
# Lists of these are numbered only in their markup.
UNNUMBERED = traits("navigation", "menu", "trail", "comments", "gallery", "card", "post")
# How many elements from its end are searched for a figure's caption, or around code for its language.
CAPTION_REACH, LANGUAGE_REACH = 40, 3

Attributes = dict[str, str | None]
# It runs up to its `yield` before an element's content, and on after it. Unless it yields True, that is skipped.
Handler = Callable[["Walker", LexborNode, Name, Attributes], Iterator[bool]]


class Walker(Lines):
    def __init__(self, hiding: re.Pattern[str], folds_menus: bool, shown: Container[int] = ()) -> None:
        """The elements whose ids are in `shown` are read although they are hidden."""
        super().__init__()
        self.hiding, self.folds_menus, self.shown = hiding, folds_menus, shown
        self.hidden: list[tuple[LexborNode, str, Attributes]] = []
        self.numbering: Numbering | None = None
        self.rows: list[Row] = []
        self.caption: list[LayoutBlock] = []
        # The images that no box has claimed yet.
        self.unboxed: list[Image] = []
        # For each open element: the node after it, its name and handler, whether it is a block, and where it began.
        self.stack: list[tuple[LexborNode | None, Name, Iterator[bool] | None, bool, int, int, int]] = []

    def walk(self, body: LexborNode) -> None:
        """One loop with its own stack: pages nest deeper than Python recurses, and this is where their time goes."""
        stack, unboxed, common_tag = self.stack, self.unboxed, COMMON_TAGS.get
        blocks, boxes, notable = self.layout.blocks, self.layout.boxes, self.layout.notable
        following = body.first_child
        stack.append((None, name_of("body"), None, True, 0, 0, 0))
        # Whether an element has ended since the last text, and whether another has then begun.
        has_ended = is_seam = False
        while stack:
            while (node := following) is not None:
                following = node.next
                if (text := node.text_content) is not None:
                    if not text.isspace() and (length := len(text.strip())):
                        if is_seam and self.pieces:
                            self.part_words(text)
                        self.add(text, length)
                    elif self.pieces or self.kind == "code":
                        self.pieces.append(text)
                    has_ended = is_seam = False
                    continue
                tag, child = common_tag(node.tag_id) or node.tag or "", node.first_child
                if tag in UNSEEN:
                    if tag == "script":
                        notable.append((node, tag, node.attributes))
                    elif tag != "-comment":
                        notable += notable_in(node)
                    continue
                if RARER_ATTRIBUTES.isdisjoint(attributes := node.attributes):
                    name, is_block, handler, is_noted = _plan(tag, attributes.get("class"))
                elif is_hidden(attributes, self.hiding) and node.mem_id not in self.shown:
                    self.hidden.append((node, tag, attributes))
                    notable += notable_in(node)
                    continue
                else:
                    name, is_block, handler, is_noted = plan_of(tag, attributes)
                if is_noted or (not are_dull(attributes) and tag not in SHAPES):
                    notable.append((node, tag, attributes))
                if self.kind == "code":
                    if tag != "br":
                        handler, is_block = Walker._in_code, False
                elif child is None and not self.pieces and tag not in SHOWN_EMPTY:
                    continue
                if is_block and self.pieces:
                    self.end()
                start, images = len(blocks), len(unboxed)
                if (running := handler and handler(self, node, name, attributes)) and not next(running, False):
                    if child is not None:
                        notable += (each for inner in node.iter() for each in notable_in(inner))
                    continue
                stack.append((following, name, running, is_block, start, self.length, images))
                following = node.template_fragments()[0].first_child if tag == "template" else child
                is_seam = has_ended
            following, name, running, is_block, start, length, images = stack.pop()
            if is_block and self.pieces:
                self.end()
            if running:
                next(running, False)
            if len(blocks) > start and (is_block or not self.pieces):
                boxes.append(box := Box(start, len(blocks), name))
                while len(unboxed) > images:
                    unboxed.pop().box = box
            elif self.pieces:
                self.inline.append((self.length - length, name))
            has_ended = True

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
        outer = self.numbering, self.kind
        self.numbering = Numbering(node) if name.tag == "ol" and not name.traits & UNNUMBERED else None
        self.kind = "note" if name.traits & BITS["note"] else self.kind
        self.list_depth += 1
        yield True
        self.list_depth -= 1
        self.numbering, self.kind = outer

    def _item(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        self.opens_item = True
        self.marker = self.numbering.marker(attributes.get("value")) if self.numbering else None
        yield True
        self.opens_item = False

    def _preformatted(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        inner = node.child.attributes.get("class") if node.child and node.child.tag == "code" else None
        around = (frame[1].classes for frame in self.stack[-LANGUAGE_REACH:])
        found = LANGUAGE.search(" ".join([inner or "", name.classes, *around]))
        language = found[1] if found else attributes.get("data-language") or attributes.get("data-lang")
        self.notation = None if language in NO_LANGUAGES else language
        yield from self._as("code")
        self.notation = None

    def _in_code(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """Highlighters wrap lines in elements of their own, and names such as "comment" are only colours."""
        if name.tag in ("button", "template") or (name.classes and is_aid(node, name.classes.split())):
            return
        is_line = name.tag in BLOCKS and name.tag not in ("td", "th")
        if is_line and self.pieces and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")
        yield True

    def _code(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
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
        return (Walker._link if is_raised else Walker._shifted)(self, node, name, attributes)

    def _shifted(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        pieces, start = self.pieces, len(self.pieces)
        yield True
        if pieces is self.pieces and (text := "".join(pieces[start:])) and BREAK not in text:
            styled = SHIFT.search(attributes.get("style") or "")
            self.rewrite(start, lowered(text) if "sub" in (name.tag, styled and styled[1]) else raised(text))

    def _control(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if self.pieces:
            self.pieces.append(" ")
        yield True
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
        if stated := attributes.get("datetime") or attributes.get("title"):
            self.layout.times.setdefault(len(self.layout.blocks), stated)
        yield True

    def _break(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        self.break_line()
        yield False

    def _template(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        noted = len(self.layout.notable)
        yield "shadowrootmode" in attributes
        # Its content is no part of the tree, and has an inventory of its own.
        del self.layout.notable[noted:]

    def _aid(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        if not is_aid(node, name.classes.split()):
            handler = HANDLERS.get(name.tag)
            yield from handler(self, node, name, attributes) if handler else [True]

    def _mathml(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        from mediacrawl_extractors.formulas.mathml import from_mathml

        formula = from_mathml(node.html or "")
        self._formula(formula.text, formula.latex, attributes.get("display") == "block")
        yield False

    def _tex(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """LaTeX that a script would typeset."""
        if found := node.child and node.child.tag == "-text" and TEX.fullmatch(node.text()):
            self._formula(found[1], found[1], name.tag in BLOCKS)
        yield not found

    def _formula(self, text: str, latex: str | None, stands_alone: bool) -> None:
        if not (text := text.strip()):
            return
        if not stands_alone:
            self.add(text, len(text), latex)
            return
        self.end()
        outer, self.kind, self.notation = self.kind, "formula", latex
        self.add(text, len(text))
        self.end()
        self.kind, self.notation = outer, None

    def _image(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        alt = (attributes.get("alt") or "").strip()
        around = self.stack[-2:]
        if alt and (FORMULA_PICTURE.search(name.classes) or any(frame[1].classes == "math" for frame in around)):
            # MediaWiki's picture repeats the MathML before it.
            if "mwe-math" not in name.classes:
                self._formula(alt, alt, False)
        elif alt and SIGN_PICTURE.search(name.classes):
            self.add(alt, len(alt))
        else:
            image = Image(node, len(self.layout.blocks) + bool(self.pieces))
            self.layout.images.append(image)
            self.unboxed.append(image)
        yield False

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
        self.rows, self.caption = [], []
        yield True
        held = len(self.caption) + sum(len(cell.blocks) for row in self.rows for cell in row.cells)
        is_data = attributes.get("role") not in ("presentation", "none") and held == len(layout.blocks) - start
        if is_data and (table := table_block(self.rows, self.caption)):
            table.level = self.list_depth or None
            layout.blocks[start:] = [table]
            del layout.boxes[boxes:]
            for image in layout.images[images:]:
                image.at, image.box = start + 1, Box(start, start + 1, name)
        self.rows, self.caption = outer

    def _table_caption(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        start = len(self.layout.blocks)
        yield True
        self.caption += self.layout.blocks[start:]

    def _row(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        group = node.parent or node
        self.rows.append(Row((group.tag, group.mem_id), []))
        yield True

    def _cell(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        start = len(self.layout.blocks)
        yield True
        if self.rows:
            self.rows[-1].cells.append(cell_of(self.layout.blocks[start:], attributes, name.tag == "th"))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(HEADINGS, Walker._heading),
    **dict.fromkeys(("ul", "ol", "menu"), Walker._list),
    **dict.fromkeys(("pre", "xmp"), Walker._preformatted),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Walker._code),
    **dict.fromkeys(("sup", "sub"), Walker._shifted),
    **dict.fromkeys(("button", "label"), Walker._control),
    **dict.fromkeys(("td", "th"), Walker._cell),
    **dict.fromkeys(("img", "amp-img"), Walker._image),
    **dict.fromkeys(("math", "m:math", "mml:math"), Walker._mathml),
    **dict.fromkeys(("time", "relative-time", "abbr"), Walker._time),
    "nav": Walker._menu, "a": Walker._link, "li": Walker._item, "blockquote": Walker._quote, "br": Walker._break,
    "template": Walker._template, "table": Walker._table, "tr": Walker._row, "caption": Walker._table_caption,
}  # fmt: skip


# An element's name, whether it is a block, its handler, and whether it belongs in the inventory.
Plan = tuple[Name, bool, Handler | None, bool]


def plan_of(tag: str, attributes: Attributes) -> Plan:
    get = attributes.get
    role = get("role") or get("itemprop") or get("epub:type")
    role = "concealed" if get("aria-hidden") == "true" and not role else role
    identifier = get("data-testid") or get("id") if tag not in UNNAMED else None
    plan = _plan(tag, get("class"), identifier, role)
    if tag == "span" and "style" in attributes and SHIFT.search(get("style") or ""):
        return plan[0], plan[1], Walker._shifted, plan[3]
    return plan


@lru_cache(REMEMBERED_NAMES)
def _plan(tag: str, classes: str | None = None, identifier: str | None = None, role: str | None = None) -> Plan:
    name, labels = name_of(tag, classes, identifier, role), classes.split() if classes else []
    is_block, handler = tag in BLOCKS or role in ("tab", "heading"), HANDLERS.get(tag)
    if not MAYBE_AIDS.isdisjoint(labels):
        handler = Walker._aid
    elif tag == "a" and ("footnote-reference" in labels or role in ("doc-noteref", "noteref")):
        handler = Walker._note_mark
    elif handler is None:
        if role == "heading":
            handler = Walker._heading
        elif "math" in labels or "arithmatex" in labels:
            handler = Walker._tex
        elif is_block and name.traits & BITS["figure"]:
            handler = Walker._figure
        elif is_block and name.traits & BITS["note"]:
            handler = Walker._note
    return name, is_block, handler, is_notable(tag, classes)
