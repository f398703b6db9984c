"""Tells a site's furniture, such as logos, icons, spacers and counters, from its pictures."""

import re
from functools import lru_cache

from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.urls.addresses import ending_of

WORDS = frozenset({
    "logo", "logotype", "wordmark", "favicon", "icon", "ico", "sprite", "spacer", "bullet", "arrow", "chevron",
    "spinner", "loader", "loading", "placeholder", "badge", "button", "btn", "emoji", "emoticon", "smiley", "avatar",
    "divider", "separator", "poweredby", "logos", "icons", "sprites", "arrows", "buttons",
})  # fmt: skip
# Pictures of other things have these in their names too, so they count only as the whole name.
WHOLE_NAMES = frozenset({
    "blank", "clear", "trans", "transparent", "pixel", "px", "dot", "counter", "hit", "count", "close", "prev",
    "next", "search", "menu", "rss", "feed", "bg", "shadow", "facebook", "twitter", "instagram", "linkedin", "youtube",
    "pinterest",
})  # fmt: skip
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
FOLDER = re.compile(
    r"/(?:icons?|logos?|emojis?|emoticons|smil(?:ie|ey)s|avatars?|badges?|sprites?|buttons?|flags|wp-includes"
    r"|wp-content/plugins|resources/assets|img\.shields\.io)/"
)
# A photograph of an icon or an arrow is common, and a JPEG of a site's icon is not.
PHOTOGRAPHS = ("jpg", "jpeg", "heic", "tif", "tiff", "avif", "webp")
DRAWINGS = ("svg", "gif", "png")
PHOTOGRAPH_NAME = re.compile(r"\A(?:[a-z]+[_-])?(?:logo|spacer|placeholder)(?:[_-]\w+)?(?:@\dx)?\.")
CLASS = re.compile(r"(?<![a-z])(?:logo|brand|icon|emoji|smiley|avatar|spacer|spinner|badge)s?(?![a-z])|Logo|Avatar")
HOLDER_CLASS = re.compile(r"(?<!with.)(?<!has.)(?<!no.)(?<![a-z])(?:logo|navbar-brand|avatar)(?![a-z])|Logo")
LOGO_LABEL = re.compile(r"\A(?:\S+ ){0,4}(?:logo|icon)\Z|\Alogo\b.{0,30}\Z|\Apowered by ", re.IGNORECASE)
ICON_SIZES = frozenset(map(str, range(33)))


def is_named_as_decoration(target: str) -> bool:
    path = target.partition("?")[0]
    name = path.rpartition("/")[2]
    stem, dot, ending = name.rpartition(".")
    if ending.lower() in PHOTOGRAPHS:
        return bool(PHOTOGRAPH_NAME.match(name.lower())) or "/avatar" in path
    words = list(map(str.lower, WORD.findall((stem if dot else name).partition("@")[0])))
    # A long name describes a picture: "how-to-draw-an-arrow-in-five-steps.png".
    is_named = len(words) <= 5 and (not WORDS.isdisjoint(words) or stem.endswith("logo"))
    return is_named or (len(words) == 1 and words[0] in WHOLE_NAMES) or bool(FOLDER.search(path))


def is_decoration(target: str, attributes: Attributes) -> bool:
    if is_named_as_decoration(target) or _has_class(attributes.get("class") or attributes.get("id") or ""):
        return True
    if ending_of(target) in PHOTOGRAPHS:
        return False
    sizes = {attributes.get("width"), attributes.get("height")} - {None}
    return (bool(sizes) and sizes <= ICON_SIZES) or _is_labelled(attributes)


def holds_decoration(tag: str | None, attributes: Attributes) -> bool:
    if tag == "a" and (attributes.get("href") == "/" or attributes.get("rel") == "home"):
        return True
    classes, id = attributes.get("class"), attributes.get("id")
    return bool((classes and _names_holder(classes)) or (id and _names_holder(id)))


@lru_cache(maxsize=1024)
def _names_holder(names: str) -> bool:
    return ("ogo" in names or "brand" in names or "avatar" in names) and bool(HOLDER_CLASS.search(names))


@lru_cache(maxsize=1024)
def _has_class(names: str) -> bool:
    return bool(CLASS.search(names))


def _is_labelled(attributes: Attributes) -> bool:
    alt = attributes.get("alt") or ""
    return 3 < len(alt) < 60 and ("ogo" in alt or "con" in alt or " by " in alt) and bool(LOGO_LABEL.match(alt))
