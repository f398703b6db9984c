"""What a paragraph's style and numbering say about it: whether it is a heading, and its list label."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label
from mediacrawl_extractors.safe_xml import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BODY_LEVEL = "9"
MAX_INHERITANCE = 20


class Look(NamedTuple):
    outline_level: str = BODY_LEVEL
    list_id: str = "0"
    list_level: str = "0"

    def with_properties(self, properties: Element) -> "Look":
        found = {each.tag: each.get(W + "val") for each in _settings(properties)}
        return Look(
            found.get(W + "outlineLvl") or self.outline_level,
            found.get(W + "numId") or self.list_id,
            found.get(W + "ilvl") or self.list_level,
        )


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._main = main
        self._looks: dict[str, Look] = {"": Look()}
        self._levels: dict[str, tuple[str, dict[int, Level]]] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def describe(self, properties: Element) -> tuple[bool, str]:
        """Whether the paragraph is a heading, and its list label. Each call advances the paragraph's list."""
        style_id = _value(properties, "pStyle")
        if style_id not in self._looks:
            self._looks[style_id] = self._inherited_look(style_id)
        look = self._looks[style_id].with_properties(properties)
        return look.outline_level != BODY_LEVEL, self._label(look) if look.list_id != "0" else ""

    @cached_property
    def _styles(self) -> dict[str, Any]:
        from docx.oxml.parser import element_class_lookup

        for part in self._package.related(self._main, "styles"):
            with self._package.surviving_damage():
                styles = self._package.tree(part, element_class_lookup).iterchildren(W + "style")
                return {style.styleId: style for style in styles}
        return {}

    @cached_property
    def _definitions(self) -> dict[tuple[str, str], Element]:
        for part in self._package.related(self._main, "numbering"):
            with self._package.surviving_damage():
                root = self._package.tree(part)
                return {
                    (tag, each.get(f"{W}{tag}Id")): each
                    for tag in ("num", "abstractNum")
                    for each in root.iter(W + tag)
                }
        return {}

    def _inherited_look(self, style_id: str, depth: int = 0) -> Look:
        style = self._styles.get(style_id)
        if style is None or depth == MAX_INHERITANCE:
            return Look()
        look = self._inherited_look(style.basedOn_val, depth + 1)
        # Built-in styles keep their English names in every language.
        if re.fullmatch(r"heading \d|title", _value(style, "name").lower()):
            look = look._replace(outline_level="0")
        return look if style.pPr is None else look.with_properties(style.pPr)

    def _label(self, look: Look) -> str:
        if look.list_id not in self._levels:
            self._levels[look.list_id] = self._start_list(look.list_id)
        counter, levels = self._levels[look.list_id]
        return next_label(levels, self._counts[counter], _integer(look.list_level))

    def _start_list(self, list_id: str) -> tuple[str, dict[int, Level]]:
        """Lists of one definition count on from each other, unless one says where it starts."""
        instance = self._definitions.get(("num", list_id))
        counter = "" if instance is None else _value(instance, "abstractNumId")
        definition = self._definitions.get(("abstractNum", counter))
        if instance is None or definition is None:
            return "", {}
        levels = {
            _integer(each.get(W + "ilvl", "")): Level(
                _integer(_value(each, "start")), _value(each, "numFmt"), _value(each, "lvlText")[:100]
            )
            for each in (*definition.iter(W + "lvl"), *instance.iter(W + "lvl"))
        }
        for start in instance.iter(W + "startOverride"):
            depth = _integer(start.getparent().get(W + "ilvl", ""))
            levels[depth] = levels.get(depth, Level())._replace(start=_integer(start.get(W + "val", "")))
            self._counts[counter].pop(depth, None)
        return counter, levels


def _settings(properties: Element) -> list[Element]:
    """Only direct ones: a tracked change keeps the former settings further down."""
    found = list(properties.iterchildren(W + "outlineLvl"))
    for numbering in properties.iterchildren(W + "numPr"):
        found.extend(numbering)
    return found


def _value(parent: Element, name: str) -> str:
    return next((str(child.get(W + "val", "")) for child in parent.iterchildren(W + name)), "")


def _integer(text: str) -> int:
    return int(text) if text.isdecimal() else 0
