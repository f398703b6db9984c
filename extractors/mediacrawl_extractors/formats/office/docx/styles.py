"""What styles and settings say about a paragraph, a run or a section."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from mediacrawl_extractors.formats.office.inline import (
    BACKED,
    DOUBLY_STRUCK,
    EMPHASIS,
    HIDDEN,
    LEAST_SHIFT,
    PLAIN,
    SHIFTS,
    STRONG,
    STRUCK,
    WHITE,
    Font,
)
from mediacrawl_extractors.formats.office.ooxml import Package, integer, is_on
from mediacrawl_extractors.formats.office.paragraphs import BODY, Role, role_named
from mediacrawl_extractors.formats.office.word import MAX_INHERITANCE
from mediacrawl_extractors.formats.office.word.numbering import NoteNumbering
from mediacrawl_extractors.io.safe_xml import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = W + "val"
SWITCHES = {
    W + "b": STRONG,
    W + "i": EMPHASIS,
    W + "strike": STRUCK,
    W + "dstrike": DOUBLY_STRUCK,
    W + "vanish": HIDDEN,
}
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
# Shading, outlines and the like, against which white text is visible.
EFFECTS = frozenset((
    *(W + name for name in ("shd", "highlight", "outline", "shadow", "emboss", "imprint")),
    *(W14 + name for name in ("textOutline", "textFill", "glow", "shadow")),
))  # fmt: skip
BACKDROPS = (W + "background", "{*}anchor", W + "pict", W + "object", W + "framePr", W + "tblpPr")
FONT_SETTINGS = {*SWITCHES, *EFFECTS, *(W + name for name in ("rStyle", "rFonts", "vertAlign", "position", "color"))}


class Formatting(NamedTuple):
    role: Role = BODY
    list_id: int = 0
    list_level: int | None = None
    font: Font = PLAIN
    style_id: str = ""
    # None unless it overrides the indent of its list level.
    indent: int | None = None

    def with_properties(self, properties: Element) -> "Formatting":
        """Only direct children count, since a tracked change keeps the former properties further down."""
        look = self
        for setting in properties.iterchildren(W + "outlineLvl", W + "numPr", W + "shd", W + "ind"):
            if setting.tag == W + "shd":
                look = look._replace(font=look.font.backed(not _is_clear(setting)))
            elif setting.tag == W + "outlineLvl":
                look = look._replace(role=look.role.outlined(integer(setting.get(VALUE))))
            elif setting.tag == W + "numPr":
                look = look._replace(indent=None)
            elif left := setting.get(W + "left") or setting.get(W + "start"):
                look = look._replace(indent=integer(left))
            for each in setting.iterchildren(W + "numId", W + "ilvl"):
                number = integer(each.get(VALUE))
                look = look._replace(list_id=number) if each.tag == W + "numId" else look._replace(list_level=number)
        return look


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._main = main
        self._looks: dict[str, Formatting] = {}
        self._tables: dict[str, dict[str, int]] = {}

    def look(self, properties: Element | None) -> Formatting:
        """The formatting of a paragraph with these properties."""
        if properties is None:
            return self.style_look(self._default_style)
        return self.style_look(child_value(properties, "pStyle") or self._default_style).with_properties(properties)

    def font(self, properties: Element, font: Font, depth: int = 0) -> Font:
        """The font of a run with these properties, given the font of its paragraph."""
        for setting in properties:
            if (tag := setting.tag) not in FONT_SETTINGS:
                continue
            value = setting.get(VALUE, "on")
            if tag in SWITCHES:
                font = font.switched(SWITCHES[tag], is_on(value))
            elif tag == W + "rFonts":
                family = setting.get(W + "asciiTheme") or setting.get(W + "ascii") or setting.get(W + "hAnsi")
                font = font.named(family) if family else font
            elif tag == W + "color":
                font = font.switched(WHITE, value.upper() == "FFFFFF")
            elif tag in EFFECTS:
                font = font.backed(not _is_clear(setting))
            elif tag == W + "vertAlign":
                font = font.shifted(SHIFTS.get(value, 0))
            elif tag == W + "position":
                font = font if font.shift else font.shifted(integer(value) / 2, LEAST_SHIFT)
            elif not depth:
                own = self.style_look(value).font
                # Italic words in an italic paragraph are upright.
                styles = (font.styles ^ own.styles ^ self._default_font.styles) % WHITE
                styles |= own.styles & WHITE | (font.styles | own.styles) & BACKED
                font = Font(*(own if any(own[:3]) else font)[:3], styles)
        return font

    def table_switches(self, table: Element) -> dict[str, int]:
        """What a table's style strikes or hides, by region. Its bold and italics are only decoration."""
        name = next((child_value(own, "tblStyle") for own in table.iterchildren(W + "tblPr")), "")
        if name not in self._tables:
            lineage = [name]
            while len(lineage) < MAX_INHERITANCE and (style := self._styles.get(lineage[-1])) is not None:
                lineage.append(child_value(style, "basedOn"))
            fonts: defaultdict[str, Font] = defaultdict(Font)
            for style in (self._styles[each] for each in reversed(lineage) if each in self._styles):
                for properties in style.iter(W + "rPr"):
                    holder = properties.getparent()
                    region = "wholeTable" if holder.tag == W + "style" else holder.get(W + "type", "")
                    fonts[region] = self.font(properties, fonts[region], 1)
            found = {region: font.styles & (STRUCK | DOUBLY_STRUCK | HIDDEN) for region, font in fonts.items()}
            self._tables[name] = {region: styles for region, styles in found.items() if styles}
        return self._tables[name]

    def note_numbering(self, kind: str, section: Iterable[Element]) -> NoteNumbering:
        """By the properties of its section, or else by the document's settings."""
        stated = [each for each in (*section, *self._settings) if each.tag == f"{W}{kind}Pr"]
        format, start, restart = (
            next(filter(None, (child_value(each, name) for each in stated)), "")
            for name in ("numFmt", "numStart", "numRestart")
        )
        return NoteNumbering(format, integer(start), restart == "eachSect")

    def sets_apart(self, pages: str, section: Element) -> bool:
        """Whether the "first", "even" or "default" pages of a section have a header and footer of their own."""
        if pages not in ("first", "even"):
            return True
        settings, name = (section, "titlePg") if pages == "first" else (self._settings, "evenAndOddHeaders")
        return any(each.tag == W + name and is_on(each.get(VALUE, "on")) for each in settings)

    def has_backdrop(self, document: Element) -> bool:
        """Whether something may lie behind any text on a page."""
        parts = (part for kind in ("header", "footer") for part in self._package.related(self._main, kind))
        with self._package.surviving_damage():
            roots = chain([document], map(self._package.tree, parts))
            return any(True for root in roots for _ in root.iter(*BACKDROPS))
        return True

    def definitions(self, kind: str, classes: object = None) -> list[Any]:
        for part in self._package.companions(self._main, kind):
            with self._package.surviving_damage():
                return list(self._package.tree(part, classes))
        return []

    @cached_property
    def _sheet(self) -> list[Any]:
        return self.definitions("styles")

    @cached_property
    def _settings(self) -> list[Any]:
        return self.definitions("settings")

    @cached_property
    def _styles(self) -> dict[str, Any]:
        return {style.get(W + "styleId"): style for style in self._sheet if style.tag == W + "style"}

    @cached_property
    def _default_style(self) -> str:
        defaults = (name for name, style in self._styles.items() if is_on(style.get(W + "default")))
        return next((name for name in defaults if self._styles[name].get(W + "type") == "paragraph"), "")

    @cached_property
    def _default_font(self) -> Font:
        defaults = [part for part in self._sheet if part.tag == W + "docDefaults"]
        fonts = (Font(styles=self.font(each, PLAIN, 1).styles) for part in defaults for each in part.iter(W + "rPr"))
        return next(fonts, PLAIN).backed(not all(_is_clear(each) for part in defaults for each in part.iter(W + "shd")))

    @cached_property
    def default_language(self) -> str:
        defaults = [part for part in self._sheet if part.tag == W + "docDefaults"]
        return language_in([self._styles[self._default_style]] if self._default_style else []) or language_in(defaults)

    def style_look(self, style_id: str, depth: int = 0) -> Formatting:
        if style_id not in self._looks:
            self._looks[style_id] = self._inherited_look(style_id, depth)
        return self._looks[style_id]

    def _inherited_look(self, style_id: str, depth: int) -> Formatting:
        style = self._styles.get(style_id)
        if style is None or depth == MAX_INHERITANCE:
            # Scripts name built-in styles without defining them.
            return Formatting(role_named(style_id) or BODY, font=self._default_font)
        base = self.style_look(child_value(style, "basedOn"), depth + 1)
        font = self.font(next(style.iterchildren(W + "rPr"), ()), base.font, 1)
        # The default style's typeface is that of all the text, so even a monospaced one does not mean code.
        font = Font(styles=font.styles) if is_on(style.get(W + "default")) else font
        named = role_named(child_value(style, "name"))
        look = base._replace(role=named or base.role, font=font, style_id=style_id)
        return next(map(look.with_properties, style.iterchildren(W + "pPr")), look)


def _is_clear(effect: Element) -> bool:
    is_unfilled = effect.tag == W + "shd" and effect.get(W + "fill", "auto").upper() in ("AUTO", "FFFFFF")
    return is_unfilled and effect.get(VALUE) in ("clear", "nil")


def child_value(parent: Element, name: str) -> str:
    for child in parent.iterchildren(W + name):
        return str(child.get(VALUE, ""))
    return ""


def language_in(holders: list[Element]) -> str:
    return next((str(each.get(VALUE, "")) for holder in holders for each in holder.iter(W + "lang")), "")
