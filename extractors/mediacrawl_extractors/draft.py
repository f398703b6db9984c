"""The record in the making, as a format sees it."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import IO, BinaryIO, Protocol

from mediacrawl_extractors.blocks import Element, Part, Picture, Table, plain
from mediacrawl_extractors.blocks.writer import GAP, Writer
from mediacrawl_extractors.io.allowance import Allowance
from mediacrawl_extractors.io.assets import save_asset
from mediacrawl_extractors.model import Asset, AssetRole, Problem, Record
from mediacrawl_extractors.model.blocks import Segment, SegmentKind
from mediacrawl_extractors.model.links import Link, LinkRole
from mediacrawl_extractors.registry import suffix_of
from mediacrawl_extractors.source import ReadOptions
from mediacrawl_extractors.text.normalize import clean_line, normalize
from mediacrawl_extractors.urls.bare import bare_urls
from mediacrawl_extractors.urls.resolving import resolve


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
    # Whether its bytes are kept as an asset even without --keep-files.
    is_kept: bool = False
    # For a message in a mailbox.
    folder: str | None = None


class Dispatch(Protocol):
    """What a draft asks of the dispatcher."""

    allowance: Allowance

    def allow(self, draft: "Draft", seconds: float) -> None: ...

    def embed(self, parent: "Draft", member: "Member") -> Record: ...


@dataclass
class Draft:
    """A format sets metadata on `record` directly, and adds everything else through the methods.

    What it has added survives if it then raises: the record becomes `partial`.
    """

    record: Record
    options: ReadOptions
    dispatch: Dispatch
    base_url: str | None = None
    # A browser sends a link's query in the encoding of its page.
    query_encoding: str = "utf-8"
    _links: dict[tuple[str, LinkRole], tuple[int, Link]] = field(default_factory=dict)
    _hidden: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._writer = Writer(self._number_link)

    @property
    def has_text(self) -> bool:
        return self._writer.length > 0

    def wants(self, *fields: str) -> bool:
        """Whether the output uses any of these fields of the record. If not, a reader may spare itself the work.

        It must still give the same text, blocks and children, and note all content that is missing.
        """
        wanted = self.options.wanted_fields
        return not wanted or any(name in wanted for name in fields)

    def add(self, *parts: Part) -> None:
        """Appends blocks to the text."""
        for part in parts:
            if isinstance(part, Table):
                self._writer.add_table(part)
            elif part.kind == "figure":
                self._add_figure(part)
            else:
                self._writer.add_element(part)

    def add_sections(self, parts: Iterable[Part], with_opening: bool = True) -> None:
        """Appends blocks, with a segment from each heading to the next. `with_opening` gives what precedes one too."""
        sections: list[tuple[str | None, list[Part]]] = [(None, [])]
        for part in parts:
            if isinstance(part, Element) and part.kind == "heading" and (title := plain(part.content).strip()):
                sections.append((f"{part.marker} {title}" if part.marker else title, []))
            sections[-1][1].append(part)
        for name, section in sections:
            with self.segment("section", name=name) if name or (section and with_opening) else nullcontext():
                self.add(*section)

    @contextmanager
    def segment(
        self,
        kind: SegmentKind,
        *,
        number: int | None = None,
        name: str | None = None,
        time: float | None = None,
        end_time: float | None = None,
    ) -> Iterator[None]:
        """What is added inside becomes a segment, even if that is nothing, and its blocks get its number and time."""
        writer = self._writer
        outer, before = (writer.page, writer.time), writer.length
        segment = Segment(kind, before, before, number, clean_line(name), time, end_time)
        self.record.segments.append(segment)
        writer.enter(number or writer.page, time)
        try:
            yield
        finally:
            writer.enter(*outer)
            if writer.length > before:
                segment.start, segment.end = before and before + len(GAP), writer.length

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
        """Appends plain paragraphs to the text, after a blank line. With `kind` they are also a segment."""
        with self.segment(kind, number=number, name=name, time=time, end_time=end_time) if kind else nullcontext():
            self._writer.add_plain(text)

    def hide(self, text: str) -> None:
        """Adds a line to `hidden`: words that the file holds and a viewer does not show."""
        if line := clean_line(text):
            self._hidden.append(line)

    def resolve(self, target: str) -> str | None:
        return resolve(self.base_url, target, self.query_encoding)

    def link(self, target: str, text: str | None = None, role: LinkRole = "link") -> Link | None:
        """Resolves `target` as a browser does and lists it once. A malformed one is left out."""
        url = self.resolve(target)
        return None if url is None else self._list_link(url, text, role)[1]

    def link_bare_urls(self, text: str) -> None:
        for url in bare_urls(text):
            self.link(url)

    def save(self, content: bytes, mime: str) -> str | None:
        """Writes a file to the output folder and returns its path there, or None if there is no folder."""
        return self._save(io.BytesIO(content), mime)

    def attach(self, role: AssetRole, content: bytes | BinaryIO, mime: str) -> None:
        """Saves a file and lists it in `assets`."""
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        self.record.assets.append(Asset(role, self._save(stream, mime), mime))

    def embed(self, member: Member) -> Record:
        """Makes the member a child record, at once. Raises Overflow when the file as a whole is past a limit."""
        return self.dispatch.embed(self, member)

    def count_skipped(self, count: int) -> None:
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
        self.record.text, self.record.blocks = self._writer.text() or None, self._writer.blocks
        self.record.hidden = "\n".join(self._hidden) or None
        self.record.links = [link for _, link in self._links.values()]
        del self._writer  # It refers back to the draft, and would keep both until the next garbage collection.
        normalize(self.record)

    def _add_figure(self, figure: Element) -> None:
        picture = figure.picture
        if isinstance(picture, Picture) and not self.options.figures and not plain(figure.content).strip():
            return
        if not (block := self._writer.add_element(figure)):
            return
        if isinstance(picture, str):
            block.link = self._number_link(picture, None, "image")
        elif picture and self.options.figures:
            child = self.embed(Member(picture.name, picture.content, is_kept=True))
            child.description = clean_line(plain(figure.content)) or child.description
            block.name = child.source.removeprefix(self.record.source + "!/")
            block.path = next((asset.path for asset in child.assets if asset.role == "original"), None)

    def _list_link(self, url: str, text: str | None, role: LinkRole) -> tuple[int, Link]:
        """With its index among the links."""
        if (listed := self._links.get((url, role))) is None:
            listed = self._links[url, role] = len(self._links), Link(url, None, role)
        if text and not listed[1].text:
            listed[1].text = clean_line(text)
        return listed

    def _number_link(self, target: str, text: str | None, role: LinkRole = "link") -> int | None:
        """A link in the text may have been listed already, as a download."""
        if (url := self.resolve(target)) is None:
            return None
        return (self._links.get((url, "download")) or self._list_link(url, text, role))[0]

    def _save(self, content: BinaryIO, mime: str) -> str | None:
        return save_asset(self.options.folder, content, suffix_of(mime)) if self.options.folder else None
