"""Word's fields. Each is a hidden code followed by a visible result, and can span paragraphs and hold others."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from mediacrawl_extractors.formats.office.inline import PLAIN, Font
from mediacrawl_extractors.formats.office.ooxml import integer
from mediacrawl_extractors.formats.office.paragraphs import Role
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label
from mediacrawl_extractors.text.symbol_fonts import UNKNOWN_SIGN, inserted_sign

HYPERLINK_CODE = re.compile(r"\s*HYPERLINK\b", re.IGNORECASE)
# An argument, and the switch that it belongs to. Switches may stand before the address or after it.
LINK_ARGUMENT = re.compile(r'(?:\\([lot*])\s*)?(?:["“]([^"“”]*)["”]|([^\s\\"]\S*))|\\.')
SYMBOL_CODE = re.compile(r'\s*SYMBOL\s+(?:0x([\da-f]{1,4})|(\d{1,5}))(?:.*?\\f\s+(?:"([^"]*)"|(\S+)))?', re.IGNORECASE)
OBJECT_CODE = re.compile(r"\s*(?:EMBED|CONTROL)")
BUTTON_CODE = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)", re.IGNORECASE | re.DOTALL)
EQUATION_CODE = re.compile(r"\s*EQ\s+(.*)", re.IGNORECASE | re.DOTALL)
NUMBER_CODE = re.compile(r'\s*(AUTONUM(?:LGL|OUT)?\b|LISTNUM\b)\s*"?(\w*)', re.IGNORECASE)
NUMBER_SWITCH = re.compile(r'\\([els*])\s*"?([^\s"\\]*)')
FORMAT_SWITCHES = {
    "alphabetic": "lowerLetter",
    "ALPHABETIC": "upperLetter",
    "roman": "lowerRoman",
    "ROMAN": "upperRoman",
}
# The levels of Word's own lists, each as it writes its first item.
FIELD_LISTS = {
    "numberdefault": "1) a) i) (1) (a) (i) 1. a. i.",
    "outlinedefault": "I. A. 1. a) (1) (a) (i) (a) (i)",
}
FIRST_NUMBERS = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


@dataclass
class Field:
    code: list[str] = field(default_factory=list)
    result: list[str] | None = None
    # What a check box or a drop-down list shows. Neither has a result.
    value: str = ""
    font: Font = PLAIN
    # Where its result links to.
    url: str | None = None


class FieldNumbers:
    """Counts the fields AUTONUM and LISTNUM, which store no result."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        # For each kind of AUTONUM, the level of the last heading that had one.
        self._headings: dict[str, int] = {}

    def next(self, code: str, role: Role) -> str:
        """The number. Empty for other fields, and UNKNOWN_SIGN for one that continues a list of the document."""
        if not (found := NUMBER_CODE.match(code)):
            return ""
        kind, name, switches = found[1].upper(), found[2].lower(), dict(NUMBER_SWITCH.findall(code))
        if kind != "LISTNUM":
            return self._automatic(kind, switches, role)
        if not (levels := _field_levels(name)):
            return UNKNOWN_SIGN
        counts = self._counts[name]
        depth = min(max(integer(switches["l"]), 1), len(levels)) - 1 if "l" in switches else max(counts, default=0)
        if "s" in switches:
            counts[depth] = integer(switches["s"]) - 1
        return next_label(levels, counts, depth)[0]

    def _automatic(self, kind: str, switches: dict[str, str], role: Role) -> str:
        """A heading counts at its level, and other text one level below the last heading."""
        if role.kind == "heading":
            self._headings[kind] = max(role.level, 1)
        depth = min(self._headings.get(kind, 0) - (role.kind == "heading"), 8)
        if kind == "AUTONUMOUT":
            return next_label(_field_levels("outlinedefault"), self._counts[kind], depth)[0]
        format = FORMAT_SWITCHES.get(switches.get("*", ""), "decimal")
        levels = {at: level._replace(format=format) for at, level in _field_levels("legaldefault").items()}
        numbers = next_label(levels, self._counts[kind], depth)[0].split(".")[:-1]
        ending = "" if "e" in switches else switches.get("s", ".")[:1]
        return ".".join(numbers if kind == "AUTONUMLGL" else numbers[-1:]) + ending


def _field_levels(name: str) -> dict[int, Level]:
    if name == "legaldefault":
        return {depth: Level(pattern="".join(f"%{at + 1}." for at in range(depth + 1))) for depth in range(9)}
    return {
        depth: Level(1, FIRST_NUMBERS[first.strip("().")], re.sub(r"\w", f"%{depth + 1}", first))
        for depth, first in enumerate(FIELD_LISTS.get(name, "").split())
    }


def shown_by(code: str) -> str:
    """For the fields that show a part of their code, and store no result."""
    if symbol := SYMBOL_CODE.match(code):
        return inserted_sign(int(symbol[1], 16) if symbol[1] else int(symbol[2]), symbol[3] or symbol[4] or "")
    if code.strip() == "FORMCHECKBOX":
        # Its state was not saved.
        return UNKNOWN_SIGN
    return button[1].strip() if (button := BUTTON_CODE.match(code)) else ""


def link_target(code: str) -> str | None:
    """Where a field's code points, if it is a link out of the document."""
    if not (found := HYPERLINK_CODE.match(code)):
        return None
    arguments = reversed(LINK_ARGUMENT.findall(code, found.end()))
    values = {switch: quoted or bare for switch, quoted, bare in arguments if quoted or bare}
    return f"{values['']}#{values['l']}" if "" in values and "l" in values else values.get("")
