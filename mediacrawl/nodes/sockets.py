"""Carries messages over a socket, each after its length."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from mediacrawl.pool.messages import LENGTH_BYTES

BUFFER_BYTES = 1 << 22


class SocketChannel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    @asynccontextmanager
    async def opened(cls, end: socket.socket) -> AsyncIterator[Self]:
        reader, writer = await asyncio.open_connection(sock=end, limit=BUFFER_BYTES)
        try:
            yield cls(reader, writer)
        finally:
            writer.transport.abort()

    async def send(self, message: bytes) -> None:
        self._writer.write(len(message).to_bytes(LENGTH_BYTES) + message)
        await self._writer.drain()

    async def receive(self) -> bytes:
        return await self._reader.readexactly(int.from_bytes(await self._reader.readexactly(LENGTH_BYTES)))

    async def exchange(self, message: bytes) -> bytes:
        await self.send(message)
        return await self.receive()
