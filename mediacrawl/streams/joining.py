"""Joins the segments of one rendition into one file."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from mediacrawl.streams.fetching import Fetcher, Unavailable, chunks_of, resolve
from mediacrawl_extractors.detect.media import boxes, id3_spans
from mediacrawl_extractors.formats.video.playlist.hls import MediaSegment, Part, Playlist
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.spool import Spool

KEY_SIZE = 16
CLOCK_BOXES = ((b"sidx",), (b"moof", b"traf", b"tfdt"))
PADDING_BOX = b"free"
# After so many failures in a row the server is taken to be gone, and is left in peace.
MAX_FAILURES_IN_A_ROW = 8


class LeftOut(Unavailable):
    """A segment is missing through no failure of the server."""


@dataclass
class Joiner:
    """Serves one playlist, whose addresses are relative to `base`."""

    fetcher: Fetcher
    base: str
    # For the part in hand, until it is known to be whole.
    part: Spool

    def __post_init__(self) -> None:
        self._keys: dict[str, bytes] = {}
        self._header_digests: dict[Part | None, bytes] = {None: b""}

    async def join(self, playlist: Playlist, joined: Spool, separator: bytes = b"") -> Problem | None:
        """Returns what was lost, if anything. Raises Unavailable if everything was."""
        header = _main_header(playlist)
        if header:
            try:
                await self._digest_of(header)
            except Unavailable as fault:
                raise Unavailable(fault.code, f"the header of its segments could not be had: {fault}") from fault
            self._append(joined)
        kept = failures = 0
        first: Problem | None = None
        for number, segment in enumerate(playlist.segments, 1):
            try:
                await self._load_segment(segment, header)
            except Unavailable as fault:
                first = first or Problem(fault.code, f"segment {number}: {fault}")
                failures += not isinstance(fault, LeftOut)
                if failures == MAX_FAILURES_IN_A_ROW:
                    break
            else:
                self._append(joined, drop_clock=segment.is_spliced and header is not None)
                joined.write(separator)
                kept, failures = kept + 1, 0
        if first is None:
            return None
        if not kept:
            raise Unavailable(first.code, f"none of its segments could be had ({first.message})")
        total = len(playlist.segments)
        return Problem(first.code, f"it lacks {total - kept} of its {total} segments ({first.message})")

    async def _load_segment(self, segment: MediaSegment, header: Part | None) -> None:
        if segment.is_gap:
            raise LeftOut("truncated", "the playlist marks it as a gap")
        # A file has one header, so an insert that needs another, such as an advert, could not be decoded.
        if await self._digest_of(segment.header) != self._header_digests[header]:
            raise LeftOut("unsupported", "it is encoded differently from the rest")
        if (await self._load(segment.part)).read(100).lstrip().lower().startswith((b"<!doctype", b"<html")):
            raise Unavailable("corrupt", "the server sent a web page in its place")

    async def _digest_of(self, header: Part | None) -> bytes:
        if header and header not in self._header_digests:
            digest = hashlib.sha256()
            for chunk in chunks_of(await self._load(header), 0, self.part.size):
                digest.update(chunk)
            self._header_digests[header] = digest.digest()
        return self._header_digests[header]

    async def _load(self, part: Part) -> Source:
        key = None if part.key is None else await self._key(part.key)
        chunks = await self.fetcher.fetch(resolve(self.base, part.uri), part.span)
        self.part.clear()
        for chunk in _decrypted(chunks, key, part.vector) if key else chunks:
            self.part.write(chunk)
        return self.part.source("", "")

    async def _key(self, uri: str) -> bytes:
        if uri not in self._keys:
            try:
                key = next(await self.fetcher.fetch(resolve(self.base, uri)))
            except Unavailable as fault:
                raise Unavailable(fault.code, f"its key could not be had: {fault}") from fault
            if len(key) != KEY_SIZE:
                raise Unavailable("encrypted", f"its key is not {KEY_SIZE} bytes long")
            self._keys[uri] = key
        return self._keys[uri]

    def _append(self, joined: Spool, drop_clock: bool = False) -> None:
        """With its clock's boxes renamed to padding, a fragment of an MP4 simply follows the one before."""
        source, size = self.part.source("", ""), self.part.size
        with source.open() as content:
            # Each segment of bare sound opens with an ID3 tag, which amid a file would be taken for damage.
            position = max((end for _, end in id3_spans(content)), default=0)
            clocks = [start for path in CLOCK_BOXES if drop_clock for start, _ in boxes(content, 0, size, path)]
        for start in sorted(clocks):
            for chunk in chunks_of(source, position, start - len(PADDING_BOX)):
                joined.write(chunk)
            joined.write(PADDING_BOX)
            position = start
        for chunk in chunks_of(source, position, size):
            joined.write(chunk)


def _main_header(playlist: Playlist) -> Part | None:
    seconds: dict[Part | None, float] = defaultdict(float)
    for segment in playlist.segments:
        seconds[segment.header] += segment.duration
    return max(seconds, key=seconds.__getitem__)


def _decrypted(chunks: Iterable[bytes], key: bytes, vector: int) -> Iterator[bytes]:
    decryptor = Cipher(algorithms.AES(key), modes.CBC(vector.to_bytes(KEY_SIZE))).decryptor()
    unpadder = PKCS7(8 * KEY_SIZE).unpadder()
    try:
        for chunk in chunks:
            yield unpadder.update(decryptor.update(chunk))
        yield unpadder.update(decryptor.finalize()) + unpadder.finalize()
    except ValueError as error:
        raise Unavailable("encrypted", "its key does not decrypt it") from error
