"""Puts an element's children into the slots of its shadow root, where a browser shows them."""

from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

# A root within another is found once that has been filled. Each filling copies the markup of all that it holds.
MAX_DEPTH, MAX_COPIED = 8, 10


def fill_slots(page: LexborHTMLParser, size: int) -> None:
    """`size` is the length of the page's markup."""
    allowance = size * MAX_COPIED
    for _ in range(MAX_DEPTH):
        for template in reversed(page.css("template[shadowrootmode]:first-child")):
            root = template.template_fragments()[0]
            if allowance > 0 and (host := template.parent) and (slots := root.css("slot")):
                host.inner_html = markup = _filled(host, template, root, slots)
                allowance -= len(markup)


def _filled(host: LexborNode, template: LexborNode, root: LexborNode, slots: list[LexborNode]) -> str:
    given = defaultdict(list)
    for child in host.iter(include_text=True):
        if child.mem_id != template.mem_id:
            given[(child.is_element_node and child.attributes.get("slot")) or ""].append(child.html or "")
    # Its sheet would apply to the whole page.
    for sheet in root.css("style"):
        sheet.decompose()
    for slot in reversed(slots):
        if (markup := "".join(given.pop(slot.attributes.get("name") or "", ()))).strip():
            slot.inner_html = markup
    shown = [child.html or "" for child in root.iter(include_text=True)]
    return "".join(shown + [markup for rest in given.values() for markup in rest])
