"""The record: the one shape that every resource takes. Docstrings and `about` texts become its JSON Schema."""

import hashlib
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from mediacrawl_extractors.kinds import Kind
from mediacrawl_extractors.model.blocks import Block, Segment
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.describing import about
from mediacrawl_extractors.model.entities import Entity
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Audio, Image, Transcript, Video

# The views are imported on first use, since a worker needs none.
if TYPE_CHECKING:
    from mediacrawl_extractors.model.views.chunks import Chunk
    from mediacrawl_extractors.model.views.tables import TableData

SCHEMA_VERSION = 1
CHUNK_SIZE = 2000

Status = Literal["ok", "partial", "encrypted", "unsupported", "error"]
AssetRole = Literal["original", "cover", "thumbnail", "screenshot"]


class Problem(Struct):
    """Why a record is not `ok`."""

    code: Annotated[str, about("A short, stable name for the cause")]
    message: Annotated[str, about("The cause, for a person")]


class Asset(Struct):
    """A file written beside the record."""

    role: AssetRole
    path: Annotated[str | None, about("Relative to the output folder, or a URL with --assets; null with neither")]
    mime: str


class Heading(Struct):
    """An entry in a document's outline."""

    title: str
    level: Annotated[int, about("Its depth in the outline, from 1")]
    page: Annotated[int | None, about("The page that it leads to, from 1")] = None


class Document(Struct):
    """Facts of a PDF or Office file."""

    pages: Annotated[int | None, about("Pages, slides or sheets")] = None
    outline: Annotated[list[Heading], about("A PDF's bookmarks, in order")] = []


class Mail(Struct):
    """Facts of a mail. A person is `Name <address>`, or whichever of the two is known."""

    to: list[str] = []
    cc: list[str] = []
    bcc: list[str] = []
    message_id: Annotated[str | None, about("With its angle brackets")] = None
    in_reply_to: Annotated[str | None, about("The `message_id` of the mail that it answers")] = None
    folder: Annotated[str | None, about("Its folder in a mailbox")] = None
    sender: str | None = None


class Fetch(Struct):
    """How a crawled resource was found and fetched."""

    status: Annotated[int | None, about("The HTTP status; null if no answer came")] = None
    fetched_at: str | None = None
    depth: Annotated[int | None, about("Hops from a seed")] = None
    redirects: Annotated[list[str], about("The URLs that redirect here")] = []
    referrer: Annotated[str | None, about("The page it was found on")] = None
    referrer_title: Annotated[str | None, about("That page's title")] = None
    anchor: Annotated[str | None, about("Its link or alt text there, or its feed item's title")] = None
    caption: Annotated[str | None, about("The caption of its figure there")] = None
    published: Annotated[str | None, about("Its feed item's date")] = None
    rendered: Annotated[bool, about("Whether a browser ran the page")] = False
    gone: Annotated[bool, about("It was there on an earlier run and has been removed since")] = False
    worker: Annotated[str | None, about("The cluster worker that fetched it")] = None
    last_modified: Annotated[str | None, about("The server's Last-Modified, in ISO 8601")] = None


class Record(Struct, kw_only=True):
    """One resource. Absent facts are null or empty. Times in media are seconds from the start."""

    schema: Annotated[int, about("Format version")] = SCHEMA_VERSION
    id: Annotated[str, about("Stable across runs for the same source")]
    source: Annotated[str, about("The canonical URL after redirects, or the file's path")]
    parent: Annotated[str | None, about("For an attachment or member: the id of what holds it")] = None
    status: Annotated[Status, about("`partial` means that something is known to be missing")] = "ok"
    error: Problem | None = None
    kind: Kind = "other"
    mime: Annotated[str | None, about("Detected from the content, without parameters")] = None
    filename: Annotated[str | None, about("The name that a browser would save it under, with its real ending")] = None
    size: Annotated[int | None, about("Bytes of content")] = None
    sha256: str | None = None
    title: str | None = None
    authors: list[str] = []
    description: str | None = None
    keywords: list[str] = []
    language: Annotated[str | None, about("ISO 639-1")] = None
    created: Annotated[str | None, about("ISO 8601, as precise as the source")] = None
    modified: Annotated[str | None, about("ISO 8601, as precise as the source")] = None
    license: str | None = None
    text: Annotated[str | None, about("Plain NFC text in reading order")] = None
    segments: list[Segment] = []
    blocks: Annotated[list[Block], about("The structure of `text`")] = []
    hidden: Annotated[str | None, about("Words that the file holds and a viewer does not show")] = None
    comments: Annotated[str | None, about("What readers have written under a web page")] = None
    transcript: Transcript | None = None
    links: list[Link] = []
    assets: list[Asset] = []
    document: Document | None = None
    mail: Mail | None = None
    audio: Audio | None = None
    video: Video | None = None
    image: Image | None = None
    decoration: Annotated[bool, about("A picture that is a site's furniture, such as a logo or an icon")] = False
    borrowed: Annotated[dict[str, str], about("For each field that a page or a feed supplied: that one's source")] = {}
    robots: Annotated[list[str], about("What it asks of crawlers, such as nofollow, in a meta tag or a header")] = []
    opt_out: Annotated[list[str], about("The signals that reserve it from AI training or text mining")] = []
    entities: Annotated[list[Entity], about("The things that a page describes as data")] = []
    style: Annotated[str | None, about("For a page: a hash of its markup without the words")] = None
    sitemap: Annotated[bool, about("Whether it is a sitemap. In a crawl those have no record")] = False
    catalogue: Catalogue | None = None
    stream: Annotated[Literal["hls", "dash"] | None, about("For a stream or its playlist: the protocol")] = None
    raw: Annotated[dict[str, Any], about("The format's own metadata under its own names")] = {}
    fields: Annotated[dict[str, list[str]], about("What a site rule's selectors found")] = {}
    given: Annotated[list[dict[str, Any]], about("The rows of the seed table that led here, with their cells")] = []
    fetch: Fetch | None = None
    duplicate_of: Annotated[str | None, about("The id of the original that this copies")] = None
    rank: Annotated[float | None, about("PageRank over the link graph")] = None
    inbound_links: Annotated[int | None, about("How many other records link to it")] = None
    cluster: Annotated[str | None, about("Its topical group")] = None
    label: Annotated[str | None, about("Its class, given or predicted")] = None
    hub: Annotated[float | None, about("How well it points to authorities, by HITS")] = None
    authority: Annotated[float | None, about("How well hubs point to it, by HITS")] = None
    template: Annotated[str | None, about("Shared by the pages that one generator made")] = None

    def markdown(self) -> str:
        """The content as GitHub's Markdown, without running heads and feet."""
        from mediacrawl_extractors.model.views.markdown import markdown_of

        return markdown_of(self)

    def tables(self) -> list["TableData"]:
        """Each table or sheet, as rows."""
        from mediacrawl_extractors.model.views.tables import tables_of

        return tables_of(self)

    def chunks(self, size: int = CHUNK_SIZE) -> list["Chunk"]:
        """Passages for retrieval, each of at most `size` characters of Markdown."""
        from mediacrawl_extractors.model.views.chunks import chunks_of

        return chunks_of(self, size)


def take_text(record: Record, other: Record) -> None:
    """Gives the record the other's text, with its structure."""
    record.text, record.hidden, record.segments = other.text, other.hidden, other.segments
    # The other's links are numbered otherwise.
    record.blocks = [
        replace(block, marks=[mark for mark in block.marks if mark.link is None], link=None) for block in other.blocks
    ]


def new_record(source: str, parent: str | None = None) -> Record:
    return Record(id=record_id(source), source=source, parent=parent)


def failed_record(source: str, problem: Problem) -> Record:
    return Record(id=record_id(source), source=source, status="error", error=problem)


def record_id(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:24]
