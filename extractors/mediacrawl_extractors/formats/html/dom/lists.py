"""Numbers the items of a list as a browser does."""

import re

from selectolax.lexbor import LexborNode

INTEGER = re.compile(r"\s*(-?[0-9]{1,9})")
TYPES = {
    "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A", "lower-roman": "i",
    "upper-roman": "I", "none": "", "disc": "", "circle": "", "square": "", "decimal": "1",
}  # fmt: skip
# Docutils says it with a class.
CLASSES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"),
    (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


class Numbering:
    def __init__(self, ordered: LexborNode, style: str | None) -> None:
        attributes = ordered.attributes
        named = CLASSES.get((attributes.get("class") or "").partition(" ")[0]) or attributes.get("type") or "1"
        # A sheet that takes the numbers away mostly draws its own.
        is_redrawn = style == "none" and "list-style" not in (attributes.get("style") or "")
        self._type = named if is_redrawn else TYPES.get(style or "", named)
        self._step = -1 if "reversed" in attributes else 1
        if start := INTEGER.match(attributes.get("start") or ""):
            self._next = int(start[1])
        else:
            self._next = 1 if self._step > 0 else sum(child.tag == "li" for child in ordered.iter())

    def marker(self, value: str | None) -> str | None:
        """That of the next item, which may state its own value."""
        number = int(stated[1]) if (stated := INTEGER.match(value or "")) else self._next
        self._next = number + self._step
        if self._type not in ("a", "A", "i", "I") or not 0 < number < 4000:
            return f"{number}." if self._type else None
        letters = _alphabetic(number) if self._type in "aA" else _roman(number)
        return f"{letters.upper() if self._type.isupper() else letters}."


def _alphabetic(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (_alphabetic(rest) if rest else "") + chr(ord("a") + last)


def _roman(number: int) -> str:
    letters = ""
    for value, sign in ROMAN:
        count, number = divmod(number, value)
        letters += sign * count
    return letters
