"""A record's content as Markdown, tables and chunks. Record's methods call these, so they do not import Record."""

from typing import Protocol

from mediacrawl_extractors.model.blocks import Block, Segment
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Video


class Content(Protocol):
    """The fields of a record that its views are made of."""

    id: str
    text: str | None
    segments: list[Segment]
    blocks: list[Block]
    links: list[Link]
    video: Video | None


CONTENT_FIELDS = tuple(Content.__annotations__)
