"""Shapes and pictures for which the file gives an ActualText: a drawn initial, a heading in outlines, a logo's name."""

from collections import defaultdict

from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics
from mediacrawl_extractors.formats.pdf.backend.marked_content import actual_texts, content_id
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.page.geometry import Box, union
from mediacrawl_extractors.formats.pdf.page.overlays import Overlay

MAX_WORDS = 1000


def drawn_words(graphics: Graphics, objects: TextObjects, given: dict[int, tuple[int, str]]) -> list[Overlay]:
    """`given` is what the structure tree says. What also holds text is left to that text."""
    items, found = [item for item, _ in graphics.drawn], []
    if marked := list(actual_texts(items)):
        with_text = {bytes(mark) for mark, _, _ in actual_texts(objects.items)}
        forms_with_text = {bytes(form) for holder in objects.holders for form, _ in holder.forms}
        for mark, text, indexes in marked:
            if bytes(mark) not in with_text and not any(bytes(items[at]) in forms_with_text for at in indexes):
                box = union(graphics.drawn[index][1] for index in indexes)
                found.append(Overlay(text, box, tag=content_id(items[indexes[0]])))
    if given:
        forms = [form for holder in objects.holders for form, _ in holder.forms]
        written = {given.get(number) for number in map(content_id, objects.items + forms)}
        boxes: defaultdict[tuple[int, str], list[tuple[int, Box]]] = defaultdict(list)
        for item, box in graphics.drawn:
            if (element := given.get(number := content_id(item))) and element not in written:
                boxes[element].append((number, box))
        found += [Overlay(text, union(box for _, box in it), tag=it[0][0]) for (_, text), it in boxes.items()]
    return list({(overlay.text, overlay.box): overlay for overlay in found}.values())[:MAX_WORDS]
