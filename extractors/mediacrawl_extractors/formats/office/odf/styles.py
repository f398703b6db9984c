"""What styles say about a paragraph or a span."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.formats.office.inline import (
    BACKED,
    EMPHASIS,
    HIDDEN,
    LOWERED,
    RAISED,
    STRONG,
    STRUCK,
    WHITE,
    Font,
)
from mediacrawl_extractors.formats.office.odf.names import DRAW, FO, HREF, PRESENTATION, STYLE, SVG, TABLE, TEXT
from mediacrawl_extractors.formats.office.paragraphs import BODY, Role, role_named
from mediacrawl_extractors.formats.office.pictures import longest_side
from mediacrawl_extractors.io.safe_xml import Element

MAX_INHERITANCE = 20
# How far text is raised, and then its size, in percent of the font's height.
POSITION = re.compile(r"(super|sub|-?\d+)\S*(?: +(\d+))?")
LEAST_SHIFT = 25
# By attribute: the style, and the values that turn it on.
SWITCHES = {
    FO + "font-weight": (STRONG, ("bold", "600", "700", "800", "900")),
    FO + "font-style": (EMPHASIS, ("italic", "oblique")),
    TEXT + "display": (HIDDEN, ("none",)),
    FO + "color": (WHITE, ("#ffffff", "#FFFFFF")),
}
# What gives a ground or an edge, and the values that give none.
BACKINGS = (
    FO + "background-color", DRAW + "fill", HREF, FO + "text-shadow", STYLE + "text-outline", STYLE + "font-relief",
    STYLE + "use-window-font-color",
)  # fmt: skip
CLEAR = ("transparent", "#ffffff", "#FFFFFF", "none", "false")
HIDING = {"table": (TABLE + "display", "false"), "drawing-page": (PRESENTATION + "visibility", "hidden")}
STRIKES = STYLE + "text-line-through-style", STYLE + "text-line-through-type"


class Style(NamedTuple):
    parent: str | None
    role: Role | None
    family: str | None
    shift: int | None
    # Whether it turns each of the styles that it names on or off.
    switches: dict[int, bool]
    # What it says of a shape.
    graphics: dict[str, str]
    indent: str | None
    list_style: str | None


class Styles:
    def __init__(self) -> None:
        self._styles: dict[tuple[str, str | None], Style] = {}
        self._families: dict[str, str] = {}
        # The styles of hidden sheets and slides.
        self.hiding: set[str] = set()
        self._fonts: dict[tuple[str, str | None, Font], Font] = {}

    def add(self, root: Element) -> None:
        for face in root.iter(STYLE + "font-face"):
            self._families[face.get(STYLE + "name")] = face.get(SVG + "font-family")
        for style in root.iter(STYLE + "style"):
            name, text = style.get(STYLE + "name", ""), style.find(STYLE + "text-properties")
            look = {} if text is None else text.attrib
            family, face = style.get(STYLE + "family"), look.get(STYLE + "font-name", "")
            if family in HIDING and any(HIDING[family] in each.items() for each in style):
                self.hiding.add(name)
            self._styles[family, name] = Style(
                style.get(STYLE + "parent-style-name"),
                role_named(style.get(STYLE + "display-name") or name.replace("_20_", " ")),
                look.get(FO + "font-family") or self._families.get(face) or face,
                _shift(look.get(STYLE + "text-position", "")),
                _switches(look) | ({BACKED: True} if is_backed(style) else {}),
                next((dict(each.attrib) for each in style.iterchildren(STYLE + "graphic-properties")), {}),
                next(
                    (each.get(FO + "margin-left") for each in style.iterchildren(STYLE + "paragraph-properties")), None
                ),
                style.get(STYLE + "list-style-name"),
            )

    def role(self, name: str | None) -> Role:
        return next((style.role for style in self._lineage("paragraph", name) if style.role), BODY)

    def is_numbered(self, name: str | None) -> bool:
        """A heading loses its number by an empty list style."""
        stated = (style.list_style for style in self._lineage("paragraph", name) if style.list_style is not None)
        return next(stated, None) != ""

    def indent(self, name: str | None) -> int | None:
        """Only that of the style itself overrides a list's."""
        style = self._styles.get(("paragraph", name))
        return twips(style.indent) if style and style.indent else None

    def font(self, family: str, name: str | None, outer: Font) -> Font:
        if (family, name, outer) not in self._fonts:
            font = outer
            for style in reversed(list(self._lineage(family, name))):
                font = font.named(style.family) if style.family else font
                font = font if style.shift is None else font.shifted(style.shift)
                for switch, is_on in style.switches.items():
                    font = font.switched(switch, is_on)
            self._fonts[family, name, outer] = font
        return self._fonts[family, name, outer]

    def graphic_setting(self, name: str | None, attribute: str) -> str | None:
        return next(filter(None, (style.graphics.get(attribute) for style in self._lineage("graphic", name))), None)

    def _lineage(self, family: str, name: str | None) -> Iterator[Style]:
        for _ in range(MAX_INHERITANCE):
            if (style := self._styles.get((family, name))) is None:
                return
            yield style
            name = style.parent


def twips(length: str) -> int:
    return round(20 * longest_side(f"width:{length[:30]}"))


def is_backed(style: Element) -> bool:
    return any(
        name in BACKINGS and value not in CLEAR for each in style.iterdescendants() for name, value in each.items()
    )


def _switches(look: Element) -> dict[int, bool]:
    found = {switch: value in values for name, (switch, values) in SWITCHES.items() if (value := look.get(name))}
    if lines := [value for value in map(look.get, STRIKES) if value]:
        found[STRUCK] = "none" not in lines
    return found


def _shift(position: str) -> int | None:
    if not (found := POSITION.match(position[:30])):
        return None
    if found[1] in ("super", "sub"):
        return RAISED if found[1] == "super" else LOWERED
    return int(found[1]) if abs(int(found[1])) >= LEAST_SHIFT or int(found[2] or 100) < 100 else 0
