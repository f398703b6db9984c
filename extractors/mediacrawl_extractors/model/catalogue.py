"""What a catalogue says beside its links."""

from typing import Annotated, Literal

from msgspec import Struct

from mediacrawl_extractors.model.describing import about

Protocol = Literal["iiif-collection", "iiif-manifest", "iiif-image", "oai-pmh", "mediawiki", "wordpress", "bucket"]


class Catalogue(Struct, omit_defaults=True):
    """Facts of a catalogue, or of one page of it. The files that it lists are among the record's `links`."""

    protocol: Protocol
    next: Annotated[dict[str, str], about("The parameters that ask for its next page")] = {}
    as_of: Annotated[str | None, about("When the server says that it answered")] = None
    items: Annotated[dict[str, list[str]], about("For each item's identifier: its URLs, or none once deleted")] = {}
    unlinked: Annotated[int, about("How many of its items give no address")] = 0
    refusal: Annotated[str | None, about("The protocol's error, if it answers with one")] = None
