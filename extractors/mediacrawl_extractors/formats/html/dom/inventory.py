"""Sorts out the elements that may point somewhere, or describe the page or what it points to.

That costs less than a selector for each kind would, and no selector finds an attribute by its value alone.
"""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.formats.html.dom.tags import COMMON_TAGS

Tagged = tuple[LexborNode, str, Attributes]

HANDLERS = ("onclick", "ondblclick", "onmousedown", "onmouseover", "onmouseenter", "@click", "x-on:click")
PLAYER_IDS = ("videoid", "data-videoid", "data-plyr-embed-id", "data-youtube-id", "data-vimeo-id", "data-video-id")
ANY_VALUE = frozenset({*PLAYER_IDS, "data-bg", "data-background-image"})
ITEMS = ("itemscope", "itemtype", "itemprop", "about", "typeof")
OTHERS = ("style", "longdesc", "srcdoc", "props", "sources", "hx-get", *HANDLERS, *PLAYER_IDS, *ITEMS)
# Attributes that sites and frameworks make up, such as data-full, ng-src and :images, have one of these in their names.
MADE_UP = re.compile(r"(?!aria-|xml|xlink:|stroke|fill|clip|http-|accept-).*[-:]")
# Other copies of a picture that the element shows already, what a button would share, and labels.
PASSED_OVER = re.compile(
    r"[_-](?:x?small|medium|mini\w*|thumb\w*|low\w*|lqip|tiny|blur\w*|placeholder|fallback|mobile|tablet|pin|share\w*|"
    r"pinterest|facebook|twitter|a2a|error|default|iesrc|msrc|ngthumb|exthumbimage|icon|logo|sprite|avatar|"
    r"track(?:ing|er)|analytics|ga|gtm|vars|event|format|sizes?)(?:\Z|[_-])|-(?:name|filename|title|alt|label|text|\w*id|type|index|toggle)\Z"
)
# Captions that do not say so: those of MediaWiki's galleries, AsciiDoc, DocBook and newspapers.
CAPTION_CLASSES = frozenset({"gallerytext", "title", "legend", "legende", "cutline", "bildunterschrift"})
SORTED_TAGS = ("meta", "script", "select", "template", "base", "title", "iframe", "time", "abbr")
MOST_NAMES = 20_000
SHAPES = frozenset({"br", "svg", "path", "-comment"})
# Only their attributes can make these notable.
PLAIN_TAGS = SHAPES | {
    "div", "span", "ul", "ol", "li", "p", "i", "b", "em", "strong", "code", "h1", "h2", "h3", "h4", "h5", "h6",
    "section", "article", "button", "label", "table", "tr", "td", "th", "dl", "dt", "dd", "option", "input", "g", "use",
}  # fmt: skip
# The names of attributes that have been met, which sites use over and over.
_dull: set[str] = set()
_notable: set[str] = set(OTHERS)
are_dull = _dull.issuperset


def is_notable(tag: str, classes: str | None) -> bool:
    """Whether an element belongs in the inventory even if its attributes are dull."""
    return tag not in PLAIN_TAGS or _names_caption(classes)


def notable_in(root: LexborNode) -> list[Tagged]:
    """The root too."""
    found: list[Tagged] = []
    for node in root.traverse():
        if (tag := COMMON_TAGS.get(node.tag_id) or node.tag or "") not in SHAPES:
            attributes = node.attributes
            if tag not in PLAIN_TAGS or not are_dull(attributes) or _names_caption(attributes.get("class")):
                found.append((node, tag, attributes))
    return found


def _names_caption(classes: str | None) -> bool:
    return classes is not None and ("aption" in classes or classes in CAPTION_CLASSES)


class Inventory:
    def __init__(self, elements: list[Tagged]) -> None:
        self.elements = elements
        self.by_tag: dict[str, list[Tagged]] = {tag: [] for tag in SORTED_TAGS}
        # These may be captions.
        self.captions: list[Tagged] = []
        # Elements of microdata and RDFa.
        self.items: list[Tagged] = []
        # Each with the names of its attributes that may hold an address.
        self.carriers: list[tuple[Tagged, list[str]]] = []
        bins = self.by_tag | {"figcaption": self.captions, "caption": self.captions}
        for element in elements:
            _, tag, attributes = element
            if tag in bins:
                bins[tag].append(element)
            elif tag != "a" and tag != "img":
                if "class" in attributes and _names_caption(attributes["class"]):
                    self.captions.append(element)
                elif "src" in attributes and "-" in tag:
                    self.carriers.append((element, ["src"]))
            if not are_dull(attributes):
                self._sort(element)

    def related(self, relation: str) -> list[Tagged]:
        """The elements with this among the words of their `rel`."""
        return [each for each in self._relations if relation in (each[2]["rel"] or "").lower().split()]

    def with_property(self, name: str) -> list[Tagged]:
        return [each for each in self.items if name in (each[2].get("itemprop") or "").split()]

    @cached_property
    def _relations(self) -> list[Tagged]:
        return [element for element in self.elements if "rel" in element[2]]

    def _sort(self, element: Tagged) -> None:
        names, is_item = [], False
        for name, value in element[2].items():
            if name in _dull or (name not in _notable and not _learn(name)):
                continue
            if name in ITEMS:
                is_item = True
            elif name == "style":
                names += [name] if value and ("url(" in value or "URL(" in value or "-set(" in value) else []
            elif value and ("/" in value or "." in value or "?" in value or name in ANY_VALUE):
                names.append(name)
        if is_item:
            self.items.append(element)
        if names:
            self.carriers.append((element, names))


def _learn(name: str) -> bool:
    """Whether an attribute of this name may hold an address."""
    may_hold = bool(MADE_UP.match(name)) and not PASSED_OVER.search(name)
    if len(known := _notable if may_hold else _dull) < MOST_NAMES and len(name) < 100:
        known.add(name)
    return may_hold
