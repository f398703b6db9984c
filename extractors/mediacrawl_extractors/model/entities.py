"""The things that a page describes as data."""

from typing import Annotated

from msgspec import Struct

from mediacrawl_extractors.model.describing import about


class Entity(Struct):
    """A thing that a page describes in JSON-LD, microdata or RDFa, such as a product or an event."""

    type: Annotated[str | None, about("Without its vocabulary, such as Product. Any others are in `additionalType`")]
    name: str | None
    properties: Annotated[dict[str, list["str | Entity"]], about("By name, without its vocabulary")]
