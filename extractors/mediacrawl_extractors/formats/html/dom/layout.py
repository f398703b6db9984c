"""Lays a page out as blocks, with the hidden parts that a script would unveil."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.boxes import Layout
from mediacrawl_extractors.formats.html.dom.inventory import notable_in
from mediacrawl_extractors.formats.html.dom.names import BITS
from mediacrawl_extractors.formats.html.dom.visibility import HIDING, REMOVING
from mediacrawl_extractors.formats.html.dom.walk import Walker, plan_of

# A page with fewer characters than the first may be waiting for a script to show more than the second.
BARE_PAGE, FULL_PAGE = 300, 1000
# So may one that would be this many times as long.
HIDDEN_RATIO = 2.5


def lay_out(page: LexborHTMLParser, folds_menus: bool = False) -> Layout:
    if (body := page.body) is None:
        return Layout(notable=notable_in(page.root) if page.root else [])
    walker = Walker(HIDING, folds_menus)
    walker.walk(body)
    if folds_menus and (wrappers := _hidden_wrappers(walker)):
        revealed = Walker(HIDING, folds_menus, shown=wrappers)
        revealed.walk(body)
        walker = revealed if revealed.length > max(FULL_PAGE, walker.length * HIDDEN_RATIO) else walker
    if walker.length < BARE_PAGE and page.css_first("[style*=visibility]"):
        # Some pages keep each part of their text invisible until a script has styled it.
        revealed = Walker(REMOVING, folds_menus)
        revealed.walk(body)
        walker = revealed if revealed.length > FULL_PAGE else walker
    root, head = body.parent or body, notable_in(page.head) if page.head else []
    walker.layout.notable[:0] = (root, "html", root.attributes), *head, (body, "body", body.attributes)
    return walker.layout


def _hidden_wrappers(walker: Walker) -> set[int]:
    """Hidden elements that hold more than all that is shown. A script unveils these once it has set them up."""
    return {
        node.mem_id
        for node, tag, attributes in walker.hidden
        if len(node.text(strip=True)) > max(FULL_PAGE, walker.length)
        and not plan_of(tag, attributes)[0].traits & BITS["dialog"]
    }


def unfold(menu: LexborNode) -> Layout:
    walker = Walker(HIDING, folds_menus=False)
    walker.walk(menu)
    return walker.layout
