"""Tells another site's player, and its page that is shown as content, from other frames."""

import re
from functools import lru_cache

from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.formats.html.links.candidate import is_file
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.urls.addresses import is_player

HOST = re.compile(r"\s*(?:https?:)?//(?:www\.)?([^/?#]*)", re.IGNORECASE)
PLAYS = re.compile(r"autoplay|encrypted-media|picture-in-picture")
PLAYER_WORD = re.compile(r"video|player|podcast|episode|/embed/", re.IGNORECASE)
WIDGET = re.compile(r"(?:\b|street)maps?\b|/plugins/|captcha|safeframe|\b(?:ads?|chat|consent)\b")
SIZE_IN_STYLE = re.compile(r"(?<![\w-])(?:min-)?(width|height)\s*:\s*([^;]*)", re.IGNORECASE)
PIXELS = re.compile(r"(\d{1,6})(?:\.\d+)?(?:px)?\s*(?:!|$)")
# No advert is this wide and this high.
LARGE = 400
PLAYER_PATHS = ("/embed", "/player", "//player.", ".swf", "youtube.com/", "youtu.be/", "//vimeo.com/")
PROVIDERS = {"youtube": "https://www.youtube.com/embed/", "vimeo": "https://player.vimeo.com/video/"}
PROVIDER_CLUES = ("class", "data-plyr-provider", "data-provider", "data-type")
VIDEO_ID = re.compile(r"[\w-]{6,12}")


def is_elsewhere(target: str, base: str | None) -> bool:
    host = HOST.match(target)
    return host is not None and host[1].lower() != _host_of(base)


@lru_cache(maxsize=4)
def _host_of(base: str | None) -> str | None:
    return found[1] if (found := HOST.match(base or "")) else None


def frame_role(target: str | None, base: str | None, attributes: Attributes) -> LinkRole:
    if not target or not is_elsewhere(target, base) or is_file(target):
        return "frame"
    fills_screen = "allowfullscreen" in attributes and PLAYER_WORD.search(target)
    seems_one = (fills_screen or PLAYS.search(attributes.get("allow") or "")) and not WIDGET.search(target)
    if seems_one or is_player(target):
        return "player"
    return "embed" if _is_large(attributes) and not WIDGET.search(target) else "frame"


def _is_large(attributes: Attributes) -> bool:
    """It states a size, and neither side is small."""
    sides = {side: attributes[side] or "" for side in ("width", "height") if side in attributes}
    sides.update((side.lower(), size) for side, size in SIZE_IN_STYLE.findall(attributes.get("style") or ""))
    return bool(sides) and all(int(found[1]) >= LARGE for found in map(PIXELS.match, sides.values()) if found)


def player_by_id(tag: str, name: str, attributes: Attributes) -> str | None:
    """For what stands in for a player until a script makes its frame. `name` is the attribute with the video's id."""
    clues = " ".join([tag, name, *(attributes.get(each) or "" for each in PROVIDER_CLUES)]).lower()
    address = next((address for provider, address in PROVIDERS.items() if provider in clues), None)
    return f"{address}{attributes[name]}" if address and VIDEO_ID.fullmatch(attributes[name] or "") else None


def declared_role(target: str, role: LinkRole, base: str | None) -> LinkRole:
    """For what a page declares as its video or its recording, which may be a file or a player."""
    if role not in ("video", "audio", "frame") or is_file(target):
        return role
    if role == "frame" or is_player(target) or any(part in target for part in PLAYER_PATHS):
        return "player" if is_elsewhere(target, base) else "frame"
    return role
