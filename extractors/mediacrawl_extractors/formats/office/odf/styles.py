"""What styles say about a paragraph or a span."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.formats.office.inline import LOWERED, RAISED, Font
from mediacrawl_extractors.formats.office.odf.names import FO, STYLE
from mediacrawl_extractors.formats.office.paragraphs import BODY, Role, role_named
from mediacrawl_extractors.io.safe_xml import Element

MAX_INHERITANCE = 20
# How far text is raised, and then its size, in percent of the font's height.
POSITION = re.compile(r"(super|sub|-?\d+)\S*(?: +(\d+))?")
LEAST_SHIFT = 25


class Style(NamedTuple):
    parent: str | None
    role: Role | None
    family: str | None
    shift: int | None


class Styles:
    def __init__(self) -> None:
        self._styles: dict[tuple[str, str | None], Style] = {}
        self._fonts: dict[tuple[str, str | None, Font], Font] = {}

    def add(self, root: Element) -> None:
        for style in root.iter(STYLE + "style"):
            name, text = style.get(STYLE + "name", ""), style.find(STYLE + "text-properties")
            look = {} if text is None else text.attrib
            self._styles[style.get(STYLE + "family"), name] = Style(
                style.get(STYLE + "parent-style-name"),
                role_named(style.get(STYLE + "display-name") or name.replace("_20_", " ")),
                # A font that is declared twice gets a number.
                (look.get(FO + "font-family") or look.get(STYLE + "font-name", "")).strip("'0123456789") or None,
                _shift(look.get(STYLE + "text-position", "")),
            )

    def role(self, name: str | None) -> Role:
        return next((style.role for style in self._lineage("paragraph", name) if style.role), BODY)

    def font(self, family: str, name: str | None, outer: Font) -> Font:
        if (family, name, outer) not in self._fonts:
            font = outer
            for style in reversed(list(self._lineage(family, name))):
                font = font.named(style.family) if style.family else font
                font = font if style.shift is None else font.shifted(style.shift)
            self._fonts[family, name, outer] = font
        return self._fonts[family, name, outer]

    def _lineage(self, family: str, name: str | None) -> Iterator[Style]:
        for _ in range(MAX_INHERITANCE):
            if (style := self._styles.get((family, name))) is None:
                return
            yield style
            name = style.parent


def _shift(position: str) -> int | None:
    if not (found := POSITION.match(position[:30])):
        return None
    if found[1] in ("super", "sub"):
        return RAISED if found[1] == "super" else LOWERED
    return int(found[1]) if abs(int(found[1])) >= LEAST_SHIFT or int(found[2] or 100) < 100 else 0
