"""Lays a page out as blocks, with the hidden parts that a script would unveil."""

from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.backdrops import Backdrops
from mediacrawl_extractors.formats.html.dom.boxes import Layout
from mediacrawl_extractors.formats.html.dom.css import applies
from mediacrawl_extractors.formats.html.dom.inventory import notable_in
from mediacrawl_extractors.formats.html.dom.linked_sheets import FindSheet, LinkedSheets
from mediacrawl_extractors.formats.html.dom.listings import LISTINGS, is_listing, tidy
from mediacrawl_extractors.formats.html.dom.looks import FADED, INVISIBLE, REMOVED
from mediacrawl_extractors.formats.html.dom.names import BITS
from mediacrawl_extractors.formats.html.dom.plans import plan_of
from mediacrawl_extractors.formats.html.dom.sheets import Sheets
from mediacrawl_extractors.formats.html.dom.tabs import TAB_LISTS, label_panels
from mediacrawl_extractors.formats.html.dom.visibility import hidden_words
from mediacrawl_extractors.formats.html.dom.walk import Markup, Walker

# A page with fewer characters than the first may be waiting for a script to show more than the second.
BARE_PAGE, FULL_PAGE = 300, 1000
# So may one that would be this many times as long, and have at least a short text.
HIDDEN_RATIO, SHORT_TEXT = 2.5, 80
MAX_TAB_LISTS = 300


def lay_out(
    page: LexborHTMLParser,
    is_web_page: bool = False,
    find_sheet: FindSheet | None = None,
    is_on_white: bool = False,
    style: str = "",
) -> Layout:
    """A web page has menus to fold, and scripts that may show more. `style` comes before its own sheets."""
    if (body := page.body) is None:
        return Layout(notable=notable_in(page.root) if page.root else [])
    markup = _prepared(page, is_web_page, find_sheet, is_on_white or is_web_page, style)
    hiding = INVISIBLE if is_web_page else FADED
    walker = Walker(markup, hiding, is_web_page)
    walker.walk(body)
    if is_web_page and (wrappers := _hidden_wrappers(walker)):
        revealed = Walker(markup, hiding, is_web_page, shown=wrappers)
        revealed.walk(body)
        walker = revealed if revealed.length > max(FULL_PAGE, walker.length * HIDDEN_RATIO) else walker
    if is_web_page and walker.length < BARE_PAGE and page.css_first("[style*=visibility]"):
        # Some pages keep each part of their text invisible until a script has styled it.
        revealed = Walker(markup, REMOVED, is_web_page)
        revealed.walk(body)
        least = max(SHORT_TEXT, walker.length * HIDDEN_RATIO) if page.css_first("script") else FULL_PAGE
        walker = revealed if revealed.length > least else walker
    root, head = body.parent or body, notable_in(page.head) if page.head else []
    walker.layout.notable[:0] = (root, "html", root.attributes), *head, (body, "body", body.attributes)
    return _finished(walker)


def _unfold(menu: LexborNode, markup: Markup) -> Layout:
    walker = Walker(markup, INVISIBLE, folds_menus=False)
    walker.walk(menu)
    return _finished(walker)


def _prepared(
    page: LexborHTMLParser, is_web_page: bool, find_sheet: FindSheet | None, is_on_white: bool, style: str
) -> Markup:
    """One search finds the sheets, the listings and the tabs."""
    listings, extras, tab_lists = set(), [], {}
    sheets, linked = [style] if style else [], LinkedSheets(find_sheet)
    for node in page.css(f"style, {LISTINGS}, {TAB_LISTS}" + (", link[rel=stylesheet i]" if find_sheet else "")):
        attributes = node.attributes
        if node.tag in ("style", "link"):
            if applies(f"@media {attributes.get('media') or ''}") and node.parent and node.parent.tag != "noscript":
                sheets += linked.at(attributes.get("href") or "") if node.tag == "link" else linked.within(node.text())
        elif attributes.get("role") == "tablist" or (node.tag != "pre" and "tab" in (attributes.get("class") or "")):
            tab_lists[node.mem_id] = node
        elif is_listing(node):
            extras += tidy(node)
            if node.tag != "pre":
                listings.add(node.mem_id)
    for tab_list in list(tab_lists.values())[:MAX_TAB_LISTS]:
        extras += label_panels(page, tab_list)
    backdrops = Backdrops(page, sheets, is_on_white)
    return Markup(is_web_page, Sheets(page, sheets), backdrops, listings, {node.mem_id for node in extras})


def _finished(walker: Walker) -> Layout:
    walker.layout.hidden = [hidden_words(node) for node, _, _ in walker.hidden]
    walker.layout.unfold = partial(_unfold, markup=walker.markup)
    return walker.layout


def _hidden_wrappers(walker: Walker) -> set[int]:
    """Hidden elements that hold more than all that is shown. A script unveils these once it has set them up."""
    return {
        node.mem_id
        for node, _, _ in walker.hidden
        if len(text := node.text(strip=True)) > max(FULL_PAGE, walker.length)
        # Without a space, it is encoded data.
        and (" " in text or not text.isascii())
        and not _is_dialog(node)
        and not (node.parent and _is_dialog(node.parent))
    }


def _is_dialog(node: LexborNode) -> bool:
    return node.tag != "body" and bool(plan_of(node.tag or "", node.attributes)[0].traits & BITS["dialog"])
