"""What the JSON API takes and gives. Requests are checked against these, and OpenAPI describes them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from mediacrawl.api.folder import Hit
from mediacrawl.api.sources import FolderSource
from mediacrawl.api.status import Report
from mediacrawl.api.steering import State
from mediacrawl_extractors import CHUNK_SIZE, Record

Limit = Annotated[int, Meta(ge=1, le=1000)]
Offset = Annotated[int, Meta(ge=0, le=10**12)]
Names = Annotated[str, Meta(description="With commas between")]


class Input(Struct, forbid_unknown_fields=True):
    pass


class Upload(Input):
    name: Annotated[str, Meta(description="Becomes the record's source, and hints at the type")] = ""
    ocr: Literal["auto", "always", "never"] = "auto"
    ocr_languages: Names = ""
    figures: bool = False
    whole_page: bool = False
    transcribe: bool = False
    picture_text: bool = False


class Search(Input):
    q: str = ""
    like: Annotated[str, Meta(description="A record's id, in place of q")] = ""
    passages: bool = False
    kinds: Names = ""
    statuses: Names = ""
    gone: bool = False
    limit: Limit = 20
    offset: Offset = 0


class Browse(Input):
    kind: str = ""
    status: str = ""
    host: str = ""
    error: str = ""
    parent: str = ""
    limit: Limit = 20
    offset: Offset = 0


class RecordId(Input):
    id: str


class Crawl(Input):
    """Seeds, and options of the command `crawl`. None of them can name a file or a program on the server."""

    seeds: Annotated[list[str], Meta(min_length=1)]
    depth: int | None = None
    limit: int | None = None
    scope: Literal["host", "path", "domain"] | None = None
    kinds: list[str] | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    topic: str | None = None
    delay: float | None = None
    render: Literal["auto", "always", "never"] | None = None
    keep_files: bool | None = None
    transcribe: bool | None = None
    picture_text: bool | None = None
    embed: bool | None = None


class Steer(Input):
    action: Literal["pause", "resume", "refresh", "retry_failures"]


class Export(Input):
    view: str = "records"
    format: Annotated[str, Meta(description="A file's ending, such as csv; or zip for a view of files")] = "jsonl"
    kinds: list[str] = []
    statuses: list[str] = []
    languages: list[str] = []
    duplicates: bool = True
    decoration: bool = True
    gone: bool = False
    since: str | None = None
    chunk_size: int = CHUNK_SIZE
    vectors: bool = False


class Extracted(Struct):
    records: list[Record]


class Found(Struct):
    hits: list[Hit]
    total: int
    some_words: bool


class Markdown(Struct):
    markdown: str


class Work(Struct):
    state: State
    failure: str | None
    sources: list[FolderSource]
    status: Report


class Refusal(Struct):
    error: str
