"""Numbers the items of a list as a browser does."""

import re

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.formats.html.dom.looks import OUTLINE
from mediacrawl_extractors.formats.html.dom.pictures import Attributes

# Editors keep their lists flat, and indent by a class: Google Docs, Quill and Draft.js.
INDENT, LEVELS = re.compile(r"(?:lst-kix_\w+-|ql-indent-|Default-depth)(\d)\b"), frozenset("123456789")
# Quill puts these into an <ol> too. Each has the sign that it shows.
QUILL_BULLETS: dict[str | None, str] = {"bullet": "", "checked": check_box(True), "unchecked": check_box(False)}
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
    def __init__(self, ordered: LexborNode, style: str | None, outer: str) -> None:
        """`outer` is the number of the item that holds the list."""
        attributes = ordered.attributes
        named = CLASSES.get((attributes.get("class") or "").partition(" ")[0]) or attributes.get("type") or "1"
        # A sheet that takes the numbers away mostly draws its own.
        is_redrawn = style == "none" and "list-style" not in (attributes.get("style") or "")
        self._type = named if is_redrawn else TYPES.get(style or "", named)
        self._step, self._outer = -1 if "reversed" in attributes else 1, outer
        if start := INTEGER.match(attributes.get("start") or ""):
            first = int(start[1])
        else:
            first = 1 if self._step > 0 else sum(child.tag == "li" for child in ordered.iter())
        # The next number at each indent.
        self._next = [first]

    def marker(self, item: Attributes, style: str | None, indent: int) -> str | None:
        """That of the next item, which may state its own value, type or style."""
        if item.get("data-list") in QUILL_BULLETS:
            return None
        self._next = [*self._next, *[1] * indent][: indent + 1]
        number = int(stated[1]) if (stated := INTEGER.match(item.get("value") or "")) else self._next[indent]
        self._next[indent] = number + self._step
        if style == OUTLINE:
            return f"{self._outer}{number}."
        kind = TYPES.get(style or "") or item.get("type") or ("1ai"[indent % 3] if indent else self._type)
        if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
            return f"{number}." if kind else None
        letters = _alphabetic(number) if kind in "aA" else _roman(number)
        return f"{letters.upper() if kind.isupper() else letters}."


def indent_of(attributes: Attributes, depth: int) -> int:
    """How many levels deeper a list or an item is shown than the `depth` at which its markup stands."""
    if (level := attributes.get("aria-level") or attributes.get("data-aria-level")) in LEVELS:
        return max(int(level or 0) - depth, 0)
    classes = attributes.get("class") or ""
    found = ("kix" in classes or "ql-" in classes or "depth" in classes) and INDENT.search(classes)
    return max(int(found[1]) + 1 - depth, 0) if found else 0


def _alphabetic(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (_alphabetic(rest) if rest else "") + chr(ord("a") + last)


def _roman(number: int) -> str:
    letters = ""
    for value, sign in ROMAN:
        count, number = divmod(number, value)
        letters += sign * count
    return letters
