"""Decodes a response's body. aiohttp's own decoder would pass a truncated gzip stream as whole."""

import asyncio
import zlib
from collections.abc import AsyncIterator

import aiohttp

from mediacrawl.jobs import Failed, Halt

ACCEPTED_ENCODINGS = "gzip, deflate"
DECODED = ("gzip", "x-gzip", "deflate")
UNDECODED = ("br", "zstd", "compress")
PIECE_SIZE = 1 << 18
GZIP_SIGNATURE = b"\x1f\x8b"


def encodings(response: aiohttp.ClientResponse) -> list[str]:
    """Servers also put charsets and "none" in this header, which change nothing."""
    names = ",".join(response.headers.getall("Content-Encoding", ())).lower().replace(",", " ").split()
    return [name for name in names if name in DECODED + UNDECODED]


def stated_size(response: aiohttp.ClientResponse) -> int | None:
    return None if encodings(response) else response.content_length


def chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """The content, in pieces of bounded size, of a response that the client left encoded."""
    stream: AsyncIterator[bytes] = response.content.iter_any()
    for name in reversed(encodings(response)):
        if name in UNDECODED:
            raise Halt(Failed("network", f"it came in the encoding {name}, which was not asked for", response.status))
        stream = _inflate(stream, is_gzip=name != "deflate")
    return stream


async def _inflate(stream: AsyncIterator[bytes], is_gzip: bool) -> AsyncIterator[bytes]:
    inflater, pending = None, b""
    async for chunk in stream:
        pending += chunk
        while pending:
            if inflater is None:
                inflater = zlib.decompressobj(_window_bits(pending[0], is_gzip))
            elif inflater.eof:
                if not (is_gzip and GZIP_SIGNATURE.startswith(pending[:2])):
                    pending = b""  # Browsers too ignore stray bytes after the end.
                    break
                if len(pending) < len(GZIP_SIGNATURE):
                    break
                inflater = zlib.decompressobj(_window_bits(pending[0], is_gzip))
            try:
                yield inflater.decompress(pending, PIECE_SIZE)
            except zlib.error as error:
                raise aiohttp.ClientPayloadError("the compressed body is garbled") from error
            if pending := inflater.unused_data if inflater.eof else inflater.unconsumed_tail:
                await asyncio.sleep(0)  # One chunk can hold a thousand times its size, and other jobs are waiting.
    if inflater and not inflater.eof:
        yield inflater.flush()
    if pending or (inflater and not inflater.eof):
        raise aiohttp.ClientPayloadError("the compressed body is cut off")


def _window_bits(first_byte: int, is_gzip: bool) -> int:
    if is_gzip:
        return 16 + zlib.MAX_WBITS
    # Some servers send "deflate" without its zlib header.
    return zlib.MAX_WBITS if first_byte & 15 == zlib.DEFLATED else -zlib.MAX_WBITS
