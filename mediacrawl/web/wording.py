"""Numbers, times and addresses as the templates write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from mediacrawl.api.wording import plural
from mediacrawl_extractors import format_size

# A text is read from the right if this share of its words is. Names and terms in Latin letters are common in it.
RIGHT_TO_LEFT_SHARE = 0.4
FIRST_LETTER = re.compile(r"(?<!\S)[^\w\s]*+([^\W\d_])")


def direction(text: str) -> str:
    """For `dir`. A browser's own guess goes by the first letter alone."""
    classes = Counter(map(unicodedata.bidirectional, FIRST_LETTER.findall(text[:2000])))
    if not classes:
        return "auto"
    return "rtl" if classes["R"] + classes["AL"] >= RIGHT_TO_LEFT_SHARE * classes.total() else "ltr"


def moment(seconds: float) -> str:
    """As a fragment, which the player understands."""
    return "#t" + f"{seconds:.3f}".rstrip("0").removesuffix(".")


def date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def without_command(message: str, instead: str) -> str:
    """The engine's messages are written for someone who has typed a command."""
    return message.replace("the same command", instead)


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def is_web_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def asset_url(path: str) -> str:
    """Always an address on this server, whatever a record says."""
    return "/assets/" + quote("/".join(path.split("/")[-2:]))


def link(path: str, chosen: Mapping[str, object] | None = None, **changes: object) -> str:
    query = urlencode({name: value for name, value in {**(chosen or {}), **changes}.items() if value})
    return f"{path}?{query}" if query else path


FILTERS: dict[str, Callable[..., Any]] = {
    "asset_url": asset_url,
    "clock": clock,
    "counted": plural,
    "date": date,
    "direction": direction,
    "moment": moment,
    "without_command": without_command,
    "is_web_address": is_web_address,
    "number": "{:,}".format,
    "size": format_size,
}
