"""Frames that have no address, and whose document stands in an attribute."""

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.formats.html.dom.parsing import parse


def inline_frames(page: LexborHTMLParser) -> None:
    """Puts each one's body in its place. Its style sheets are left out, since they would apply to the whole page."""
    for frame in page.css("iframe[srcdoc]:not([src*='/'])"):
        document = parse(frame.attributes["srcdoc"] or "")
        document.strip_tags(["style", "script"])
        holder = page.create_node("div")
        for name in ("class", "id", "style", "hidden"):
            if name in frame.attributes:
                holder.attrs[name] = frame.attributes[name] or ""
        for child in document.body.iter(include_text=True) if document.body else ():
            holder.insert_child(child)
        frame.replace_with(holder)
