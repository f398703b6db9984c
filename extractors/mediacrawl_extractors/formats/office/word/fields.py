"""Word's fields. Each is a hidden code followed by a visible result, and can span paragraphs and hold others."""

import re
from dataclasses import dataclass, field

HYPERLINK_CODE = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))(?:.*?\\l\s+"([^"]*)")?', re.IGNORECASE)
SYMBOL_CODE = re.compile(r'\s*SYMBOL\s+(\d{1,3})\s+\\f\s+"?Symbol')
EQUATION_CODE = re.compile(r"\s*EQ\s+(.*)", re.IGNORECASE | re.DOTALL)


@dataclass
class Field:
    code: list[str] = field(default_factory=list)
    result: list[str] | None = None
    # The chosen entry of a drop-down list, which has no result text.
    value: str = ""
    # Where its result links to.
    url: str | None = None


def link_target(code: str) -> str | None:
    """Where a field's code points, if it is a link out of the document."""
    found = HYPERLINK_CODE.match(code)
    if not found or not (target := found[1] or found[2]):
        return None
    return f"{target}#{found[3]}" if found[3] else target
