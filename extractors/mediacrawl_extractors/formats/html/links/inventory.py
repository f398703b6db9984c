"""One pass over a page's elements, which sorts out those that may point somewhere or describe what does.

It costs less than a selector for each kind would, and no selector finds an attribute by its value alone.
"""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.pictures import Attributes

Tagged = tuple[LexborNode, str, Attributes]

HANDLERS = ("onclick", "ondblclick", "onmousedown", "onmouseover", "onmouseenter", "@click", "x-on:click")
PLAYER_IDS = ("videoid", "data-videoid", "data-plyr-embed-id", "data-youtube-id", "data-vimeo-id", "data-video-id")
ANY_VALUE = frozenset({*PLAYER_IDS, "data-bg", "data-background-image"})
ITEMS = ("itemscope", "itemprop", "about")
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
SORTED_TAGS = ("meta", "script", "select", "template", "base")
MOST_NAMES = 20_000


def _ids_of(markup: str) -> frozenset[int]:
    """The parser's numbers for tags, which are quicker to ask for than their names."""
    return frozenset(node.tag_id for node in LexborHTMLParser(markup).css("body *"))


SHAPES = _ids_of("<br><svg><path>")
PLAIN_TAGS = _ids_of("<div><span><ul><li><p><i><b><em><strong><code><h2><h3><section><button><label><table><tr><td>")
# The names of attributes that have been met, which sites use over and over.
_dull: set[str] = set()
_notable: set[str] = set(OTHERS)


class Inventory:
    def __init__(self, page: LexborHTMLParser, pointing_tags: Iterable[str]) -> None:
        self.pointing: list[Tagged] = []
        self.by_tag: dict[str, list[Tagged]] = {tag: [] for tag in SORTED_TAGS}
        # These may be captions.
        self.captions: list[Tagged] = []
        # Elements of microdata and RDFa.
        self.items: list[Tagged] = []
        # Each with the names of its attributes that may hold an address.
        self.carriers: list[tuple[Tagged, list[str]]] = []
        bins = self.by_tag | dict.fromkeys(pointing_tags, self.pointing)
        bins["figcaption"] = bins["caption"] = self.captions
        # This loop is a third of the time that links take, so it asks as little as it can.
        is_dull = _dull.issuperset
        for node in page.root.traverse() if page.root else ():
            if (tag_id := node.tag_id) in SHAPES:
                continue
            attributes = node.attributes
            if tag_id not in PLAIN_TAGS and (tag := node.tag or "") in bins:
                bins[tag].append((node, tag, attributes))
            elif not attributes:
                continue
            elif (classes := attributes.get("class")) and ("aption" in classes or classes in CAPTION_CLASSES):
                self.captions.append((node, node.tag or "", attributes))
            elif tag_id not in PLAIN_TAGS and "src" in attributes and "-" in tag:
                self.carriers.append(((node, tag, attributes), ["src"]))
            if not is_dull(attributes):
                self._sort((node, node.tag or "", attributes))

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
    is_notable = bool(MADE_UP.match(name)) and not PASSED_OVER.search(name)
    if len(known := _notable if is_notable else _dull) < MOST_NAMES and len(name) < 100:
        known.add(name)
    return is_notable
