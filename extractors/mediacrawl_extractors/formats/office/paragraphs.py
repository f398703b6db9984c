"""What a paragraph is, by its style and its place in a list."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element, Inline, Run
from mediacrawl_extractors.model.blocks import BlockKind

BULLET = "•"
# Bullets that say something of their item, as in a check list.
TELLING_BULLETS = frozenset("☐☑☒✓✔✗✘")
# Built-in styles keep their English names in every language. The others are from converters, or common by custom.
STYLE_KINDS: dict[BlockKind, str] = {
    "heading": r"heading ?(\d+)|title",
    "quote": r"(?:intense |block ?)?quot(?:e|ations?)|block text",
    "code": r"html preformatted|preformatted(?: text)?|(?:source ?)?code(?: ?(?:block|listing|sample))?|macro text",
    "caption": r"(?:(?:image|figure|table) ?)?caption",
    "item": r"list (?:bullet|number) (\d)",
    "paragraph": r"list continue ?(\d?)",
}
# These are often based on a heading.
NO_HEADINGS = ("subtitle", "toc heading", "contents heading")


class Role(NamedTuple):
    kind: BlockKind = "paragraph"
    # Of a heading, or the least level in a list.
    level: int = 0

    def outlined(self, level: int | None) -> "Role":
        """With Word's outline level, which counts from 0 and is 9 for body text."""
        if level is None:
            return self
        return Role("heading", level + 1) if level < 9 else Role() if self.kind == "heading" else self


BODY = Role()


class Label(NamedTuple):
    """A paragraph's number or bullet, and its level in the list, from 1."""

    text: str = ""
    level: int = 0
    # Of its paragraph, in twentieths of a point.
    indent: int = 0


NO_LABEL = Label()


@dataclass(slots=True)
class Item(Element):
    indent: int = 0


@lru_cache(maxsize=1024)
def role_named(style: str) -> Role | None:
    """After a comma come a style's other names."""
    name = style.partition(",")[0].strip().lower()[:50]
    if name in NO_HEADINGS:
        return BODY
    for kind, pattern in STYLE_KINDS.items():
        if found := re.fullmatch(pattern, name):
            level = int(found[1] or 1) if found.re.groups else 0
            return Role(kind, level)
    return None


def bullet(sign: str) -> str:
    return sign if sign in TELLING_BULLETS else BULLET


def paragraph(content: Inline, role: Role = BODY, label: Label = NO_LABEL) -> Element:
    marker = None if label.text == BULLET else label.text or None
    if role.kind == "heading":
        return Element("heading", content, level=role.level, marker=marker)
    if label.text and role.kind != "caption":
        return Item("item", content, label.indent, level=max(label.level, role.level), marker=marker)
    if not isinstance(content, str):
        shown = [run for run in content if isinstance(run, Run) or run.strip()]
        if len(shown) == 1 and isinstance(only := shown[0], Run) and only.latex:
            return Element("formula", only.text, latex=only.latex)
    if role.kind == "item":
        return Element("paragraph", content)
    return Element(role.kind, content, level=role.level or label.level or None, marker=marker)
