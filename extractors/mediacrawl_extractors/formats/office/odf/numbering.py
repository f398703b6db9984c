"""The labels of list items and numbered headings, which the file leaves to be counted."""

from collections.abc import Iterable

from mediacrawl_extractors.formats.office.odf.names import STYLE, TEXT
from mediacrawl_extractors.formats.office.paragraphs import BULLET, NO_LABEL, Label
from mediacrawl_extractors.formats.office.word.numbering import spell
from mediacrawl_extractors.io.safe_xml import Element

OUTLINE = "(outline)"
MAX_LEVEL, MAX_AFFIX = 10, 50
FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}


class Numbering:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._levels: dict[tuple[str, int], Element] = {}
        self._counts: dict[str, dict[int, int]] = {}
        for root in roots:
            for style in root.iter(TEXT + "list-style", TEXT + "outline-style"):
                name = OUTLINE if style.tag == TEXT + "outline-style" else style.get(STYLE + "name")
                self._levels |= {(name, integer(level, TEXT + "level")): level for level in style}

    def restart(self, style: str) -> None:
        self._counts.pop(style, None)

    def next_label(self, style: str, depth: int, item: Element) -> Label:
        level = self._levels.get((style, depth))
        if level is None or depth > MAX_LEVEL:
            # On a slide, a list without a style of its own has the bullets of the master.
            return NO_LABEL if style == OUTLINE else Label(BULLET, depth)
        counts = self._counts[style] = {at: n for at, n in self._counts.get(style, {}).items() if at <= depth}
        following = counts[depth] + 1 if depth in counts else integer(level, TEXT + "start-value")
        counts[depth] = integer(item, TEXT + "start-value", following)
        if level.tag in (TEXT + "list-level-style-bullet", TEXT + "list-level-style-image"):
            return Label(BULLET, depth)
        shown = range(max(depth - integer(level, TEXT + "display-levels"), 0) + 1, depth + 1)
        number = ".".join(filter(None, (self._spell(style, at, counts.get(at, 1)) for at in shown)))
        prefix, suffix = (level.get(STYLE + name, "")[:MAX_AFFIX] for name in ("num-prefix", "num-suffix"))
        return Label(f"{prefix}{number}{suffix}".strip(), depth) if number else NO_LABEL

    def _spell(self, style: str, depth: int, number: int) -> str:
        level = self._levels.get((style, depth))
        return spell(number, FORMATS.get("" if level is None else level.get(STYLE + "num-format", ""), "decimal"))


def integer(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute)
    return int(value) if value and value.isdecimal() and len(value) < 12 else default
