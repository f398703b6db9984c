"""What styles and lists say about a paragraph or a run."""

import re
from collections import defaultdict
from functools import cached_property
from locale import windows_locale
from typing import NamedTuple

from mediacrawl_extractors.formats.office.doc import properties as sprm
from mediacrawl_extractors.formats.office.doc.file import Part, WordFile, counted_text, number
from mediacrawl_extractors.formats.office.doc.properties import Properties
from mediacrawl_extractors.formats.office.inline import LEAST_SHIFT, LOWERED, PLAIN, RAISED, WHITE, Font
from mediacrawl_extractors.formats.office.paragraphs import BODY, NO_LABEL, Label, Role, role_named
from mediacrawl_extractors.formats.office.word import MAX_INHERITANCE
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label
from mediacrawl_extractors.formats.office.word.numerals import NUMBER_FORMATS

# Here the names of built-in styles are in the writer's language, so they are known by their numbers.
BUILT_IN = {
    **{level: f"heading {level}" for level in range(1, 10)},
    **{first + level - 2: f"list bullet {level}" for first in (54, 58) for level in range(2, 6)},
    34: "caption", 45: "macro text", 62: "title", 84: "block text", 101: "html preformatted",
    180: "quote", 181: "quote",
}  # fmt: skip
PARAGRAPH_STYLE, CHARACTER_STYLE = 1, 2
SHIFTS = {1: RAISED, 2: LOWERED}
LIST_SIZE, LEVEL_SIZE, INSTANCE_SIZE = 28, 28, 16
RESTARTS, HAS_FORMAT = 0x10, 0x20
IS_LEGAL, LIMITS_RESTART = 0x04, 0x08


class Style(NamedTuple):
    base: int
    role: Role | None
    properties: Properties


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._file, self._styles = file, _styles(file)
        self._families = dict(enumerate(name for name, _ in file.fonts()))
        self._inherited: dict[int, tuple[Role, Properties]] = {}
        self._fonts: dict[object, Font] = {}
        self._counts: dict[int, dict[int, int]] = defaultdict(dict)

    @cached_property
    def _lists(self) -> dict[int, tuple[int, dict[int, Level], list[int]]]:
        return _list_instances(self._file, self._families)

    def describe(self, properties: Properties, is_shown: bool) -> tuple[Role, Label]:
        """Each call for a paragraph that is shown advances its list."""
        look, label = self._inherit(properties.get(sprm.STYLE, 0))[1] | properties, NO_LABEL
        if is_shown and look.get(sprm.LIST) and look[sprm.LIST] in self._lists:
            counter, levels, restarts = self._lists[look[sprm.LIST]]
            while restarts:
                self._counts[counter].pop(restarts.pop(), None)
            indent = (properties if sprm.LIST in properties else look).get(sprm.INDENT)
            label = next_label(
                levels, self._counts[counter], look.get(sprm.LIST_LEVEL, 0), indent and sprm.signed(indent)
            )
        return self.role(properties), label

    def role(self, paragraph: Properties) -> Role:
        return self._inherit(paragraph.get(sprm.STYLE, 0))[0].outlined(paragraph.get(sprm.OUTLINE_LEVEL))

    def is_backed(self, run: Properties, paragraph: Properties) -> bool:
        """Whether the words have shading, an outline or the like, against which white text is visible."""
        styles = (
            self._inherit(index)[1] for index in (paragraph.get(sprm.STYLE, 0), run.get(sprm.CHARACTER_STYLE, -1))
        )
        return any(
            any(map(each.get, sprm.BACKINGS)) or any(each.get(code, sprm.CLEAR) != sprm.CLEAR for code in sprm.SHADINGS)
            for each in (run, paragraph, *styles)
        )

    def font(self, run: Properties, paragraph: Properties) -> Font:
        style = paragraph.get(sprm.STYLE, 0)
        if (font := self._fonts.get(key := (style, *run.items()))) is None:
            font = self._fonts[key] = self._font(run, self._inherit(style)[1])
        return font

    def _font(self, run: Properties, around: Properties) -> Font:
        own = self._inherit(run[sprm.CHARACTER_STYLE])[1] if sprm.CHARACTER_STYLE in run else {}
        # Italic words in an italic paragraph are upright.
        switches = {code: around.get(code, 0) ^ own.get(code, 0) for code in sprm.SWITCHES}
        look = sprm.overlaid(own | switches, run)
        font = Font(styles=sum(style for code, style in sprm.SWITCHES.items() if look[code] & 1))
        for each in (around, own, run):
            if sprm.COLOUR in each:
                font = font.switched(WHITE, each[sprm.COLOUR] == sprm.RGB_WHITE)
            elif sprm.OLD_COLOUR in each:
                font = font.switched(WHITE, each[sprm.OLD_COLOUR] == sprm.OLD_WHITE)
        font = font.named(self._families.get(look.get(sprm.FONT, around.get(sprm.FONT, -1)), ""))
        if look.get(sprm.SCRIPT):
            return font.shifted(SHIFTS.get(look[sprm.SCRIPT], 0))
        position = look.get(sprm.POSITION, 0)
        return font.shifted(sprm.signed(position) / 2, LEAST_SHIFT) if position else font

    def _inherit(self, index: int, depth: int = 0) -> tuple[Role, Properties]:
        if index not in self._styles or depth == MAX_INHERITANCE:
            return BODY, {}
        if index not in self._inherited:
            base, named, own = _style(self._styles[index], self._file)
            role, inherited = self._inherit(base, depth + 1)
            self._inherited[index] = (
                (named or role).outlined(own.get(sprm.OUTLINE_LEVEL)),
                sprm.overlaid(inherited, own),
            )
        return self._inherited[index]


def _styles(file: WordFile) -> dict[int, bytes]:
    """The raw styles, by index. Each is parsed only when it is used, since few are."""
    sheet, styles = file.part(Part.STYLES), {}
    at = 2 + number(sheet)
    for index in range(number(sheet, 2)):
        style = sheet[at + 2 : at + 2 + number(sheet, at)]
        at += 2 + len(style)
        if number(style, 2) & 0xF in (PARAGRAPH_STYLE, CHARACTER_STYLE):
            styles[index] = style
    return styles


def _style(style: bytes, file: WordFile) -> Style:
    base, kind = divmod(number(style, 2), 16)
    name, own = (
        ("", {}) if file.is_old else _definition(style, number(file.table, file.locate(Part.STYLES)[0] + 4), kind)
    )
    return Style(base, role_named(BUILT_IN.get(number(style) & 0xFFF, name)), own)


def _definition(style: bytes, at: int, kind: int) -> tuple[str, Properties]:
    """Its name, and its own properties of paragraphs and of characters."""
    name, at = counted_text(style, at)
    at, own = at + 2, {}
    if kind == PARAGRAPH_STYLE:
        size = number(style, at)
        own, at = sprm.parse(style[at + 4 : at + 2 + size], is_old=False), at + 2 + size + size % 2
    return name, own | sprm.parse(style[at + 2 : at + 2 + number(style, at)], is_old=False)


def _list_instances(file: WordFile, families: dict[int, str]) -> dict[int, tuple[int, dict[int, Level], list[int]]]:
    """By its number: each list's definition, its levels, and those of them that count anew."""
    definitions, data, instances = _list_definitions(file, families), file.part(Part.LIST_INSTANCES), {}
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
                levels[depth], at = _level(data, at, families, file)
            elif flags & RESTARTS:
                levels[depth] = levels.get(depth, Level())._replace(start=start)
            if flags & RESTARTS:
                restarts.append(depth)
        instances[index + 1] = definition, levels, restarts
    return instances


def _list_definitions(file: WordFile, families: dict[int, str]) -> dict[int, dict[int, Level]]:
    data = file.part(Part.LISTS)
    count = min(number(data), len(data) // LIST_SIZE)
    # The levels follow the part, outside its stated size.
    at = file.locate(Part.LISTS)[0] + 2 + LIST_SIZE * count
    definitions: dict[int, dict[int, Level]] = defaultdict(dict)
    for start in range(2, 2 + LIST_SIZE * count, LIST_SIZE):
        for depth in range(1 if number(data, start + 26, 1) & 1 else 9):
            definitions[number(data, start, 4)][depth], at = _level(file.table, at, families, file)
    return definitions


def _level(data: bytes, at: int, families: dict[int, str], file: WordFile) -> tuple[Level, int]:
    """An LVL, and where it ends."""
    font_at = at + LEVEL_SIZE + number(data, at + 25, 1)
    text_at = font_at + number(data, at + 24, 1)
    text, end = counted_text(data, text_at)
    pattern = re.sub("[\0-\x08]", lambda depth: f"%{ord(depth[0]) + 1}", text[:100])
    format, flags = NUMBER_FORMATS.get(number(data, at + 4, 1), "decimal"), number(data, at + 5, 1)
    if format == "bullet":
        family = families.get(sprm.parse(data[font_at:text_at], is_old=False).get(sprm.FONT, -1), "")
        pattern = PLAIN.named(family).shown(pattern)
    restarts_after = number(data, at + 26, 1) if flags & LIMITS_RESTART else 9
    indent = sprm.signed(sprm.parse(data[at + LEVEL_SIZE : font_at], is_old=False).get(sprm.INDENT, 0))
    language = windows_locale.get(number(file.main, 6), "").partition("_")[0]
    return Level(number(data, at, 4), format, pattern, bool(flags & IS_LEGAL), restarts_after, indent, language), end
