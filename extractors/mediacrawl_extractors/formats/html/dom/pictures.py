"""Chooses the one file that stands for an <img>, among its sizes, formats and placeholders."""

import re
from collections.abc import Iterator, Mapping
from operator import itemgetter

from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]

# Where scripts that load lazily keep the real address.
LAZY_SOURCES = (
    "data-src", "data-lazy-src", "data-original", "data-original-src", "data-actualsrc", "data-lazy", "data-lazyload",
    "data-echo", "data-img-src", "data-defer-src", "data-delayed-url", "lazy-src",
)  # fmt: skip
LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
LAZY = frozenset(LAZY_SOURCES + LAZY_SETS)
CANDIDATE_URL = re.compile(r"[ \t\n\r\f,]*+([^ \t\n\r\f]++)")
DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
SIZE = re.compile(r"(\d++)w(?:\s++\d++h)?|((?:\d++(?:\.\d++)?|\.\d++)(?:[eE][+-]?\d++)?)x|")
NO_ADDRESS = re.compile(r"(?:true|false|lazy|\d{1,2}|)\Z|data:", re.IGNORECASE)
SMALL_COPY = re.compile(r"-\d\d?x\d\d?(?=\.\w+$)")
SPECK = ("0", "1", "0px", "1px")


def picture_of(image: LexborNode, attributes: Attributes | None = None) -> str | None:
    """None for a tracking pixel, and for one of a pair of which the other says more."""
    attributes = attributes or image.attributes
    holder = image.parent
    offers: list[Attributes] = [attributes]
    if holder and holder.tag == "picture":
        offers += [source.attributes for source in holder.iter() if source.tag == "source"]
    if lazy := _lazy(offers):
        return lazy
    if attributes.get("width") in SPECK and attributes.get("height") in SPECK:
        return None
    if _is_fallback_for_lazy(holder) or _is_placeholder(image):
        return None
    source = attributes.get("src")
    if len(offers) == 1 and "srcset" not in attributes:
        return source
    return largest([offer.get("srcset") for offer in offers], source) or source


def lazy_source(attributes: Attributes) -> str | None:
    values = (value.strip() for name in LAZY_SOURCES if (value := attributes.get(name)))
    return next((value for value in values if _is_address(value)), None)


def candidates(srcset: str) -> Iterator[tuple[str, float, float]]:
    """Each valid candidate's URL, width and density, as HTML's algorithm splits them. A URL may hold commas."""
    at = 0
    while found := CANDIDATE_URL.match(srcset, at):
        url, at, descriptors = found[1], found.end(), ""
        if not url.endswith(",") and (rest := DESCRIPTORS.match(srcset, at)):
            descriptors, at = rest[0].strip(), rest.end()
        if size := SIZE.fullmatch(descriptors):
            yield url.rstrip(","), float(size[1] or 0), float(size[2] or 1)


def largest(srcsets: list[str | None], source: str | None) -> str | None:
    offered = [each for srcset in srcsets if srcset for each in candidates(srcset)]
    if offered and source:
        offered.append((source, 0, 1))
    offered.sort(key=itemgetter(1, 2), reverse=True)
    return next((url for url, _, _ in offered if _is_address(url)), None)


def _is_address(value: str) -> bool:
    """Lazy attributes also hold switches, and templates that a script has yet to fill."""
    return not (NO_ADDRESS.match(value) or "{" in value or "}" in value)


def _lazy(offers: list[Attributes]) -> str | None:
    if len(offers) == 1 and LAZY.isdisjoint(offers[0]):
        return None
    source = lazy_source(offers[0])
    if source and SMALL_COPY.sub("", source) == (shown := offers[0].get("src")):
        source = shown
    srcsets = [offer.get(name) for offer in offers for name in LAZY_SETS]
    if not source and not any(srcsets):
        return None
    # A plain srcset beside lazy attributes is real only if it states widths.
    srcsets += [srcset for offer in offers if (srcset := offer.get("srcset") or "").rstrip().endswith("w")]
    return largest(srcsets, source) or source


def _is_fallback_for_lazy(holder: LexborNode | None) -> bool:
    if holder is None or holder.tag != "noscript":
        return False
    twins = (neighbour(holder, "prev"), neighbour(holder, "next"))
    alt = image.attributes.get("alt") if (image := holder.css_first("img")) else None
    images = [twin.attributes for twin in twins if twin and twin.tag == "img"]
    return any(_lazy([twin]) and twin.get("alt") == alt for twin in images)


def _is_placeholder(image: LexborNode) -> bool:
    following = neighbour(image, "next")
    if following and following.tag == "canvas":
        # A script blurs the small copy on it until the picture after it has loaded.
        return bool((after := neighbour(following, "next")) and after.tag == "img" and _lazy([after.attributes]))
    real = following.css_first("img") if following and following.tag == "noscript" else None
    if real is None or real.attributes.get("width") in SPECK:
        return False
    # Without a likeness, the <noscript> may hold something else, such as a counter.
    ours, theirs = image.attributes, real.attributes
    return any(ours.get(name) and ours[name] == theirs.get(name) for name in ("alt", "width"))


def neighbour(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    if other and other.tag == "-text" and not other.text().strip():
        other = getattr(other, side)
    return other
