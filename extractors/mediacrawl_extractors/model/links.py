"""What a resource points to."""

from typing import Annotated, Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from mediacrawl_extractors.model.describing import about

LinkRole = Literal[
    "link", "download", "frame", "refresh", "canonical", "feed", "sitemap", "image", "audio", "video", "track", "embed",
    "player", "catalogue", "iiif",
]  # fmt: skip

# The most characters in all of a page's facts. One description may be repeated for many files.
MOST_SAID = 20_000_000


class Facts(Struct, omit_defaults=True):
    """What a page or a feed says of a file. In a crawl it fills what the file's own record lacks."""

    title: str | None = None
    description: str | None = None
    authors: list[str] = []
    keywords: list[str] = []
    created: str | None = None
    license: str | None = None
    transcript: str | None = None

    def __bool__(self) -> bool:
        return any(astuple(self))

    @property
    def length(self) -> int:
        return sum(len(value) if isinstance(value, str) else sum(map(len, value or ())) for value in astuple(self))

    def __or__(self, other: "Facts | None") -> "Facts":
        """These facts, and the other's where these have none."""
        if not other:
            return self
        values: list[Any] = [own or theirs for own, theirs in zip(astuple(self), astuple(other), strict=True)]
        return Facts(*values)


class Link(Struct, omit_defaults=True, gc=False):
    """Something that the resource points to."""

    url: Annotated[str, about("Absolute, unless a local file gives no base to resolve it against")]
    text: Annotated[str | None, about("Link or alt text, or a feed item's title")]
    role: Annotated[LinkRole, about("How the resource uses it")]
    caption: Annotated[str | None, about("The caption of its figure")] = None
    date: Annotated[str | None, about("When a feed or a sitemap says that it was published")] = None
    track: Annotated[str | None, about("For a video or a recording: the URL of its captions")] = None
    guessed: Annotated[bool, about("It was taken from a script or from data, and may be no address at all")] = False
    thumbnail: Annotated[str | None, about("The URL of the picture that a visitor clicks to follow it")] = None
    decoration: Annotated[bool, about("The markup or the name marks it as a logo, an icon or the like")] = False
    facts: Facts | None = None
