"""The labels of list items and numbered headings, which the file leaves to be counted."""

import re
from collections.abc import Iterable

from mediacrawl_extractors.formats.office.inline import PLAIN
from mediacrawl_extractors.formats.office.odf.names import EXTENSION, FO, STYLE, TEXT
from mediacrawl_extractors.formats.office.odf.styles import twips
from mediacrawl_extractors.formats.office.paragraphs import BULLET, NO_LABEL, Label, bullet
from mediacrawl_extractors.formats.office.word.numerals import format_like, spell
from mediacrawl_extractors.io.safe_xml import Element

OUTLINE = "(outline)"
MAX_LEVEL, MAX_AFFIX = 10, 50


class Numbering:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._levels: dict[tuple[str, int], Element] = {}
        # By style, the counts of its latest list.
        self._counts: dict[str, dict[int, int]] = {}
        self._counts_by_id: dict[str, dict[int, int]] = {}
        self._language = ""
        for root in roots:
            for look in root.iterfind(f"*/{STYLE}default-style/{STYLE}text-properties"):
                self._language = look.get(FO + "language", self._language)
            for style in root.iter(TEXT + "list-style", TEXT + "outline-style"):
                name = OUTLINE if style.tag == TEXT + "outline-style" else style.get(STYLE + "name")
                self._levels |= {(name, integer(level, TEXT + "level")): level for level in style}

    def begin(self, style: str, list_id: str | None, continued_id: str | None, continues_style: bool = False) -> None:
        """An outermost list counts on from the one that it names, from the last of its style, or from the start."""
        earlier = self._counts.get(style, {}) if continues_style else {}
        self._counts[style] = self._counts_by_id.get(continued_id or "", earlier)
        if list_id:
            self._counts_by_id[list_id] = self._counts[style]

    def next_label(self, style: str, depth: int, item: Element, outermost: str = "") -> Label:
        """`outermost` is the style of the list that counts the item, if that is another."""
        level = self._levels.get((style, depth))
        if level is None or depth > MAX_LEVEL:
            # On a slide, a list without a style of its own has the bullets of the master.
            return NO_LABEL if style == OUTLINE else Label(BULLET, depth)
        counts = self._counts.setdefault(outermost or style, {})
        for at in range(1, MAX_LEVEL + 1):
            if at > depth:
                counts.pop(at, None)
            elif at < depth and (style, at) in self._levels:
                counts.setdefault(at, integer(self._levels[style, at], TEXT + "start-value"))
        if item.get(TEXT + "restart-numbering") == "true":
            counts.pop(depth, None)
        following = counts[depth] + 1 if depth in counts else integer(level, TEXT + "start-value")
        counts[depth] = integer(item, TEXT + "start-value", following)
        indent = next((twips(each.get(FO + "margin-left", "")) for each in level.iterfind("*/*")), 0)
        if level.tag in (TEXT + "list-level-style-bullet", TEXT + "list-level-style-image"):
            family = "".join(each.get(FO + "font-family") or each.get(STYLE + "font-name", "") for each in level)
            return Label(bullet(PLAIN.named(family).shown(level.get(TEXT + "bullet-char", ""))), depth, indent)
        is_legal = level.get(EXTENSION + "is-legal") == "true"
        if (pattern := level.get(EXTENSION + "num-list-format")) is None:
            shown = range(max(depth - integer(level, TEXT + "display-levels"), 0) + 1, depth + 1)
            prefix, suffix = (level.get(STYLE + name, "")[:MAX_AFFIX] for name in ("num-prefix", "num-suffix"))
            pattern = prefix + ".".join(f"%{at}%" for at in shown if self._spell(style, at, 1, is_legal)) + suffix

        def number(found: re.Match[str]) -> str:
            return self._spell(style, int(found[1]), counts.get(int(found[1]), 1), is_legal)

        text = re.sub(r"%(\d\d?)%", number, pattern[: 3 * MAX_AFFIX]).strip()
        return Label(text, depth, indent) if text.strip(".") else NO_LABEL

    def _spell(self, style: str, depth: int, number: int, is_legal: bool) -> str:
        level = self._levels.get((style, depth))
        format = format_like("" if level is None else level.get(STYLE + "num-format", ""))
        return spell(
            number, "decimal" if is_legal and format not in ("decimalZero", "none") else format, self._language
        )


def integer(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute)
    return int(value) if value and value.isdecimal() and len(value) < 12 else default
