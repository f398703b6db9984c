"""Numbers the items of a Word document's lists. python-docx reads their definitions."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from mediacrawl_extractors.formats.office.docx.styles import VALUE, Formatting, Styles, W, child_value, language_in
from mediacrawl_extractors.formats.office.inline import (
    PLAIN,
)
from mediacrawl_extractors.formats.office.ooxml import integer, is_on
from mediacrawl_extractors.formats.office.paragraphs import NO_LABEL, Label
from mediacrawl_extractors.formats.office.word.numbering import Level, next_label
from mediacrawl_extractors.formats.office.word.numerals import format_like
from mediacrawl_extractors.io.safe_xml import Element


class ListDefinition(NamedTuple):
    """Lists with the same `counter` continue each other's numbers."""

    counter: int
    levels: dict[int, Level]
    # The level that each paragraph style is tied to.
    styles: dict[str, int]


class Lists:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[int, ListDefinition] = {}
        self._counts: dict[int, dict[int, int]] = defaultdict(dict)

    def label(self, look: Formatting) -> Label:
        """Each call advances the paragraph's list."""
        if not look.list_id:
            return NO_LABEL
        if look.list_id not in self._lists:
            self._lists[look.list_id] = self._start_list(look.list_id)
        counter, levels, styles = self._lists[look.list_id]
        level = styles.get(look.style_id, 0) if look.list_level is None else look.list_level
        return next_label(levels, self._counts[counter], level, look.indent)

    def _start_list(self, list_id: int) -> ListDefinition:
        instance = self._numbering.get(("num", list_id))
        counter, definition = self._definition_of(list_id)
        if definition is not None and (linked := child_value(definition, "numStyleLink")):
            counter, definition = self._definition_of(self._styles.style_look(linked).list_id)
        if instance is None or definition is None:
            return ListDefinition(-1, {}, {})
        numbered = ListDefinition(counter, {}, {})
        for each in (*definition.iter(W + "lvl"), *instance.iter(W + "lvl")):
            depth = integer(each.get(W + "ilvl"))
            numbered.levels[depth], style = self._level(each)
            numbered.styles.setdefault(style or "(none)", depth)
        for override in instance.lvlOverride_lst:
            if override.startOverride is not None:
                depth, start = integer(override.get(W + "ilvl")), integer(override.startOverride.get(VALUE))
                numbered.levels[depth] = numbered.levels.get(depth, Level())._replace(start=start)
                self._counts[counter].pop(depth, None)
        return numbered

    def _level(self, level: Element) -> tuple[Level, str]:
        """A list level, and the id of the paragraph style that is tied to it."""
        own = {str(each.tag).removeprefix(W): each for each in level}
        format, pattern, start, restart, style = (
            own.get(name, {}).get(VALUE, "") for name in ("numFmt", "lvlText", "start", "lvlRestart", "pStyle")
        )
        if (custom := level.find(f".//{W}numFmt[@{W}format]")) is not None:
            format = format_like(custom.get(W + "format"))
        elif format == "bullet":
            pattern = self._styles.font(own.get("rPr", ()), PLAIN, 1).shown(pattern[:100])
        is_legal = "isLgl" in own and is_on(own["isLgl"].get(VALUE, "on"))
        indent = Formatting().with_properties(own["pPr"]).indent if "pPr" in own else 0
        language = language_in([level]) or self._styles.default_language
        return Level(
            integer(start), format, pattern[:100], is_legal, integer(restart or "9"), indent or 0, language
        ), style

    def _definition_of(self, list_id: int) -> tuple[int, Any]:
        instance = self._numbering.get(("num", list_id))
        counter = -1 if instance is None else integer(child_value(instance, "abstractNumId"))
        return counter, self._numbering.get(("abstractNum", counter))

    @cached_property
    def _numbering(self) -> dict[tuple[str, int], Any]:
        # It takes as long to import as ten documents take to read, and many have no list.
        from docx.oxml.parser import element_class_lookup

        return {
            (name, integer(each.get(f"{W}{name}Id"))): each
            for each in self._styles.definitions("numbering", element_class_lookup)
            if (name := each.tag.removeprefix(W)) in ("num", "abstractNum")
        }
