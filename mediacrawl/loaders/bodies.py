"""Decodes a response's body. aiohttp's own decoder would pass a truncated gzip stream as whole."""

import asyncio
import struct
import zlib
from collections.abc import AsyncIterator
from contextlib import suppress

import aiohttp
import brotli

from mediacrawl.jobs import Failed, Halt
from mediacrawl_extractors import MB

ACCEPTED_ENCODINGS = "gzip, deflate, br"
DECODED = ("gzip", "x-gzip", "deflate", "br")
UNDECODED = ("zstd", "compress")
PIECE_SIZE = 1 << 18
MOST_STRAY_BYTES = 64
GZIP_SIGNATURE = b"\x1f\x8b"
REFUSAL_SIZE, REFUSAL_TIME = MB, 2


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
        stream = _unbrotli(stream) if name == "br" else _inflate(stream, is_gzip=name != "deflate")
    return stream


async def _inflate(stream: AsyncIterator[bytes], is_gzip: bool) -> AsyncIterator[bytes]:
    inflater, pending, checksum, size = None, b"", 0, 0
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
                inflater, checksum, size = zlib.decompressobj(_window_bits(pending[0], is_gzip)), 0, 0
            try:
                piece = inflater.decompress(pending, PIECE_SIZE)
            except zlib.error as error:
                raise aiohttp.ClientPayloadError("the compressed body is garbled") from error
            checksum, size = zlib.crc32(piece, checksum), size + len(piece)
            yield piece
            if pending := inflater.unused_data if inflater.eof else inflater.unconsumed_tail:
                await asyncio.sleep(0)  # One chunk can hold a thousand times its size, and other jobs are waiting.
    if inflater and not inflater.eof:
        yield (piece := inflater.decompress(b""))
        trailer = struct.pack("<II", zlib.crc32(piece, checksum), (size + len(piece)) % 2**32)
        # Some PHP scripts send no gzip trailer. If the right one would end the stream, all the content has come.
        if is_gzip and any(_ends(inflater, trailer[start:]) for start in range(len(trailer))):
            return
    if pending or (inflater and not inflater.eof):
        raise aiohttp.ClientPayloadError("the compressed body is cut off")


def _ends(inflater: "zlib._Decompress", rest: bytes) -> bool:
    trial = inflater.copy()
    with suppress(zlib.error):
        return not trial.decompress(rest) and trial.eof
    return False


def _window_bits(first_byte: int, is_gzip: bool) -> int:
    if is_gzip:
        return 16 + zlib.MAX_WBITS
    # Some servers send "deflate" without its zlib header.
    return zlib.MAX_WBITS if first_byte & 15 == zlib.DEFLATED else -zlib.MAX_WBITS


async def _unbrotli(stream: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    decompressor, is_empty = brotli.Decompressor(), True
    async for chunk in _ending_bytewise(stream):
        is_empty &= not chunk
        while not decompressor.is_finished():
            try:
                piece, chunk = decompressor.process(chunk, output_buffer_limit=PIECE_SIZE), b""
            except brotli.error as error:
                raise aiohttp.ClientPayloadError("the compressed body is garbled") from error
            if not piece and decompressor.can_accept_more_data():
                break
            yield piece
            await asyncio.sleep(0)
    if not (is_empty or decompressor.is_finished()):
        raise aiohttp.ClientPayloadError("the compressed body is cut off")


async def _ending_bytewise(stream: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Browsers ignore stray bytes after the end. The Brotli library refuses any piece that holds some."""
    held = b""
    async for chunk in stream:
        held += chunk
        yield held[:-MOST_STRAY_BYTES]
        held = held[-MOST_STRAY_BYTES:]
    for byte in held:
        yield bytes([byte])


async def read_start(response: aiohttp.ClientResponse, size: int) -> bytes:
    content = bytearray()
    async for chunk in chunks(response):
        content += chunk
        if len(content) >= size:
            break
    return bytes(content[:size])


async def read_refusal(response: aiohttp.ClientResponse) -> tuple[bytes, str | None]:
    """The body of a redirect or an error, and why it was cut short, as a WARC says that."""
    content = bytearray()
    with suppress(Halt, aiohttp.ClientError, OSError):
        async with asyncio.timeout(REFUSAL_TIME):
            async for chunk in chunks(response):
                content += chunk
                if len(content) > REFUSAL_SIZE:
                    return bytes(content[:REFUSAL_SIZE]), "length"
        return bytes(content), None
    return bytes(content), "unspecified"
