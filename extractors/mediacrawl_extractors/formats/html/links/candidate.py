"""A link as the markup has it, before it is resolved."""

from msgspec import Struct

from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.model.links import Facts, LinkRole
from mediacrawl_extractors.urls.addresses import MEDIA_ROLES, role_by_name

# The worth of a link's text. A picture's alt text says more of its original than "Enlarge" does.
LABEL, SHOWN, ALT_OF_THUMBNAIL = range(3)


class Candidate(Struct, gc=False):
    target: str | None
    role: LinkRole
    text: str | None = None
    text_worth: int = LABEL
    caption: str | None = None
    date: str | None = None
    track: str | None = None
    thumbnail: str | None = None
    facts: Facts | None = None
    guessed: bool = False
    decoration: bool = False
    # Shared by the sizes and formats of one picture or recording, so that what is said of one holds for all.
    work: int | None = None
    # Another size of it, which is not listed.
    alias: str | None = None


def kind_by_name(target: str) -> LinkRole | None:
    """Audio, video or image, if the address ends as such a file's name does."""
    return MEDIA_ROLES.get(role_by_name(target) or "")


def is_file(target: str | None) -> bool:
    return role_by_name(target or "") not in (None, "link")


def label_of(attributes: Attributes) -> str | None:
    for name in ("alt", "title", "aria-label"):
        if (label := attributes.get(name)) and not label.isspace():
            return label
    return None
