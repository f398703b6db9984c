"""What an element's tag and its CSS declarations change in the words that a reader sees."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from msgspec import Struct

from mediacrawl_extractors.formats.html.dom.utilities import style_of
from mediacrawl_extractors.text.symbol_fonts import symbol_font

# The bits of a face, which an element hands down to the text within it.
STRONG, EMPHASIS, STRUCK, KEEPS_LINES = 1, 2, 4, 8
# Further bits say that a sheet sets the phrases with this tag apart, as ".card span" may.
PARTED = {tag: 16 << at for at, tag in enumerate(("span", "strong", "b", "em", "time", "small"))}
# Ways to hide, from the one that a script is likeliest to undo.
FADED, INVISIBLE, REMOVED = 1, 2, 3
# The list style of numbers such as "2.1.", which a sheet makes with counters().
OUTLINE = "outline"

DECLARATION = re.compile(r"(?:^|;)\s*+([a-z-]++)\s*+:([^;!]*+)(!\s*+important)?")
BROWSER_STYLES = {
    **dict.fromkeys(("b", "strong"), "font-weight:bold"),
    **dict.fromkeys(("i", "em"), "font-style:italic"),
    **dict.fromkeys(("s", "strike", "del"), "text-decoration:line-through"),
}
BOLD, LIGHT = re.compile(r"\b(?:bold(?:er)?|[6-9]00)(?:\s|$)"), re.compile(r"normal|lighter|[1-5]00")
NOTHING, SPECK = re.compile(r"0(?:\.0*)?[a-z%]*"), re.compile(r"0(?:\.0*)?[a-z%]*|[01](?:\.\d+)?p[xt]")
FAR_OFF = re.compile(r"-\d{4,}px|-\d{3,}em")
GAP = re.compile(r"(?:[4-9]|[1-9]\d+)(?:\.\d+)?p[xt]|(?:0?\.(?:25|[3-9])|[1-9]\d*+\.?)\d*r?em")
ATTRIBUTE = re.compile(r"attr\(([a-z-]+)\)")
MONOSPACE = re.compile("mono|courier|consolas|menlo")
RGB, WHITE = re.compile(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(?:,1)?\)"), "ffffff"
BOXES = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")


class Look(Struct, frozen=True, gc=False):
    hiding: int = 0
    # Its own text is too small to read. An element within it may have another size.
    is_tiny: bool = False
    gains: int = 0
    loses: int = 0
    # Whether it stands apart from the words around it, and whether its children do.
    is_apart: bool = False
    parts_children: bool = False
    # The sides on which its margin is as wide as a space.
    gaps: tuple[str, ...] = ()
    shift: str | None = None
    is_listing: bool = False
    list_style: str | None = None
    # The signs or words that a sheet generates at its start and its end.
    before: str = ""
    after: str = ""
    # Whether only its `visibility` hides it, which an element within it may undo.
    is_veiled: bool = False
    colour: str = ""
    background: str = ""
    symbol_font: str = ""


PLAIN = Look()


def own_style(tag: str, classes: Collection[str]) -> str:
    """The declarations that an element has without any sheet."""
    return ";".join([BROWSER_STYLES.get(tag, ""), *style_of(tag, classes)])


@lru_cache(4096)
def look_of(declarations: str) -> Look:
    """Later declarations win, unless an earlier one is important."""
    found = sorted(DECLARATION.findall(declarations.lower()), key=lambda each: bool(each[2]))
    values = {name.removesuffix("-line").removesuffix("-type"): value.strip() for name, value, _ in found}

    def value(*names: str) -> str:
        return next((values[name] for name in names if name in values), "")

    weight, slant, spacing = value("font-weight", "font"), value("font-style", "font"), value("white-space")
    gains = (
        STRONG * bool(BOLD.search(weight))
        + EMPHASIS * ("italic" in slant or "oblique" in slant)
        + STRUCK * ("line-through" in value("text-decoration"))
        + KEEPS_LINES * spacing.startswith(("pre", "break-spaces"))
        + sum(bit for tag, bit in PARTED.items() if f"parts-{tag}" in values)
    )
    loses = (
        STRONG * bool(LIGHT.fullmatch(weight))
        + EMPHASIS * (slant == "normal")
        + KEEPS_LINES * (spacing in ("normal", "nowrap"))
    )
    look = Look(
        hiding := _hiding(values),
        bool(SPECK.fullmatch(value("font-size"))),
        gains,
        loses,
        value("display") in BOXES or value("float") in ("left", "right"),
        value("display").endswith(("flex", "grid")),
        tuple(side for side in ("left", "right") if GAP.fullmatch(value(f"margin-{side}"))),
        value("vertical-align") if value("vertical-align") in ("super", "sub") else None,
        bool(gains & KEEPS_LINES and MONOSPACE.search(value("font-family", "font"))),
        value("list-style").partition(" ")[0] or None,
        _generated(value("before")),
        _generated(value("after")),
        hiding == INVISIBLE and not _hiding(values | {"visibility": ""}),
        colour_of(value("color")),
        # Two that differ are no one colour.
        " ".join({colour_of(values[name]) for name in ("background", "background-color") if name in values}),
        symbol_font(value("font-family").partition(",")[0]),
    )
    return PLAIN if look == PLAIN else look


def as_generated(side: str, content: str) -> str:
    """As a declaration, in a form that keeps its capitals and semicolons."""
    return f"{side}:{content if ATTRIBUTE.fullmatch(content) else content.encode().hex()}"


def with_attributes(declarations: str, attributes: Mapping[str, str | None]) -> str:
    """Fills in what is generated from an element's attributes."""
    return ATTRIBUTE.sub(lambda found: (attributes.get(found[1]) or "").strip().encode().hex(), declarations)


def _generated(value: str) -> str:
    try:
        return bytes.fromhex(value).decode()
    except ValueError:
        return ""


def colour_of(value: str) -> str:
    """One spelling for the common ways to write a colour."""
    value = value.replace(" ", "").lower()
    if parts := RGB.fullmatch(value):
        return "".join(f"{int(part):02x}" for part in parts.groups())
    if len(value) == 4 and value[0] == "#":
        return "".join(digit * 2 for digit in value[1:])
    return {"white": WHITE, "black": "000000"}.get(value) or value.removeprefix("#")


def _hiding(values: dict[str, str]) -> int:
    def has(pattern: re.Pattern[str], *names: str) -> bool:
        return any(pattern.fullmatch(values.get(name, "")) for name in names)

    if values.get("display") == "none":
        return REMOVED
    is_off_screen = values.get("position") in ("absolute", "fixed") and has(FAR_OFF, "left", "top")
    if is_off_screen or values.get("visibility") in ("hidden", "collapse"):
        return INVISIBLE
    is_shut = values.get("overflow") == "hidden" and has(NOTHING, "height", "max-height", "width", "max-width")
    # Transparent letters may be filled with their background.
    is_clear = values.get("color") == "transparent" and not any("background-clip" in name for name in values)
    return FADED if is_shut or is_clear or has(NOTHING, "opacity") else 0
