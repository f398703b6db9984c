"""Joins the segments of one rendition into pieces, each of which can be played as a file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from mediacrawl.streams.fetching import Fetcher, Unavailable, chunks_of, resolve
from mediacrawl_extractors import MB, MediaSegment, Part, Piece, Problem, Source, Spool, format_size, id3_spans

KEY_SIZE = 16
TS_PACKET = 188
MAX_HEADER_SIZE = 50 * MB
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
        self._header: tuple[Part | None, bytes] = None, b""
        # Which of a part's addresses served last.
        self._mirror = 0

    async def join(
        self, segments: list[MediaSegment], joined: Spool, apart: bool
    ) -> tuple[list[Piece], Problem | None]:
        """Appends to `joined`; `apart` makes each segment a piece. Also returns what was lost, if not everything."""
        pieces: list[Piece] = []
        kept = failures = 0
        first: Problem | None = None
        # What the next segment must share with the last one to continue its piece.
        last: tuple[int, float, Part | None, bytes] | None = None
        for number, segment in enumerate(segments, 1):
            try:
                header = await self._header_of(segment)
                content = await self._load(segment.part)
            except Unavailable as fault:
                first = first or Problem(fault.code, f"segment {number}: {fault}")
                failures += not isinstance(fault, LeftOut)
                if failures == MAX_FAILURES_IN_A_ROW:
                    break
                continue
            programme = _programme(content) or (last[3] if last else b"")
            if apart or last != (number - 1, segment.period, segment.header, programme):
                pieces.append(
                    Piece(joined.size, joined.size, segment.start, segment.start, segment.period, segment.excerpt)
                )
                joined.write(header)
            _append(content, joined)
            pieces[-1].stop, pieces[-1].end_time = joined.size, segment.start + segment.duration
            kept, failures, last = kept + 1, 0, (number, segment.period, segment.header, programme)
        if first and not kept:
            raise Unavailable(first.code, f"none of its segments could be had ({first.message})")
        lack = f"it lacks {len(segments) - kept} of its {len(segments)} segments"
        return pieces, first and Problem(first.code, f"{lack} ({first.message})")

    async def _header_of(self, segment: MediaSegment) -> bytes:
        if segment.is_gap:
            raise LeftOut("truncated", "the playlist marks it as a gap")
        if segment.header != self._header[0]:
            try:
                content = (await self._load(segment.header)).read(MAX_HEADER_SIZE + 1) if segment.header else b""
            except Unavailable as fault:
                raise Unavailable(fault.code, f"its header could not be had: {fault}") from fault
            if len(content) > MAX_HEADER_SIZE:
                raise Unavailable("too_large", f"its header is over {format_size(MAX_HEADER_SIZE)}")
            self._header = segment.header, content
        return self._header[1]

    async def _load(self, part: Part) -> Source:
        addresses, faults = (part.uri, *part.mirrors), []
        for number in sorted(range(len(addresses)), key=lambda number: number != self._mirror):
            try:
                content = await self._load_from(addresses[number], part)
            except Unavailable as fault:
                faults.append(fault)
            else:
                self._mirror = number
                return content
        raise faults[0]

    async def _load_from(self, uri: str, part: Part) -> Source:
        key = None if part.key is None else await self._key(part.key)
        chunks = await self.fetcher.fetch(resolve(self.base, uri), part.span)
        self.part.clear()
        for chunk in _decrypted(chunks, key, part.vector) if key else chunks:
            self.part.write(chunk)
        content = self.part.source("", "")
        if content.read(100).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise Unavailable("corrupt", "the server sent a web page in its place")
        return content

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


def _append(segment: Source, joined: Spool) -> None:
    with segment.open() as content:
        # Each segment of bare sound opens with an ID3 tag, which amid a file would be taken for damage.
        start = max((end for _, end in id3_spans(content)), default=0)
    for chunk in chunks_of(segment, start, segment.size):
        joined.write(chunk)


def _programme(segment: Source) -> bytes:
    """The list of tracks that opens a transport stream. An advert may bring another without the playlist saying so."""
    head = segment.read(16 * TS_PACKET)
    for start in range(0, len(head) - TS_PACKET + 1, TS_PACKET):
        packet = head[start : start + TS_PACKET]
        if packet[0] != 0x47:
            break
        payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]
        if packet[1] & 0x40 and payload.startswith(b"\0\2") and len(payload) > 12:
            return payload[9 : payload[3]]  # Without the table's version and checksum.
    return b""


def _decrypted(chunks: Iterable[bytes], key: bytes, vector: int) -> Iterator[bytes]:
    decryptor = Cipher(algorithms.AES(key), modes.CBC(vector.to_bytes(KEY_SIZE))).decryptor()
    unpadder = PKCS7(8 * KEY_SIZE).unpadder()
    try:
        for chunk in chunks:
            yield unpadder.update(decryptor.update(chunk))
        yield unpadder.update(decryptor.finalize()) + unpadder.finalize()
    except ValueError as error:
        raise Unavailable("encrypted", "its key does not decrypt it") from error
