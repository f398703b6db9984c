"""The record: the one shape that every resource takes. Docstrings and `about` texts become its JSON Schema."""

import hashlib
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from mediacrawl_extractors.kinds import Kind

SCHEMA_VERSION = 1

Status = Literal["ok", "partial", "encrypted", "unsupported", "error"]
AssetRole = Literal["original", "cover", "thumbnail", "screenshot"]
SegmentKind = Literal["page", "slide", "sheet", "section", "caption"]
LinkRole = Literal[
    "link", "download", "frame", "refresh", "canonical", "feed", "sitemap", "image", "audio", "video", "track", "embed"
]  # fmt: skip


def about(description: str) -> Meta:
    return Meta(description=description)


class Problem(Struct):
    """Why a record is not `ok`."""

    code: Annotated[str, about("A short, stable name for the cause")]
    message: Annotated[str, about("The cause, for a person")]


class Segment(Struct, omit_defaults=True):
    """A span of `text`, and where in the resource it came from."""

    kind: SegmentKind
    start: Annotated[int, about("Offset of its first character in `text`, in code points")]
    end: Annotated[int, about("Offset after its last character")]
    number: Annotated[int | None, about("Page, slide or sheet number, from 1")] = None
    name: Annotated[str | None, about("Sheet name, slide title or heading")] = None
    time: Annotated[float | None, about("When a caption appears")] = None
    end_time: Annotated[float | None, about("When a caption disappears")] = None


class Link(Struct, omit_defaults=True):
    """Something that the resource points to."""

    url: Annotated[str, about("Absolute, unless a local file gives no base to resolve it against")]
    text: Annotated[str | None, about("Link or alt text, or a feed item's title")]
    role: Annotated[LinkRole, about("How the resource uses it")]
    caption: Annotated[str | None, about("The caption of its figure")] = None
    date: Annotated[str | None, about("When a feed or a sitemap says that it was published")] = None
    track: Annotated[str | None, about("For a video or a recording: the URL of its captions")] = None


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


class Chapter(Struct):
    """A named stretch of a recording."""

    title: str | None
    start: float
    end: float | None


class Audio(Struct):
    """Facts of a recording, or of a video's sound."""

    duration: float | None = None
    bitrate: Annotated[int | None, about("Bits a second")] = None
    bitrate_mode: Literal["constant", "variable", "average"] | None = None
    codec: Annotated[str | None, about("FFmpeg's name for it, such as mp3, aac or flac")] = None
    mpeg_version: Annotated[str | None, about("For MPEG audio: 1, 2 or 2.5")] = None
    sample_rate: int | None = None
    bits_per_sample: int | None = None
    channels: int | None = None
    album: str | None = None
    album_artist: str | None = None
    composer: str | None = None
    track: int | None = None
    track_total: int | None = None
    disc: int | None = None
    disc_total: int | None = None
    genres: list[str] = []
    chapters: list[Chapter] = []


class Transition(Struct):
    """How one shot gives way to the next. A cut starts and ends at the same time."""

    kind: Literal["cut", "gradual"]
    start: float
    end: float


class Shot(Struct):
    """An unbroken run of frames."""

    start: float
    end: float
    transition: Annotated[Transition | None, about("How it begins; null for the first")] = None


class Keyframe(Struct):
    """A picture that stands for a shot."""

    time: float
    shot: Annotated[int, about("Index into `shots`")]
    path: Annotated[str | None, about("As an asset's path")]
    score: Annotated[float, about("The boundary coefficient that earned it its place, from 0 to 1")] = 0
    phash: Annotated[str | None, about("A 64-bit perceptual hash, in hexadecimal")] = None


class Video(Struct):
    """Facts of a video."""

    duration: float | None = None
    width: Annotated[int | None, about("As displayed")] = None
    height: Annotated[int | None, about("As displayed")] = None
    fps: float | None = None
    variable_fps: Annotated[bool | None, about("Whether frames come at uneven times; `fps` is then the mean")] = None
    codec: Annotated[str | None, about("FFmpeg's name for it, such as h264 or vp9")] = None
    bitrate: Annotated[int | None, about("Bits a second, of the whole file")] = None
    rotation: Annotated[int | None, about("Degrees clockwise that a player turns it")] = None
    chapters: list[Chapter] = []
    shots: list[Shot] = []
    keyframes: list[Keyframe] = []


class Image(Struct):
    """Facts of a picture."""

    width: Annotated[int | None, about("As displayed")] = None
    height: Annotated[int | None, about("As displayed")] = None
    camera_make: str | None = None
    camera_model: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    frames: Annotated[int | None, about("Frames of an animation, or pages of a TIFF")] = None
    phash: Annotated[str | None, about("A 64-bit perceptual hash, in hexadecimal")] = None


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
    links: list[Link] = []
    assets: list[Asset] = []
    document: Document | None = None
    audio: Audio | None = None
    video: Video | None = None
    image: Image | None = None
    robots: Annotated[list[str], about("What it asks of crawlers, such as nofollow, in a meta tag or a header")] = []
    sitemap: Annotated[bool, about("Whether it is a sitemap. In a crawl those have no record")] = False
    stream: Annotated[Literal["hls"] | None, about("For a stream or its playlist: the protocol")] = None
    raw: Annotated[dict[str, Any], about("The format's own metadata under its own names")] = {}
    fields: Annotated[dict[str, list[str]], about("What a site rule's selectors found")] = {}
    fetch: Fetch | None = None
    duplicate_of: Annotated[str | None, about("The id of the original that this copies")] = None
    rank: Annotated[float | None, about("PageRank over the link graph")] = None
    inbound_links: Annotated[int | None, about("How many other records link to it")] = None
    cluster: Annotated[str | None, about("Its topical group")] = None
    label: Annotated[str | None, about("Its class, given or predicted")] = None


def new_record(source: str, parent: str | None = None) -> Record:
    return Record(id=record_id(source), source=source, parent=parent)


def failed_record(source: str, problem: Problem) -> Record:
    return Record(id=record_id(source), source=source, status="error", error=problem)


def record_id(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:24]
