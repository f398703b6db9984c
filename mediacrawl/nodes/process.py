"""The process of a node on the coordinator's machine. Its standard input is a socket, and its argument its parent."""

import asyncio
import logging
import os
import pickle
import socket
import sys
from contextlib import suppress

from mediacrawl.nodes.node import Node
from mediacrawl.nodes.sockets import SocketChannel
from mediacrawl.pool.launch import die_with, head_start, start_collecting
from mediacrawl.runner import Runner


class LogRelay(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node, self._loop = node, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record).encode(errors="replace").decode()
        self._loop.call_soon_threadsafe(self._relay, (record.name, record.levelno, text))

    def _relay(self, line: tuple[str, int, str]) -> None:
        self._node.news.logged.append(line)
        self._node.announce()


async def serve(end: socket.socket) -> None:
    async with SocketChannel.opened(end) as channel:
        settings, seeds, folder, scratch, warcs, level = pickle.loads(await channel.receive())
        log = logging.getLogger("mediacrawl")
        log.setLevel(max(level, 1))  # 0 would leave it to the root logger.
        with head_start(".html"):
            node = Node(Runner(settings, seeds, folder, scratch, warcs=warcs))
            node.runner.reuse.lookup = node.ask_for_twin
            log.addHandler(LogRelay(node))
            try:
                await asyncio.gather(_take_orders(node, channel), _send_news(node, channel))
            finally:
                await node.close()


async def _take_orders(node: Node, channel: SocketChannel) -> None:
    while True:
        node.take(await channel.receive())


async def _send_news(node: Node, channel: SocketChannel) -> None:
    while True:
        await channel.send(await node.next_news())


def main() -> None:
    die_with(int(sys.argv[1]))
    start_collecting()
    end = socket.socket(fileno=os.dup(0))
    # A program that it starts must not get at the socket.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(ConnectionError, EOFError):
        asyncio.run(serve(end))
