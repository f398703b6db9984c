"""Applies a document's style sheets to its elements."""

import re
from contextlib import suppress
from operator import attrgetter

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from mediacrawl_extractors.formats.html.dom.css import HOVER, Rule, floats, sheet_of
from mediacrawl_extractors.formats.html.dom.looks import Look, look_of, own_style, with_attributes
from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.formats.html.dom.utilities import UTILITIES

REMOVING = re.compile(r"display\s*:\s*none[^;]*")
PHRASES = frozenset({"span", "strong", "b", "em", "time"})
FONT_STYLES = (("color", "color"), ("face", "font-family"))
MAX_SEARCHES, MAX_RULES_OF_A_NAME = 100, 50


class Sheets:
    def __init__(self, page: LexborHTMLParser, texts: list[str]) -> None:
        self._page, self._texts, self._popup_searches = page, texts, 0
        self._rules: dict[str, list[Rule]] = {}
        self._shown: set[str] = set()
        for sheet in map(sheet_of, texts):
            both = {name: self._rules[name] + sheet.rules[name] for name in sheet.rules.keys() & self._rules.keys()}
            self._rules |= sheet.rules
            self._rules |= {name: rules[-MAX_RULES_OF_A_NAME:] for name, rules in both.items()}
            self._shown |= sheet.shown
        self.has_rules = bool(self._rules)
        self._is_telling = {*self._rules, *self._shown, *UTILITIES}.__contains__
        self._known: dict[tuple[str, ...], tuple[list[Rule], Look]] = {}
        self._matches: dict[str, set[int]] = {}
        # The ids of the elements that a rule was found to select by their place. Others look as their names say.
        self.placed: set[int] = set()

    def look(self, node: LexborNode, tag: str, attributes: Attributes) -> Look:
        names = (attributes.get("class") or "").split()
        if "id" in attributes:
            names.append(f"#{attributes['id']}")
        key = tag, *filter(self._is_telling, names)
        rules, look = self._known.get(key) or self._known.setdefault(key, self._candidates(*key))
        style = attributes.get("style") or ""
        if tag == "font":
            style = "".join(f"{name}:{attributes[old]};" for old, name in FONT_STYLES if old in attributes) + style
        if not style and node.mem_id not in self.placed:
            return look
        matching = [it.declarations for it in rules if not it.selector or node.mem_id in self._matches[it.selector]]
        return look_of(with_attributes(";".join([*matching, style]), attributes))

    def _candidates(self, tag: str, *names: str) -> tuple[list[Rule], Look]:
        """With the look that they give wherever the element stands."""
        rules = [
            rule
            for name in (f"<{tag}", *names)
            for rule in self._rules.get(name, ())[-MAX_RULES_OF_A_NAME:]
            if rule.tag in (None, tag) and (tag in PHRASES or not rule.is_for_phrases)
        ]
        rules.sort(key=attrgetter("specificity"))
        # Under the pointer a list is a menu that unfolds, but a phrase is a tooltip.
        hovered = () if tag in PHRASES else (name + HOVER for name in names)
        if not self._shown.isdisjoint((*names, *hovered)) and not self._pops_up(tag, names, rules):
            # What another rule can show is only folded away.
            rules = [
                replace(it, declarations=REMOVING.sub("", it.declarations)) if "none" in it.declarations else it
                for it in rules
            ]
        rules = [it for it in rules if it.declarations and (not it.selector or self._found(it.selector))]
        rules.insert(0, Rule((0, 0, False), own_style(tag, names), None))
        return rules, look_of(";".join([it.declarations for it in rules if not it.selector]))

    def _pops_up(self, tag: str, names: tuple[str, ...], rules: list[Rule]) -> bool:
        """Whether it is a hidden phrase that would float over its sentence once it is shown."""
        if tag not in PHRASES or not any(REMOVING.search(it.declarations) for it in rules):
            return False
        self._popup_searches += len(names)
        return self._popup_searches < MAX_SEARCHES and any(floats(name, text) for name in names for text in self._texts)

    def _found(self, selector: str) -> set[int] | None:
        if selector not in self._matches and len(self._matches) < MAX_SEARCHES:
            found = self._matches[selector] = set()
            with suppress(SelectolaxError):
                found.update(node.mem_id for node in self._page.css(selector))
            self.placed |= found
        return self._matches.get(selector)
