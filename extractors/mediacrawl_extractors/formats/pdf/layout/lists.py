"""List items, their numbers and how deep each lies."""

from mediacrawl_extractors.formats.pdf.layout.regions import Paragraph
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET, ITEM_NUMBER, TICKS

ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv", "xvi"]


def mark_items(paragraphs: list[Paragraph]) -> None:
    """Takes all the paragraphs of the document, in order."""
    markers = [_marker(paragraph) for paragraph in paragraphs]
    lettered = {marker for marker, _ in filter(None, markers)}
    # Where the marker of each open list starts, and its last marker.
    indents: list[float] = []
    lasts: list[str] = []
    for paragraph, found in zip(paragraphs, markers, strict=True):
        stated, size = paragraph.level, paragraph.style.size
        if paragraph.kind != "heading":
            paragraph.level = None
        if found and not (stated or _has_neighbour(found[0], lettered)):
            found = None
        if not found and not (paragraph.role == "LI" and paragraph.kind == "paragraph" and not paragraph.continues):
            is_indented = indents and 0.8 < (paragraph.box[0] - indents[-1]) / size < 4
            if is_indented and paragraph.kind == "paragraph" and not paragraph.continues:
                paragraph.level = len(indents)
            elif paragraph.kind != "note" and not paragraph.continues:
                indents.clear()
            continue
        marker = found[0] if found else ""
        if indents and not indents[0] - size * 8 < paragraph.indent < indents[-1] + size * 8:
            # The list goes on in another column, where only its marker tells the depth.
            depth = max((at for at, last in enumerate(lasts) if _follows(marker, last)), default=len(lasts) - 1)
            indents = [indent - indents[depth] + paragraph.indent for indent in indents]
        while indents and paragraph.indent < indents[-1] + size * 0.7:
            indents.pop()
        lasts[len(indents) :] = [marker]
        indents.append(paragraph.indent)
        paragraph.kind, paragraph.level, paragraph.continues = "item", max(stated or 0, len(indents)), False
        if found:
            paragraph.marker, paragraph.content = found[0] or None, paragraph.content.after(found[1])


def _follows(marker: str, last: str) -> bool:
    number, before = marker.strip("[]().、（）"), last.strip("[]().、（）")
    if number.isdecimal() and before.isdecimal():
        return int(number) == int(before) + 1
    return number.isalpha() == before.isalpha() and bool(number) == bool(before)


def _marker(paragraph: Paragraph) -> tuple[str, int] | None:
    """The item's number (empty for a bullet) and the index at which its text starts. None if it is no item."""
    if paragraph.kind != "paragraph":
        return None
    if bullet := BULLET.match(paragraph.text):
        # These signs mean something else too, so a wrong guess would lose text.
        is_sign = bullet[0][0] in "o§Øü−*-" and paragraph.text[bullet.end()].isdigit()
        is_doubtful = is_sign or (bullet[0][0] in "o§Øü" and not paragraph.has_symbol)
        return None if is_doubtful else ("", 0 if bullet[0][0] in TICKS else bullet.end())
    number = ITEM_NUMBER.match(paragraph.text)
    return (number[1] or number[2], number.end()) if number else None


def _has_neighbour(marker: str, markers: set[str]) -> bool:
    """ "A. Lincoln" is no item, unless the document has a "B." too."""
    name = marker.strip("().")
    if not name.isalpha():
        return True
    others = [chr(ord(name) + step) for step in (-1, 1)] if len(name) == 1 else []
    if name.lower() in ROMAN:
        at = ROMAN.index(name.lower())
        others += map(str.upper if name.isupper() else str.lower, ROMAN[max(at - 1, 0) : at + 2])
    return any(marker.replace(name, other) in markers for other in others if other != name)
