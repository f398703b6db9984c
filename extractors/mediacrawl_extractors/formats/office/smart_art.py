"""The nodes of a SmartArt diagram, which are stored in the order in which they were made."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.ooxml import integer
from mediacrawl_extractors.io.safe_xml import Element

MAX_LEVEL = 9


def outline(model: Element, read: Callable[[Element], Iterable[Part]]) -> Iterator[Part]:
    """As its text pane lists them: a nested list, or paragraphs if no node has others under it."""
    nodes = [
        (level, [part for each in point.iterfind("{*}t/{*}p") for part in read(each)])
        for level, point in _points(model)
    ]
    levels = sorted({level for level, parts in nodes if parts})
    for level, parts in nodes:
        for at, part in enumerate(parts):
            if len(levels) > 1 and isinstance(part, Block) and part.kind == "paragraph":
                part.kind, part.level = "paragraph" if at else "item", levels.index(level) + 1
            yield part


def _points(model: Element) -> Iterator[tuple[int, Element]]:
    """Each with its depth. The label of an arrow follows the node that it leaves."""
    points = list(model.iter("{*}pt"))
    by_id = {point.get("modelId"): point for point in points}
    children: defaultdict[str, list[str]] = defaultdict(list)
    for link in sorted(model.iter("{*}cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")] += map(link.get, ("parTransId", "destId", "sibTransId"))
    # What the root does not lead to comes last.
    waiting = [(int(point.get("type") != "doc"), point) for point in points]
    waiting, seen = sorted(waiting, key=lambda entry: entry[0])[::-1], set()
    while waiting:
        level, point = waiting.pop()
        if point not in seen:
            seen.add(point)
            yield level, point
            below = reversed(children.pop(point.get("modelId"), []))
            waiting += ((min(level + 1, MAX_LEVEL), by_id[each]) for each in below if each in by_id)
