"""Word's fields. Each is a hidden code followed by a visible result, and can span paragraphs and hold others."""

import re
from dataclasses import dataclass, field

from mediacrawl_extractors.formats.office.inline import PLAIN, Font
from mediacrawl_extractors.text.symbol_fonts import UNKNOWN_SIGN, inserted_sign

HYPERLINK_CODE = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))(?:.*?\\l\s+"([^"]*)")?', re.IGNORECASE)
SYMBOL_CODE = re.compile(r'\s*SYMBOL\s+(?:0x([\da-f]{1,4})|(\d{1,5}))(?:.*?\\f\s+(?:"([^"]*)"|(\S+)))?', re.IGNORECASE)
OBJECT_CODE = re.compile(r"\s*(?:EMBED|CONTROL)")
BUTTON_CODE = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)", re.IGNORECASE | re.DOTALL)
EQUATION_CODE = re.compile(r"\s*EQ\s+(.*)", re.IGNORECASE | re.DOTALL)


@dataclass
class Field:
    code: list[str] = field(default_factory=list)
    result: list[str] | None = None
    # What a check box or a drop-down list shows. Neither has a result.
    value: str = ""
    font: Font = PLAIN
    # Where its result links to.
    url: str | None = None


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
    found = HYPERLINK_CODE.match(code)
    if not found or not (target := found[1] or found[2]):
        return None
    return f"{target}#{found[3]}" if found[3] else target
