"""A loopback HTTP server in a process of its own, quick enough to keep out of the figures."""

import asyncio
import multiprocessing
import random
import resource
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

WORDS = (
    "river stone market winter garden letter engine harbour window forest silver morning bridge teacher island "
    "travels carries follows builds watches opens quiet bright narrow ancient distant the and with under beside"
)


@dataclass
class Reply:
    body: bytes = b""
    mime: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    # The body is sent so many times over, so that a large one need not be held.
    copies: int = 1


Site = Callable[[str], Reply]


def prose(seed: object) -> str:
    """Sixty words that differ from seed to seed."""
    return " ".join(random.Random(str(seed)).choices(WORDS.split(), k=60)).capitalize() + "."


def page(name: str, links: Iterable[str]) -> Reply:
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in links)
    markup = f"<!doctype html><title>{name}</title><h1>{name}</h1><p>{prose(name)}</p><nav>{anchors}</nav>"
    return Reply(markup.encode())


@contextmanager
def serve(site: Site) -> Iterator[str]:
    """Yields the origin at which `site` answers each path."""
    with serve_hosts(site, 1) as (origin,):
        yield origin


@contextmanager
def serve_hosts(site: Site, count: int) -> Iterator[list[str]]:
    """The same site at so many loopback addresses. More than one needs Linux."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ExitStack() as stack:
        addresses = (f"127.0.{number // 250}.{number % 250 + 1}" for number in range(count))
        listeners = [stack.enter_context(socket.create_server((address, 0))) for address in addresses]
        process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_listen(listeners, site)))
        process.start()
        try:
            yield ["http://{}:{}".format(*listener.getsockname()) for listener in listeners]
        finally:
            process.kill()
            process.join()


async def _listen(listeners: list[socket.socket], site: Site) -> None:
    servers = [await asyncio.start_server(partial(_answer, site), sock=listener) for listener in listeners]
    await asyncio.gather(*(server.serve_forever() for server in servers))


async def _answer(site: Site, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        while request := await reader.readuntil(b"\r\n\r\n"):
            reply = site(request.split()[1].decode())
            headers = {"Content-Type": reply.mime, "Content-Length": len(reply.body) * reply.copies, **reply.headers}
            lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            writer.write(f"HTTP/1.1 {reply.status} \r\n{lines}\r\n".encode() + reply.body)
            for _ in range(reply.copies - 1):
                await writer.drain()
                writer.write(reply.body)
    writer.close()
