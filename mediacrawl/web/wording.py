"""Numbers, times and addresses as the templates write them."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, urlencode

from mediacrawl_extractors import format_size


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_web_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def asset_url(path: str) -> str:
    """Always an address on this server, whatever a record says."""
    return "/assets/" + quote(path.partition("/")[2])


def link(path: str, chosen: Mapping[str, object] | None = None, **changes: object) -> str:
    query = urlencode({name: value for name, value in {**(chosen or {}), **changes}.items() if value})
    return f"{path}?{query}" if query else path


FILTERS: dict[str, Callable[..., Any]] = {
    "asset_url": asset_url,
    "clock": clock,
    "counted": counted,
    "is_web_address": is_web_address,
    "number": "{:,}".format,
    "size": format_size,
}
