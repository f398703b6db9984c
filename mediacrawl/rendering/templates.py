"""Finds the traits of a page that hint at whether it needs rendering. It scans bytes, as every page passes here."""

import codecs
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mediacrawl import urls
from mediacrawl_extractors import SCRIPT_TYPE

SCRIPT = re.compile(r"<script\b([^<>]{0,4000}+)>", re.IGNORECASE)
SCRIPT_END = re.compile(r"</script", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
LOADS_CONTENT = re.compile(
    r"fetch\s*\(|XMLHttpRequest|\$\.(ajax|get|post)|axios|\.load\(|WebSocket|document\.write|attachShadow"
    r"|\.(innerHTML|innerText|textContent)\s*\+?=[^=]|insertAdjacentHTML|\.html\(|new Audio"
)
# An element with nothing in it, or only a word such as "Loading…".
PLACE = re.compile(
    r"<(div|section|main|article|ul|ol|dl|table|tbody|p|span|figure|video|audio|[a-z]\w*+-[\w-]++)(\s[^<>]{0,2000}+)?>"
    r"(?:\s*+|\s*+<!--[^>]{0,200}+>\s*+|[^<>]{0,40}(?:\.\.\.|\xe2\x80\xa6|&hellip;)\s*+|\s*+loading\s*+)</\1>",
    re.IGNORECASE,
)
BUTTON = re.compile(
    r"""<(button|select|a(?=[^<>]{0,300}href=["']?(?:#["'\s>]|javascript:)))(\s[^<>]{0,2000}+)?>""", re.I
)
POSTING_PAGER = re.compile(
    r"""<(?:button|input(?=[^<>]{0,300}type=["']?(?:submit|image)))\s[^<>]{0,300}?name=["']?([\w$:.-]{0,200}?pag(?:e|in))""",
    re.IGNORECASE,
)
# It starts at the bracket, since a pattern that opens with a fixed character is searched many times faster.
POSTBACK_PAGER = re.compile(
    r"""\((?:(?<=__doPostBack\()|(?<=jsfcljs\())[^<>)]{0,300}?(?:page(?:\$|%24)|pager|pagin|next_?page)""", re.I
)
FRAME = re.compile(r"""<(?:body|main|article|section)\s[^<>]{0,300}?class=["']?([^"'<>]{1,300})""", re.IGNORECASE)
STRING = re.compile(r""""[^"]*"?|'[^']*'?""")
WORD = re.compile(r"[A-Za-z_$][\w$]*")
# A hash, or a number.
VARYING = re.compile(r"(?<![A-Za-z0-9])(?![A-Za-z]{4,}+\d++(?![A-Za-z]))[A-Za-z]*+\d[A-Za-z0-9]*+|\d+")
PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
CODE_LENGTH, CALL_LENGTH = 2000, 30
MOST_ELEMENTS = 2000

Family = Literal["script", "loader", "place", "inline", "button", "layout", "address", "shell", "data"]


class Trait(NamedTuple):
    """Something that a page has, and that may tell whether it gains from rendering."""

    family: Family
    name: str

    @property
    def digest(self) -> str:
        return _digest(self)


@dataclass
class Template:
    traits: set[Trait] = field(default_factory=set)
    # A CSS selector for each of its empty places.
    places: dict[Trait, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """The same for pages with the same scripts and empty places."""
        return _digest(sorted(str(trait) for trait in self.traits if trait.family in ("script", "loader", "place")))


def read_template(content: bytes, url: str) -> Template | None:
    """None if the page has no script that would run, and no pager that a browser must send."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        content = content.replace(b"\0", b"")
    template = Template()
    markup, code = _take_scripts(content.decode("latin-1"), template)
    template.traits.update(Trait("loader", _without_numbers(name)) for name in POSTING_PAGER.findall(markup)[:1])
    if not template.traits:
        return None
    for tag, attributes in list(dict.fromkeys(PLACE.findall(markup)))[:MOST_ELEMENTS]:
        _add_place(tag.lower(), attributes_in(attributes), code, template)
    for tag, attributes in list(dict.fromkeys(BUTTON.findall(markup)))[:MOST_ELEMENTS]:
        given = attributes_in(attributes)
        template.traits.add(
            Trait("button", _without_numbers(_selector(tag, given) + given.get("href", "")[:CALL_LENGTH]))
        )
    template.traits.add(
        Trait("layout", _digest(sorted(set(_without_numbers(" ".join(FRAME.findall(markup))).split()))))
    )
    template.traits.add(Trait("address", _shape(url)))
    return template


def has_posting_pager(content: bytes) -> bool:
    """Whether it has a list whose further pages have no address, so that only a browser reaches them."""
    markup = content.decode("latin-1")
    return bool(POSTBACK_PAGER.search(markup) or POSTING_PAGER.search(markup))


def _take_scripts(page: str, template: Template) -> tuple[str, str]:
    """Returns the markup between the scripts, and the start of each inline one."""
    position, markup, inline = 0, [], []
    while (tag := SCRIPT.search(page, position)) and (end := SCRIPT_END.search(page, tag.end())):
        markup.append(page[position : tag.start()])
        position, attributes, code = end.end(), attributes_in(tag[1]), page[tag.end() : end.start()].strip()
        if not SCRIPT_TYPE.fullmatch(attributes.get("type", "").partition(";")[0].strip().lower()):
            continue
        if "src" in attributes:
            template.traits.add(
                Trait("script", _without_numbers(attributes["src"].partition("?")[0].rpartition("../")[2]))
            )
        elif code:
            inline.append(code[:CODE_LENGTH])
            words = set(WORD.findall(_without_numbers(STRING.sub(" ", inline[-1]))))
            template.traits.add(Trait("loader" if LOADS_CONTENT.search(code) else "inline", _digest(sorted(words))))
    return "".join([*markup, page[position:]]), "".join(inline)


def _add_place(tag: str, attributes: dict[str, str], code: str, template: Template) -> None:
    if tag == "span" and len(attributes) == 1 and attributes.get("id", "") not in code:
        return  # It is an anchor.
    selector = _selector(tag, attributes)
    if selector not in ("div", "p", "span"):
        template.places[trait := Trait("place", _without_numbers(selector))] = selector
        template.traits.add(trait)


def _selector(tag: str, attributes: dict[str, str]) -> str:
    ids, classes = attributes.get("id", "").split()[:1], attributes.get("class", "").split()
    marks = [name for name in attributes if name.startswith(("data-", "hx-", "x-", "v-", "ng-", "aria-expanded"))]
    forms = (("#{}", ids), (".{}", classes), ("[{}]", marks))
    return tag + "".join(form.format(name) for form, names in forms for name in names if PLAIN_NAME.fullmatch(name))


def attributes_in(text: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in ATTRIBUTE.findall(text)}


def _shape(url: str) -> str:
    """Its first folder, its depth, its last name if that is numbered, and the keys of its query."""
    path, _, query = urls.split(url).target.partition("?")
    *folders, name = _without_numbers(path).strip("/").split("/")
    keys = sorted({pair.partition("=")[0] for pair in query.split("&")})
    return f"{folders[:1]} {len(folders)} {name if '0' in name else ''} {keys}"


def _without_numbers(text: str) -> str:
    return VARYING.sub("0", text)


def _digest(parts: Iterable[str]) -> str:
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=5).hexdigest()
