"""Applies the few rules of a document's own style sheets that change what it says."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from mediacrawl_extractors.formats.html.dom.looks import Look, look_of, own_style
from mediacrawl_extractors.formats.html.dom.pictures import Attributes

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
# A sheet's `visibility` and `opacity` mostly wait for an animation, so they do not count.
TELLING = re.compile(
    r"(?<![\w-])(?:display|float|font-(?:weight|style)|text-decoration(?:-line)?|white-space|list-style(?:-type)?"
    r"|vertical-align(?=\s*:\s*su))\s*:[^;]*"
)
REMOVING, SHOWING = re.compile(r"display\s*:\s*none[^;]*"), re.compile(r"display\s*+:\s*+(?!none)")
# Only these are worth a search of the page, which a selector with more than a tag and a class needs.
WEIGHTY = re.compile(r"display\s*:\s*none|line-through|white-space\s*:\s*pre|-(?:alpha|latin|roman)")
# So are these, for the elements that would otherwise run into their neighbours.
PARTING, PHRASES = re.compile(r"display\s*:\s*block|float\s*:\s*[lr]"), frozenset({"span", "strong", "b", "em", "time"})
WIDTH_LIMIT = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d{1,5}(?:\.\d+)?)(px|r?em)\s*\)")
SCREEN_WIDTH, EM = 1280, 16
GENERATED = re.compile(r"(.*?)::?(before|after)", re.DOTALL)
CONTENT = re.compile(r"""(?<![\w-])content\s*:\s*["']\s?(?:\\([0-9a-fA-F]{2,5})|(\S))\s*["']""")
# Other generated content is ornament. The first two are Font Awesome's.
SIGNS = {"\uf00c": "✓", "\uf00d": "✗", **{sign: sign for sign in "✓✔✅☑☒☐✗✘✕✖❌$€£¥%"}}
NAME = r"(?:[\w-]|\\.)++"
SIMPLE = re.compile(rf"([a-z][a-z0-9]*+)?([.#]{NAME})?")
BRACKETS, PSEUDO_ELEMENT = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]"), re.compile(r"::|:(?:before|after|first-l)")
MAX_SEARCHES, MAX_RULES_OF_A_NAME, MAX_SELECTOR = 100, 50, 300


class Rule(NamedTuple):
    specificity: tuple[int, int, bool]
    declarations: str
    # The tag that it asks for, and its selector if that asks for more than the tag and one name.
    tag: str | None
    selector: str | None
    is_for_phrases: bool = False


class Sheets:
    def __init__(self, page: LexborHTMLParser, texts: Iterable[str]) -> None:
        self._page = page
        # By the class, the id or else the tag of the elements that each may apply to.
        self.rules: dict[str, list[Rule]] = {}
        # The names that some rule shows, perhaps only in another state or on another screen.
        self._shown: set[str] = set()
        for text in texts:
            rules, shown = _parsed(text)
            self._shown |= shown
            for name, rule in rules:
                self.rules.setdefault(name, []).append(rule)
        self._known: dict[tuple[str, str | None, str | None], tuple[list[Rule], Look | None]] = {}
        self._matches: dict[str, set[int]] = {}

    def look(self, node: LexborNode, tag: str, attributes: Attributes) -> Look:
        identifier = attributes.get("id")
        key = tag, attributes.get("class"), identifier if identifier and f"#{identifier}" in self.rules else None
        rules, look = self._known.get(key) or self._known.setdefault(key, self._candidates(*key))
        if look and "style" not in attributes:
            return look
        matching = [
            rule.declarations for rule in rules if not rule.selector or node.mem_id in self._found(rule.selector)
        ]
        return look_of(";".join([*matching, attributes.get("style") or ""]))

    def _candidates(self, tag: str, classes: str | None, identifier: str | None) -> tuple[list[Rule], Look | None]:
        """With the look that they give, unless that depends on the element's place."""
        names = [f".{name}" for name in (classes or "").split()] + ([f"#{identifier}"] if identifier else [])
        own = Rule((0, 0, False), own_style(tag, classes), None, None)
        if self.rules.keys().isdisjoint((tag, *names)):
            return [own], look_of(own.declarations)
        found = (rule for name in (tag, *names) for rule in self.rules.get(name, ())[-MAX_RULES_OF_A_NAME:])
        fitting = (it for it in found if it.tag in (None, tag) and (tag in PHRASES or not it.is_for_phrases))
        rules = sorted(fitting, key=lambda rule: rule.specificity)
        if not self._shown.isdisjoint(names):
            # What another rule can show is only folded away.
            rules = [rule._replace(declarations=REMOVING.sub("", rule.declarations)) for rule in rules]
        rules = [own, *(it for it in rules if it.declarations)]
        is_settled = not any(rule.selector for rule in rules)
        return rules, look_of(";".join(rule.declarations for rule in rules)) if is_settled else None

    def _found(self, selector: str) -> set[int]:
        if selector not in self._matches and len(self._matches) < MAX_SEARCHES:
            self._matches[selector] = set()
            with suppress(SelectolaxError):
                self._matches[selector] = {node.mem_id for node in self._page.css(selector)}
        return self._matches.get(selector) or set()


@lru_cache(64)
def _parsed(sheet: str) -> tuple[list[tuple[str, Rule]], set[str]]:
    """A site's pages repeat their sheets."""
    rules, shown = [], set()
    for selectors, own, sign, is_conditional in _blocks(sheet):
        shows = SHOWING.search(own)
        if is_conditional and not shows:
            continue
        for selector in map(str.strip, selectors.split(",")):
            declarations = own
            if sign and (generated := GENERATED.fullmatch(selector)):
                selector, declarations = generated[1], f"{generated[2]}:{sign}"
            is_weighty = declarations is not own or WEIGHTY.search(own)
            is_searched = is_weighty or PARTING.search(own)
            if simple := SIMPLE.fullmatch(selector):
                tag, name = simple.groups()
            elif (is_searched or shows) and len(selector) < MAX_SELECTOR and not PSEUDO_ELEMENT.search(selector):
                subject = re.split(r"[\s>+~]", BRACKETS.sub("", selector))[-1]
                tag, name = found.groups() if (found := SIMPLE.match(subject)) else (None, None)
            else:
                continue
            if not (name := name.replace("\\", "") if name else tag):
                continue
            if shows and declarations is own:
                shown.add(name)
            if declarations and not is_conditional and (simple or is_weighty or (is_searched and name != tag)):
                specificity = selector.count("#"), selector.count("."), bool(tag)
                rule = Rule(specificity, declarations, tag, None if simple else selector, not (simple or is_weighty))
                rules.append((name, rule))
    return rules, shown


def _blocks(sheet: str) -> Iterator[tuple[str, str, str | None, bool]]:
    """Each rule's selectors, its telling declarations, the sign that it generates, and whether it may not apply."""
    # For each open block, whether it applies. None stands for "that is not known".
    applying: list[bool | None] = [True]
    for piece in COMMENT.sub("", sheet).split("}"):
        *heads, body = piece.split("{")
        if not heads and len(applying) > 1:
            applying.pop()
        for head in heads[:-1]:
            own = applies(head.rpartition(";")[2])
            applying.append(False if False in (own, applying[-1]) else own and applying[-1])
        if heads and applying[-1] is not False:
            content = CONTENT.search(body) if "content" in body else None
            sign = SIGNS.get(content[2] or chr(int(content[1], 16))) if content else None
            if (declarations := TELLING.findall(body)) or sign:
                yield heads[-1].rpartition(";")[2], ";".join(declarations), sign, not applying[-1]


def applies(at_rule: str) -> bool | None:
    """Whether it holds on a desktop's screen, or None if that is not known."""
    name, _, queries = at_rule.strip().lower().replace("(", " (", 1).partition(" ")
    if name != "@media":
        return name == "@layer" or None
    results = [_matches(query) for query in queries.split(",")]
    return True if True in results else None if None in results else False


def _matches(query: str) -> bool | None:
    rest = set(WIDTH_LIMIT.sub(" ", query).split()) - {"only", "and", "screen", "all"}
    widths = ((side, float(size) * (1 if unit == "px" else EM)) for side, size, unit in WIDTH_LIMIT.findall(query))
    fits = all(width <= SCREEN_WIDTH if side == "min" else width >= SCREEN_WIDTH for side, width in widths)
    return None if "not" in rest else False if not fits or "print" in rest else None if rest else True
