"""What a resource points to."""

from typing import Annotated, Literal

from msgspec import Struct

from mediacrawl_extractors.model.describing import about

LinkRole = Literal[
    "link", "download", "frame", "refresh", "canonical", "feed", "sitemap", "image", "audio", "video", "track", "embed",
    "player",
]  # fmt: skip


class Link(Struct, omit_defaults=True):
    """Something that the resource points to."""

    url: Annotated[str, about("Absolute, unless a local file gives no base to resolve it against")]
    text: Annotated[str | None, about("Link or alt text, or a feed item's title")]
    role: Annotated[LinkRole, about("How the resource uses it")]
    caption: Annotated[str | None, about("The caption of its figure")] = None
    date: Annotated[str | None, about("When a feed or a sitemap says that it was published")] = None
    track: Annotated[str | None, about("For a video or a recording: the URL of its captions")] = None
    guessed: Annotated[bool, about("It was taken from a script or from data, and may be no address at all")] = False
