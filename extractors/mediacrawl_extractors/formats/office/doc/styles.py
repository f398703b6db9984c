"""What a paragraph's style and list say about it: whether it is a heading, and its label."""

import re
from collections import defaultdict

from mediacrawl_extractors.formats.office.doc.file import Part, WordFile, counted_text, number
from mediacrawl_extractors.formats.office.doc.properties import (
    LIST,
    LIST_LEVEL,
    OUTLINE_LEVEL,
    STYLE,
    Properties,
    parse,
)
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label

# Heading 1 to 9, and Title.
HEADING_STYLES = {*range(1, 10), 62}
BODY_LEVEL = 9
PARAGRAPH_STYLE = 1
MAX_INHERITANCE = 20
FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 22: "decimalZero", 23: "bullet", 255: "none",
}  # fmt: skip
LIST_SIZE, LEVEL_SIZE, INSTANCE_SIZE = 28, 28, 16
RESTARTS, HAS_FORMAT = 0x10, 0x20


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._styles = _styles(file)
        self._inherited: dict[int, Properties] = {}
        self._lists = _list_instances(file)
        self._counts: dict[int, dict[int, int]] = defaultdict(dict)

    def describe(self, properties: Properties) -> tuple[bool, str]:
        """Whether the paragraph is a heading, and its list label. Each call advances the paragraph's list."""
        style = properties.get(STYLE, 0)
        if style not in self._inherited:
            self._inherited[style] = self._inherit(style)
        look, label = self._inherited[style] | properties, ""
        if look.get(LIST) in self._lists:
            counter, levels, restarts = self._lists[look[LIST]]
            while restarts:
                self._counts[counter].pop(restarts.pop(), None)
            label = next_label(levels, self._counts[counter], look.get(LIST_LEVEL, 0))
        return look.get(OUTLINE_LEVEL, BODY_LEVEL) < BODY_LEVEL, label

    def _inherit(self, style: int, depth: int = 0) -> Properties:
        if style not in self._styles or depth == MAX_INHERITANCE:
            return {}
        base, own = self._styles[style]
        return self._inherit(base, depth + 1) | own


def _styles(file: WordFile) -> dict[int, tuple[int, Properties]]:
    """Each paragraph style's base and its own properties."""
    sheet, styles = file.part(Part.STYLES), {}
    at = 2 + number(sheet)
    for index in range(number(sheet, 2)):
        style = sheet[at + 2 : at + 2 + number(sheet, at)]
        at += 2 + len(style)
        if number(style, 2) & 0xF == PARAGRAPH_STYLE:
            own = {OUTLINE_LEVEL: 0} if number(style) & 0xFFF in HEADING_STYLES else {}
            if not file.is_old:
                after_name = counted_text(style, number(sheet, 4))[1] + 2
                own |= parse(style[after_name + 4 : after_name + 2 + number(style, after_name)], is_old=False)
            styles[index] = number(style, 2) >> 4, own
    return styles


def _list_instances(file: WordFile) -> dict[int, tuple[int, dict[int, Level], list[int]]]:
    """By its number: each list's definition, its levels, and those of them that count anew."""
    definitions, data, instances = _list_definitions(file), file.part(Part.LIST_INSTANCES), {}
    count = min(number(data, 0, 4), len(data) // INSTANCE_SIZE)
    at = 4 + INSTANCE_SIZE * count
    for index in range(count):
        definition = number(data, 4 + INSTANCE_SIZE * index, 4)
        levels, restarts = dict(definitions.get(definition, {})), []
        at += 4
        for _ in range(min(number(data, 16 + INSTANCE_SIZE * index, 1), 9)):
            start, flags, at = number(data, at, 4), number(data, at + 4, 1), at + 8
            depth = flags & 0xF
            if flags & HAS_FORMAT:
                levels[depth], at = _level(data, at)
            elif flags & RESTARTS:
                levels[depth] = levels.get(depth, Level())._replace(start=start)
            if flags & RESTARTS:
                restarts.append(depth)
        instances[index + 1] = definition, levels, restarts
    return instances


def _list_definitions(file: WordFile) -> dict[int, dict[int, Level]]:
    data = file.part(Part.LISTS)
    count = min(number(data), len(data) // LIST_SIZE)
    # The levels follow the part, outside its stated size.
    at = file.locate(Part.LISTS)[0] + 2 + LIST_SIZE * count
    definitions: dict[int, dict[int, Level]] = defaultdict(dict)
    for start in range(2, 2 + LIST_SIZE * count, LIST_SIZE):
        for depth in range(1 if number(data, start + 26, 1) & 1 else 9):
            definitions[number(data, start, 4)][depth], at = _level(file.table, at)
    return definitions


def _level(data: bytes, at: int) -> tuple[Level, int]:
    text, end = counted_text(data, at + LEVEL_SIZE + number(data, at + 24, 1) + number(data, at + 25, 1))
    pattern = re.sub("[\0-\x08]", lambda depth: f"%{ord(depth[0]) + 1}", text[:100])
    return Level(number(data, at, 4), FORMATS.get(number(data, at + 4, 1), "decimal"), pattern), end
