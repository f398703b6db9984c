"""Chooses an element's handler by its tag, role and classes, once for each combination of them."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.handlers import INITIAL, Attributes, Handlers
from mediacrawl_extractors.formats.html.dom.inventory import is_notable
from mediacrawl_extractors.formats.html.dom.looks import Look, look_of, own_style
from mediacrawl_extractors.formats.html.dom.names import BITS, REMEMBERED_NAMES, Name, name_of, traits
from mediacrawl_extractors.formats.html.dom.tags import BLOCKS, HEADINGS
from mediacrawl_extractors.formats.html.dom.typeset import DRAWINGS
from mediacrawl_extractors.formats.html.dom.utilities import SPOKEN
from mediacrawl_extractors.formats.html.dom.visibility import AIDS, NUMBERING, OUTCOMES, TOOLTIP, awaits_outcome, is_aid

# The ids of these are each used once, and say nothing.
UNNAMED = HEADINGS | {"a", "p", "li", "span", "dt"}
MAYBE_AIDS = AIDS | NUMBERING
COUNTER = re.compile(r"counter|(?<![a-z])count(?:up|to)?(?![a-z])")
# The signatures of Sphinx and Javadoc.
SIGNATURES = frozenset({"sig", "member-signature", "type-signature"})
SIDE_NOTES = frozenset({"sidenote", "side-note", "marginnote", "margin-note", "footnote", "inline-footnote"})
PAGE_BREAKS = frozenset({"pagebreak", "doc-pagebreak", "pagenum"})
HANDLED_CLASSES = (
    MAYBE_AIDS
    | PAGE_BREAKS
    | SIGNATURES
    | DRAWINGS
    | OUTCOMES
    | SPOKEN
    | SIDE_NOTES
    | {"footnote-reference", "math", "arithmatex", "__cf_email__"}
)
FIGURE_OR_NOTE = traits("figure", "note")

# It runs up to its `yield` before an element's content, and on after it. Unless it yields True, that is skipped.
Handler = Callable[[Handlers, LexborNode, Name, Attributes], Iterator[bool]]

HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(HEADINGS, Handlers._heading),
    **dict.fromkeys(("ul", "ol", "menu", "dir"), Handlers._list),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), Handlers._preformatted),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Handlers._code),
    **dict.fromkeys(("sup", "sub"), Handlers._shifted),
    **dict.fromkeys(("button", "label"), Handlers._control),
    **dict.fromkeys(("td", "th"), Handlers._cell),
    **dict.fromkeys(("img", "amp-img"), Handlers._image),
    **dict.fromkeys(("math", "m:math", "mml:math"), Handlers._mathml),
    **dict.fromkeys(("time", "relative-time", "abbr"), Handlers._time),
    "d-footnote": Handlers._side_note,
    "nav": Handlers._menu, "a": Handlers._link, "li": Handlers._item, "blockquote": Handlers._quote,
    "template": Handlers._template, "table": Handlers._table, "tr": Handlers._row, "caption": Handlers._table_caption,
    "dialog": Handlers._dialog, "q": Handlers._quotation, "br": Handlers._break, "mjx-container": Handlers._drawing,
}  # fmt: skip

# A table may be built of other elements, which then say what they stand for.
TABLE_ROLES: dict[str | None, Handler] = {
    **dict.fromkeys(("table", "grid", "treegrid"), Handlers._table),
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), Handlers._cell),
    "row": Handlers._row,
}


# An element's name, whether it is a block, its handler, whether it belongs in the inventory, and its look without CSS.
Plan = tuple[Name, bool, Handler | None, bool, Look]


def plan_of(tag: str, attributes: Attributes) -> Plan:
    get = attributes.get
    role = get("role") or get("itemprop") or get("epub:type")
    role = "concealed" if get("aria-hidden") == "true" and not role else role
    role = "outcome" if "x-cloak" in attributes and awaits_outcome(attributes) else role
    identifier = get("data-testid") or get("id") if tag not in UNNAMED else None
    return plan_by_name(tag, get("class"), identifier, role)


@lru_cache(REMEMBERED_NAMES)
def plan_by_name(tag: str, classes: str | None = None, identifier: str | None = None, role: str | None = None) -> Plan:
    name, labels = name_of(tag, classes, identifier, role), classes.split() if classes else []
    is_block, handler = tag in BLOCKS or role in ("tab", "heading") or role in TABLE_ROLES, HANDLERS.get(tag)
    if role or (classes and (_may_be_handled(classes) or not HANDLED_CLASSES.isdisjoint(labels))):
        handler = _handler_by_name(tag, labels, role, is_block) or handler
    if handler is None and is_block and name.traits & FIGURE_OR_NOTE:
        handler = Handlers._figure if name.traits & BITS["figure"] else Handlers._note
    return name, is_block, handler, is_notable(tag, classes), look_of(own_style(tag, labels))


def _may_be_handled(classes: str) -> bool:
    """A quick look for the parts of names. A pattern would take several times as long."""
    return (
        "material-" in classes or "ooltip" in classes or "count" in classes or "cap" in classes or "ettrine" in classes
    )


def _handler_by_name(tag: str, labels: list[str], role: str | None, is_block: bool) -> Handler | None:
    if not MAYBE_AIDS.isdisjoint(labels):
        return _unless_aid
    if tag == "a" and ("footnote-reference" in labels or role in ("doc-noteref", "noteref")):
        return Handlers._note_mark
    if role in PAGE_BREAKS or not PAGE_BREAKS.isdisjoint(labels):
        return Handlers._page_break
    if role in ("checkbox", "radio", "switch"):
        return Handlers._box
    if role == "outcome" or not OUTCOMES.isdisjoint(labels):
        return Handlers._outcome
    if "__cf_email__" in labels:
        return Handlers._cloaked
    if tag in HANDLERS:
        return None
    if role == "tooltip" or any(map(TOOLTIP.search, labels)):
        return Handlers._tooltip
    if not DRAWINGS.isdisjoint(labels):
        return Handlers._drawing
    if role in TABLE_ROLES:
        return TABLE_ROLES[role]
    if role == "heading":
        return Handlers._heading
    if is_block and not SIGNATURES.isdisjoint(labels):
        return Handlers._signature
    if tag == "span" and not SIDE_NOTES.isdisjoint(labels):
        return Handlers._side_note
    if tag == "div" and any(map(INITIAL.search, labels)):
        return Handlers._initial
    if not SPOKEN.isdisjoint(labels):
        return Handlers._spoken
    if any(map(COUNTER.search, labels)):
        return Handlers._counter
    fonts = ("icon", "symbols") if role == "concealed" else ("material-icons", "material-symbols")
    if any(font in label for label in labels for font in fonts):
        return Handlers._ligature
    return Handlers._tex if "math" in labels or "arithmatex" in labels else None


def _unless_aid(walker: Handlers, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
    if not is_aid(node, name.classes.split()):
        handler = HANDLERS.get(name.tag)
        yield from handler(walker, node, name, attributes) if handler else [True]
