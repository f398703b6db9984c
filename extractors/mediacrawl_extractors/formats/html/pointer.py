"""A link as the markup has it, before it is resolved."""

from typing import NamedTuple

from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.registry import formats_by_suffix

MEDIA_ROLES: dict[str, LinkRole] = {"audio": "audio", "video": "video", "image": "image"}


class Pointer(NamedTuple):
    target: str | None
    role: LinkRole
    text: str | None = None
    # Whether a reader sees the text, as against an alt text or a tooltip.
    is_shown: bool = False
    caption: str | None = None
    date: str | None = None
    track: str | None = None


def kind_by_name(target: str) -> LinkRole | None:
    """Audio, video or image, if the address ends as such a file's name does."""
    path = target.partition("#")[0].partition("?")[0]
    named = formats_by_suffix().get("." + path.rpartition(".")[2].lower())
    return MEDIA_ROLES.get(named.kind) if named else None
