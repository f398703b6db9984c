"""The record in the making, as a format sees it."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, BinaryIO, Protocol

from ada_url import join_url, normalize_url

from mediacrawl_extractors.allowance import Allowance
from mediacrawl_extractors.assets import save_asset
from mediacrawl_extractors.model import Asset, AssetRole, Link, LinkRole, Problem, Record, Segment, SegmentKind
from mediacrawl_extractors.normalize import clean_line, clean_text, normalize
from mediacrawl_extractors.registry import suffix_of
from mediacrawl_extractors.source import ReadOptions

BLOCK_GAP = "\n\n"
# These carry their content, or code, in the URL itself: they point to nothing.
INLINE_SCHEMES = ("data:", "javascript:", "blob:", "about:", "vbscript:", "cid:")


@dataclass(frozen=True)
class Member:
    """A file inside another: an archive's member, an attachment or an embedded document."""

    # Only a label, and a hint at the type.
    name: str
    # The bytes, or a function that opens a stream of them. What that raises goes into the member's own record.
    content: bytes | Callable[[], IO[bytes]]
    # Where the container states it, a member that is too large is refused unread.
    size: int | None = None
    declared_type: str | None = None


class Dispatch(Protocol):
    """What a draft asks of the dispatcher."""

    allowance: Allowance

    def allow(self, draft: "Draft", seconds: float) -> None: ...

    def embed(self, parent: "Draft", member: "Member") -> None: ...


@dataclass
class Draft:
    """A format sets metadata on `record` directly, and adds everything else through the methods.

    What it has added survives if it then raises: the record becomes `partial`.
    """

    record: Record
    options: ReadOptions
    dispatch: Dispatch
    base_url: str | None = None
    _blocks: list[str] = field(default_factory=list)
    _length: int = 0
    _links: dict[tuple[str, LinkRole], Link] = field(default_factory=dict)

    @property
    def has_text(self) -> bool:
        return bool(self._blocks)

    def write(
        self,
        text: str,
        kind: SegmentKind | None = None,
        *,
        number: int | None = None,
        name: str | None = None,
        time: float | None = None,
        end_time: float | None = None,
    ) -> None:
        """Appends a block to the text, after a blank line. With `kind` it is also a segment, even if empty."""
        # Leading tabs stay: they are a table's empty cells.
        block = clean_text(text).rstrip().lstrip("\n")
        start = self._length + (len(BLOCK_GAP) if block and self._blocks else 0)
        self._length = start + len(block)
        if block:
            self._blocks.append(block)
        if kind:
            self.record.segments.append(Segment(kind, start, self._length, number, clean_line(name), time, end_time))

    def link(self, target: str, text: str | None = None, role: LinkRole = "link") -> Link | None:
        """Resolves `target` as a browser does and lists it once. A malformed one is left out."""
        url = self._resolve(target.strip())
        if url is None:
            return None
        link = self._links.setdefault((url, role), Link(url, None, role))
        link.text = link.text or clean_line(text)
        return link

    def save(self, content: bytes, mime: str) -> str | None:
        """Writes a file to the output folder and returns its path there, or None if there is no folder."""
        return self._save(io.BytesIO(content), mime)

    def attach(self, role: AssetRole, content: bytes | BinaryIO, mime: str) -> None:
        """Saves a file and lists it in `assets`."""
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        self.record.assets.append(Asset(role, self._save(stream, mime), mime))

    def embed(self, member: Member) -> None:
        """Makes the member a child record, at once. Raises Overflow when the file as a whole is past a limit."""
        self.dispatch.embed(self, member)

    def pass_over(self, count: int) -> None:
        """Counts bytes that must be expanded only to get past them. Raises Overflow as `embed` does."""
        self.dispatch.allowance.expand(count)
        self.allow()

    def missing(self, code: str, message: str) -> None:
        """Makes the record `partial`. The first cause gives the code; later ones add their message."""
        self.record.status = "partial"
        if self.record.error is None:
            self.record.error = Problem(code, message)
        elif message not in self.record.error.message and len(self.record.error.message) < 1000:
            self.record.error.message += f"; {message}"

    def allow(self, seconds: float = 0) -> None:
        """Says that long work is advancing: the time limit starts again, lengthened by `seconds`."""
        self.dispatch.allow(self, seconds)

    def finish(self) -> None:
        self.record.text = BLOCK_GAP.join(self._blocks) or None
        self.record.links = list(self._links.values())
        self._blocks.clear()
        normalize(self.record)

    def _save(self, content: BinaryIO, mime: str) -> str | None:
        return save_asset(self.options.folder, content, suffix_of(mime)) if self.options.folder else None

    def _resolve(self, target: str) -> str | None:
        if not target or target.startswith("#") or target[:11].lower().startswith(INLINE_SCHEMES):
            return None
        try:
            return join_url(self.base_url, target) if self.base_url else normalize_url(target)
        except ValueError:
            return None if self.base_url else clean_line(target)
