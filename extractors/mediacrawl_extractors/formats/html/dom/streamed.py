"""Parts of a page that React sends last, for a script to put in their places."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Each part is copied once for each part that holds it.
MOST_PARTS = 500


def place_streamed(page: LexborHTMLParser) -> None:
    """The part "S:1" belongs at the template "B:1" or "P:1". One that holds another's place comes before it."""
    for part in reversed(page.css("[id^='S:']")[:MOST_PARTS]):
        number = (part.id or "")[2:]
        if number.isalnum() and (place := page.css_first(f"template[id='B:{number}'], template[id='P:{number}']")):
            for node in _fallback_after(place) if place.id == f"B:{number}" else ():
                node.remove()
            for child in list(part.iter(include_text=True)):
                place.insert_before(child)
            part.remove()


def _fallback_after(place: LexborNode) -> list[LexborNode]:
    """What is shown while it loads. Comments mark where that ends."""
    nodes, depth, node = list[LexborNode](), 1, place.next
    while node:
        mark = (node.html or "") if node.tag == "-comment" else ""
        depth += mark.startswith("<!--$") - (mark == "<!--/$-->")
        if not depth:
            return nodes
        nodes.append(node)
        node = node.next
    return []
