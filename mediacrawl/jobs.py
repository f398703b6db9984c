"""What the coordinator asks of a runner, and what comes back. All are plain values that can cross machines."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from mediacrawl.stages import StageRequest, StageResult
from mediacrawl.urls.files import path_of
from mediacrawl_extractors import Record, Slot, Source

# While so many jobs wait for each extraction process, outcomes may gather. A batch costs far less than its pieces.
AMPLE_BACKLOG = 3

SkipReason = Literal[
    "scope",
    "depth",
    "too_long",
    "robots",
    "robots_unavailable",
    "address",
    "sitemap",
    "catalogue",
    "withdrawn",
    "smaller",
    "not_a_file",
    "pattern",
    "kind",
    "trap",
    "filter",
    "outage",
    "hidden",
    "repeat",
    "action",
    "player",
    "guess",
    "nofollow",
]
SKIP_EXPLANATIONS: dict[SkipReason, str] = {
    "scope": "pages come only from the seeds' hosts, or as --scope says",
    "depth": "it is further from a seed than --depth",
    "too_long": "the URL is longer than servers accept",
    "robots": "robots.txt forbids it",
    "robots_unavailable": "robots.txt could not be read, which forbids the host for now",
    "address": "the address policy forbids it",
    "pattern": "--include or --exclude rules it out",
    "kind": "--kinds rules it out",
    "trap": "it belongs to an endless family of URLs that gives nothing new; --follow-traps fetches it",
    "filter": "it sorts, filters or is a tool in a way that has led to nothing new; --follow-traps fetches it",
    "action": "it seems to act (edit, log out, add to cart) or is a wiki's tool; --follow-actions follows it",
    "player": "it is another site's player, whose media is not fetched; --players makes a record of it",
    "guess": "a script or data seemed to name it, but it could not be had",
    "nofollow": "only pages that say nofollow link to it",
    "outage": "it could not be had this time; any earlier record is kept, and the next run tries again",
    "sitemap": "the sitemap could not be read, so what it lists may be missing",
    "catalogue": "the catalogue could not be read to its end; the next run goes on from there",
    "withdrawn": "its catalogue has deleted it, so its record is gone",
    "smaller": "it is a tile or a smaller size of a IIIF picture",
    "not_a_file": "it is not an ordinary file",
    "hidden": "it is hidden, or a lock file; --hidden reads it",
    "repeat": "an earlier run had the same content under this URL with another timestamp or token",
}


def explain_skip(reason: SkipReason, detail: str | None = None) -> str:
    return SKIP_EXPLANATIONS[reason] + (f" ({detail})" if detail else "")


class Place(Struct, array_like=True):
    """Where a WARC record lies."""

    # The "file:" URL of the WARC.
    file: str
    offset: int
    record_id: str
    # Whether the offset counts unpacked bytes, as in a file that was gzipped whole.
    unpacked: bool = False
    # In a WACZ: the name of the WARC that holds it.
    member: str | None = None

    @property
    def path(self) -> bytes:
        return path_of(self.file)


class Capture(Struct, array_like=True):
    """What a WARC holds of one URL at one time."""

    url: str
    place: Place
    # Seconds since 1970.
    time: float | None = None
    status: int | None = None
    # Where it redirects.
    location: str | None = None
    digest: str | None = None
    # Whether its content is that of another capture with this digest.
    is_revisit: bool = False
    is_cut: bool = False
    # The page as a browser left it.
    rendered: Place | None = None
    file_version: str = ""
    # It is not what a visitor to the URL gets: the answer to a POST, or only the text that a WET file has.
    is_stand_in: bool = False

    @property
    def is_failure(self) -> bool:
        return self.status is not None and self.status >= 300 and self.status != 304


class ReadLocal(Struct, tag=True):
    """Only `extract` makes this job, so no crawled link can lead to a local file."""

    source: Source
    # If set, the content is in a WARC and the source is only a name.
    capture: Capture | None = None
    # The hash of the content that the stored record was made from, if that record can stand.
    known_sha256: str | None = None
    # Asks for a mailbox's slots after this place, and not for records. Empty for its first.
    slots_after: list[int] | None = None
    # Whether the source's name is the s3:// URL of its content.
    is_in_bucket: bool = False

    @property
    def path(self) -> bytes | None:
        return self.capture.place.path if self.capture else self.source.path


class Version(Struct, frozen=True):
    """Identifies the content that a record was made from."""

    etag: str | None = None
    last_modified: str | None = None
    sha256: str | None = None

    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


class Download(Struct, tag=True):
    url: str
    # The spelling to request, which after a redirect is the server's own.
    request_url: str
    # False on a host that is out of scope, from which only documents and media are wanted.
    accept_page: bool = True
    depth: int = 0
    # The host's pace, for what the job requests beside its own resource.
    delay: float = 0
    slots: int = 1
    # What the stored record was made from, if it can stand for as long as that does.
    known: Version | None = None
    # Whether it is on the origin of a seed that was added during the run.
    trusted: bool = False
    # For a page that a browser ran last time: how much text that gave. 0 for one that is yet to be rendered.
    rendered_length: int | None = None
    # For another site's player. The job asks robots.txt itself, and gives a record even if that forbids all.
    is_player: bool = False
    # The page that led to it, and whether by a plain link that a visitor would follow to a page.
    referrer: str | None = None
    is_navigation: bool = False


class Probe(Struct, tag=True):
    """Asks whether a host is up, at a URL that it has served before. The outcome is `Unchanged` if it is."""

    url: str
    trusted: bool = False


class ReadRobots(Struct, tag=True):
    origin: str
    trusted: bool = False

    @property
    def url(self) -> str:
        return self.origin + "/robots.txt"


class ReadTdmRules(ReadRobots):
    """Asks for TDMRep's counterpart of robots.txt. The outcome is `RobotsRead`, with no text if there is none."""

    @property
    def url(self) -> str:
        return self.origin + "/.well-known/tdmrep.json"


class RunStage(Struct, tag=True):
    """One step of a slow stage. Only the coordinator names its input, which is a file of ours or of the user's."""

    source: Source
    request: StageRequest
    # Whether the input lies in the output folder, which a cluster's workers cannot see.
    is_ours: bool = False


class JoinWarcs(Struct, tag=True):
    """The last job of a cluster that writes WARCs: makes large files of the small ones. The outcome is `Unchanged`."""


Job = ReadLocal | Download | Probe | ReadRobots | ReadTdmRules | RunStage | JoinWarcs


class Extracted(Struct, tag=True):
    """The resource's own record first, then those of what it holds."""

    records: list[Record]
    version: Version | None = None
    # Seconds that the host took to answer.
    wait: float = 0
    # For a page whose scripts were not run: the names of its template and its empty places.
    unrendered: list[str] = []
    # Such names that rendering has now been seen to fill. The pages that were passed over with one need it too.
    to_render: list[str] = []
    # The opt-outs in its headers.
    signals: list[str] = []


class Unchanged(Struct, tag=True):
    version: Version | None = None
    wait: float = 0
    # The opt-outs in its headers, and whether those are all. A 304 need not repeat them.
    signals: list[str] = []
    has_all_headers: bool = False


class Listed(Struct, tag=True):
    """The next slots of a mailbox."""

    slots: list[Slot]


class Redirected(Struct, tag=True):
    location: str
    permanent: bool = False


class Skipped(Struct, tag=True):
    reason: SkipReason
    detail: str | None = None


class Failed(Struct, tag=True):
    """The content could not be had."""

    code: str
    message: str
    http_status: int | None = None
    # Whether another try may go better.
    transient: bool = False
    retry_after: float | None = None
    # Whether nothing took the connection.
    unreachable: bool = False


class Returned(Struct, tag=True):
    """A node has not begun the download: while the job was on its way, its host asked for a pause."""


class RobotsRead(Struct, tag=True):
    text: str


Outcome = Extracted | Unchanged | Listed | Redirected | Skipped | Failed | Returned | RobotsRead | StageResult


def now() -> str:
    """As `fetch.fetched_at` has it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Halt(Exception):
    """Ends a job early, from any depth in a loader, with this outcome."""

    def __init__(self, outcome: Redirected | Skipped | Failed) -> None:
        super().__init__(outcome)
        self.outcome = outcome
