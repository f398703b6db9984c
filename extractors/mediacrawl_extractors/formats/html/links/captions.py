"""Finds the caption of each picture or player, and the credit and licence in it."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.formats.html.links.candidate import is_file
from mediacrawl_extractors.formats.html.links.words import paragraphs_of, shown_text
from mediacrawl_extractors.model.links import Facts
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.licences import licence_named_in

TITLED_FIGURES = ("imageblock", "videoblock", "audioblock", "figure")
NO_CAPTION = re.compile(r"(?:no|has|with|without|table|code|block)[_-]*caption|captioned|typography", re.IGNORECASE)
MEDIA_TAGS = ("img", "amp-img", "video", "audio", "iframe", "object", "embed")
ICON_WIDTHS = frozenset(map(str, range(25)))
# How many wrappers may stand around a caption that only its class marks, and how many nodes beside it are looked at.
CAPTION_DEPTH, MOST_NODES = 3, 200
MOST_CREDITS = 50
# In characters. What is longer is the text of a page.
LONGEST_CAPTION = 5000
# What lightboxes show under the original.
CAPTION_ATTRIBUTES = (
    "data-caption", "data-pswp-caption", "data-image-caption", "data-sub-html", "data-elementor-lightbox-description",
    "data-description", "data-ngdesc", "data-title", "data-elementor-lightbox-title",
)  # fmt: skip
FILE_NAME = re.compile(r"[^.]{1,200}\.(?:jpe?g|png|gif|svg|webp|tiff?|pdf|ogg|webm|mp[34])(?:\Z|\s+\(?\d)", re.I)
SETTING = re.compile(r"(?:description|title)\s*:\s*([^;]+)")
NO_WORDS = re.compile(
    r"[.#][\w-]+|(?:click|tap) .{0,30}|(?:enlarge|zoom|expand|view|open)(?: \w+){0,2}|(?:full|original) \w+", re.I
)
CREDITS = '[rel~="author" i], [itemprop~="creator"], [class*="credit" i], [class*="photographer" i]'
CREDIT_LABEL = r"(?:(?:Photo(?:graph)?|Foto|Image|Picture|Illustration|Video|Bild)(?: [Cc]redit)?|Credit)"
CREDIT = re.compile(rf"(?:\b{CREDIT_LABEL}(?: by|\s?:)|©(?: ?\d{{4}})?)\s*(?=[^\W\d])")
NAME = re.compile(
    r"(?:[^.,;()|/©]|(?<=\b\w)\.){2,60}?(?=\s*(?:[,;()|/©]|(?<!\b\w)\.|\Z)| (?:on|via|for|under|CC|[-–—]) )"
)


class Caption:
    def __init__(self, node: LexborNode) -> None:
        self.node = node

    @cached_property
    def text(self) -> str:
        """Nothing, where a list of files shows only each one's name and size."""
        text = shown_text(self.node)
        return "" if len(text) > LONGEST_CAPTION or FILE_NAME.match(text) else text

    @cached_property
    def facts(self) -> Facts | None:
        if not self.text and _count_media(self.node):
            return None
        holder = self.node.parent
        # A figure may hold its credit beside its caption, and other figures too.
        is_alone = holder and holder.tag == "figure" and _count_media(holder) == 1
        scope = holder if holder and is_alone else self.node
        licence = authors = created = None
        for node in scope.css(f"a[href], time[datetime], {CREDITS}")[:MOST_CREDITS]:
            attributes = node.attributes
            relations, target = (attributes.get("rel") or "").lower().split(), attributes.get("href") or ""
            if target and ("license" in relations or licence_named_in(target)):
                licence = licence or target
            elif node.tag == "time":
                created = created or iso_date(attributes.get("datetime"))
            elif "author" in relations or (not target and not authors and node.mem_id != scope.mem_id):
                credit = shown_text(node)
                authors = _credited(credit) or _name_at(credit.lstrip("( "), 0)
        facts = Facts(authors=authors or _credited(self.text), created=created)
        facts.license = licence or licence_named_in(self.text)
        return facts or None


def find_captions(candidates: list[Tagged]) -> dict[int, Caption]:
    """By the element that holds what each describes."""
    captions: dict[int, Caption] = {}
    taken: set[int] = set()
    for node, tag, attributes in candidates:
        holder = node.parent
        if holder is None or holder.mem_id in taken:
            taken.add(node.mem_id)
        elif tag == "figcaption":
            captions[holder.mem_id] = Caption(node)
            taken.add(node.mem_id)
        elif _may_be_caption(attributes.get("class") or "", holder) and not _count_media(node) and node.text().strip():
            taken.add(node.mem_id)
            if described := _described_by(node, captions):
                captions[described.mem_id] = Caption(node)
    return captions


def caption_in(attributes: Attributes) -> str | None:
    if settings := attributes.get("data-glightbox"):
        return ". ".join(filter(None, map(words_in, SETTING.findall(settings)))) or None
    return next(filter(None, map(words_in, filter(None, map(attributes.get, CAPTION_ATTRIBUTES)))), None)


def words_in(value: str | None) -> str | None:
    """None for a selector, a file's name or an invitation to click."""
    words = paragraphs_of(value) if value else None
    return None if not words or NO_WORDS.fullmatch(words) or is_file(words) else words


def _may_be_caption(classes: str, holder: LexborNode) -> bool:
    if classes == "title":
        return (holder.attributes.get("class") or "").partition(" ")[0] in TITLED_FIGURES
    return not NO_CAPTION.search(classes)


def _described_by(caption: LexborNode, captions: dict[int, Caption]) -> LexborNode | None:
    """The neighbour that shows one picture and says little else. A caption usually follows it."""
    node = caption
    for _ in range(CAPTION_DEPTH):
        before = _neighbour(node, "prev")
        if before and not _count_media(before) and len(before.text().strip()) < MOST_NODES:
            before = _neighbour(before, "prev") or before  # A credit, a button or a title lies between.
        for other in (before, _neighbour(node, "next")):
            if other and _count_media(other) == 1 and len(other.text().strip()) < MOST_NODES:
                return None if other.mem_id in captions or other.tag == "figure" else other
        if node.parent is None or node.parent.tag == "body" or _count_media(node.parent):
            break
        node = node.parent
    return None


def _count_media(node: LexborNode) -> int:
    """What is too large to be one figure counts as many."""
    count = fallbacks = 0
    for seen, inner in enumerate(node.traverse()):
        if seen == MOST_NODES:
            return seen
        if inner.tag in MEDIA_TAGS:
            holder = inner.parent
            if holder and holder.tag in ("noscript", *MEDIA_TAGS):
                fallbacks = 1
            elif inner.attributes.get("width") not in ICON_WIDTHS:
                count += 1
    return count or fallbacks


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    while other and (not other.is_element_node or other.tag in ("br", "meta", "script", "noscript")):
        other = getattr(other, side)
    return other


def _credited(text: str) -> list[str]:
    found = CREDIT.search(text)
    return _name_at(text, found.end()) if found else []


def _name_at(text: str, start: int) -> list[str]:
    """A sentence that follows "Photo:" is a description."""
    name = found[0].strip() if (found := NAME.match(text, start)) else ""
    words = name.split()
    is_name = 0 < len(words) <= 5 and sum(word[0].islower() for word in words) * 2 < len(words)
    return [name] if is_name and not licence_named_in(name) else []
