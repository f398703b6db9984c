"""Walks a page's tree once, and lays it out as blocks."""

from collections.abc import Container
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.formats.html.dom.backdrops import Backdrops
from mediacrawl_extractors.formats.html.dom.boxes import Box
from mediacrawl_extractors.formats.html.dom.grids import cell_of
from mediacrawl_extractors.formats.html.dom.handlers import Attributes, Handlers
from mediacrawl_extractors.formats.html.dom.icons import box_of, overruled_radios, value_of
from mediacrawl_extractors.formats.html.dom.inventory import SHAPES, are_dull, notable_in
from mediacrawl_extractors.formats.html.dom.looks import (
    INVISIBLE,
    KEEPS_LINES,
    PARTED,
    PLAIN,
    REMOVED,
    Look,
)
from mediacrawl_extractors.formats.html.dom.names import Name, name_of
from mediacrawl_extractors.formats.html.dom.plans import plan_by_name, plan_of
from mediacrawl_extractors.formats.html.dom.sheets import Sheets
from mediacrawl_extractors.formats.html.dom.tags import COMMON_TAGS
from mediacrawl_extractors.formats.html.dom.typeset import in_drawing, in_script, is_drawn_formula
from mediacrawl_extractors.formats.html.dom.visibility import (
    UNSEEN,
    is_folded,
    is_partly_visible,
    veil_children,
)

# Other elements without content only part the text around them.
SHOWN_EMPTY = frozenset({"img", "amp-img", "td", "th", "tr", "li", "template", "time"})
# Older libraries put their own text into this attribute, on elements that are shown.
POPOVERS = (None, "", "auto", "manual", "hint")
# An invisible text of this length with visible parts is one that a script is showing bit by bit.
UNVEILING = 200
FIELDS = frozenset({"input", "select", "textarea"})
RARER_ATTRIBUTES = frozenset({
    "id", "role", "itemprop", "epub:type", "aria-hidden", "data-testid", "style", "hidden", "popover", "color", "face",
    "x-cloak",
})  # fmt: skip


class Markup(NamedTuple):
    """What is known of a page before the walk."""

    # A web page has scripts and linked sheets, whose effects can only be guessed.
    is_web_page: bool
    sheets: Sheets
    backdrops: Backdrops
    # The ids of elements that are code though they are no <pre>, and of those to pass over.
    listings: set[int]
    extras: set[int]


class Walker(Handlers):
    def __init__(self, markup: Markup, hiding: int, folds_menus: bool, shown: Container[int] = ()) -> None:
        """`hiding` is the weakest way to hide that counts. Elements whose ids are in `shown` are read all the same."""
        super().__init__(folds_menus)
        self.markup, self.hiding, self.shown = markup, hiding, shown
        self._overruled: set[int] | None = None

    def walk(self, body: LexborNode) -> None:
        """One loop with its own stack: pages nest deeper than Python recurses, and this is where their time goes."""
        stack, unboxed, common_tag = self.stack, self.unboxed, COMMON_TAGS.get
        blocks, boxes, notable = self.layout.blocks, self.layout.boxes, self.layout.notable
        following = body.first_child
        is_web_page, sheets, _, listings, extras = self.markup
        has_rules, placed, has_marked = sheets.has_rules, sheets.placed, bool(listings or extras)
        looks: dict[Name, Look] = {}
        stack.append((None, name_of("body"), None, PLAIN, True, 0, 0, 0, 0))
        # Whether an element has ended since the last text, and whether another has then begun.
        has_ended = is_seam = False
        while stack:
            while (node := following) is not None:
                following = node.next
                if (text := node.text_content) is not None:
                    if self.face & KEEPS_LINES and "\n" in text and self.kind != "code":
                        self.add_lines(text)
                    elif length := len(text.strip()):
                        if is_seam and self.pieces and is_web_page:
                            self.part_words(text)
                        self.add(text, length)
                    elif self.pieces or self.kind == "code":
                        self.pieces.append(text)
                    has_ended = is_seam = False
                    continue
                tag = common_tag(node.tag_id) or node.tag or ""
                if tag in UNSEEN:
                    if tag == "script":
                        notable.append((node, tag, attributes := node.attributes))
                        if "type" in attributes and (formula := in_script(node)):
                            self._typeset(formula)
                    elif tag != "-comment":
                        notable += notable_in(node)
                        if tag == "svg" or tag in FIELDS:
                            self._read_unseen(node, tag)
                    continue
                if is_common := RARER_ATTRIBUTES.isdisjoint(attributes := node.attributes):
                    name, is_block, handler, is_noted, look = plan_by_name(tag, attributes.get("class"))
                    if has_rules:
                        if name in looks and node.mem_id not in placed:
                            look = looks[name]
                        else:
                            look = sheets.look(node, tag, attributes)
                            if node.mem_id not in placed:
                                looks[name] = look
                    may_hide = look.hiding
                else:
                    name, is_block, handler, is_noted, look = plan_of(tag, attributes)
                    if has_rules or "style" in attributes or tag == "font":
                        look = sheets.look(node, tag, attributes)
                    may_hide = look is not PLAIN or "hidden" in attributes or "popover" in attributes
                if may_hide and self._hides(node, tag, attributes, look):
                    notable += notable_in(node)
                    continue
                child = node.first_child
                if has_marked:
                    if node.mem_id in extras:
                        notable += notable_in(node)
                        continue
                    if node.mem_id in listings:
                        handler, is_block = Handlers._preformatted, True
                if look is not PLAIN and handler is None:
                    if look.is_listing and is_block:
                        handler = Handlers._preformatted
                    elif look.shift and tag == "span":
                        handler = Handlers._shifted
                    elif look.symbol_font:
                        handler = Handlers._symbols
                    elif look.gaps and not is_block:
                        handler = Handlers._spaced
                if is_noted or (not are_dull(attributes) and tag not in SHAPES):
                    notable.append((node, tag, attributes))
                if self.kind == "code":
                    if tag != "br":
                        handler, is_block = Handlers._in_code, False
                elif child is None and tag not in SHOWN_EMPTY and not (look.before or look.after):
                    if attributes and (self.rows or self.opens_item or not is_common):
                        self._read_icon(node, attributes)
                    if not self.pieces:
                        continue
                    handler = None if handler is Handlers._box else handler
                if self.pieces:
                    if is_block:
                        self.end()
                    elif look.is_apart or stack[-1][3].parts_children or (self.face and self._is_parted(name)):
                        self.part()
                start, images, self.look = len(blocks), len(unboxed), look
                if (running := handler and handler(self, node, name, attributes)) and not next(running, False):
                    if child is not None:
                        notable += (each for inner in node.iter() for each in notable_in(inner))
                    continue
                stack.append((following, name, running, look, is_block, start, self.length, images, self.face))
                if look is not PLAIN:
                    self.face = self.face & ~look.loses | look.gains
                    if look.before and self.href is None and not self.is_in_control:
                        self.add_generated(look.before)
                following = node.template_fragments()[0].first_child if tag == "template" else child
                is_seam = has_ended
            following, name, running, look, is_block, start, length, images, self.face = stack.pop()
            if look.after and self.href is None and not self.is_in_control:
                self.add_generated(look.after)
            if self.sign and self.length > length:
                self.end_signs()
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
                if look.is_apart or stack[-1][3].parts_children or (self.face and self._is_parted(name)):
                    self.part()
            has_ended = True

    def _is_parted(self, name: Name) -> bool:
        return bool(self.face & PARTED.get(name.tag, 0))

    def _hides(self, node: LexborNode, tag: str, attributes: Attributes, look: Look) -> bool:
        """Notes the element if it is hidden."""
        is_closed = "hidden" in attributes or attributes.get("popover", "no") in POPOVERS
        is_tiny = look.is_tiny and next(node.iter(), None) is None
        blends_in = look.colour and not look.hiding and self.markup.backdrops.conceal(node, look.colour)
        if not (is_closed or is_tiny or blends_in or look.hiding >= self.hiding):
            return False
        if is_folded(node, attributes) or node.mem_id in self.shown:
            return False
        if look.is_veiled and not is_closed and is_partly_visible(node):
            if not self.markup.is_web_page or len(node.text(strip=True)) < UNVEILING:
                veil_children(node)
            return False
        if blends_in and self.pieces:
            self.pieces.append(" ")
        self.hidden.append((node, tag, attributes))
        if tag in ("td", "th") and self.rows and not is_closed and look.hiding != REMOVED:
            self.rows[-1].cells.append(cell_of([], attributes, tag == "th"))
        return True

    def _read_unseen(self, node: LexborNode, tag: str) -> None:
        """A drawing or a field, whose markup is no text."""
        attributes = node.attributes
        if attributes.get("type") == "hidden" or "hidden" in attributes:
            return
        if tag == "input" and (box := box_of(attributes)):
            if "checked" in attributes and attributes.get("name") and (attributes.get("type") or "").lower() == "radio":
                if self._overruled is None:
                    self._overruled = overruled_radios(node.parser)
                box = check_box(node.mem_id not in self._overruled)
            # Pages hide the browser's box, and draw their own in the element after it.
            following = node.next and (node.next.next if node.next.tag == "-text" else node.next)
            if following or self.markup.sheets.look(node, tag, attributes).hiding < INVISIBLE:
                self.add_sign(box)
            return
        if tag == "svg":
            if "focusable" in attributes and is_drawn_formula(node):
                self._typeset(in_drawing(node))
                return
            self._read_icon(node, attributes)
            self._part_at_icon(node)
            if not node.text(strip=True):
                return
        words = " ".join(it.text() for it in node.css("text")) if tag == "svg" else value_of(node, tag, attributes)
        if (length := len(words.strip())) and self.markup.sheets.look(node, tag, attributes).hiding < INVISIBLE:
            self.add(f" {words} ", length)
