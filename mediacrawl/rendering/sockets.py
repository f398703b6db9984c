"""Carries a page's WebSocket over our own client."""

import asyncio
import time
from contextlib import suppress

import aiohttp
from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.loaders.client import Client
from mediacrawl.rendering.purposes import Guard
from mediacrawl.rendering.traffic import Fault, Traffic
from mediacrawl.rendering.transfers import Request

# A socket keeps the page from settling only for its first few messages.
AWAITED_MESSAGES = 5


async def relay_socket(
    client: Client, page: playwright.Page, route: playwright.WebSocketRoute, traffic: Traffic, guard: Guard
) -> None:
    outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()
    request = Request("http" + route.url.removeprefix("ws"), "WebSocket", "WebSocket")
    route.on_message(lambda message: outgoing.put_nowait(message) if guard.allows(request) else None)
    traffic.silent_sockets.add(route)
    try:
        url = urls.exact(request.url)
        headers = {"Origin": urls.split(page.url).origin}
        if cookies := await page.context.cookies(url):
            headers["Cookie"] = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
        async with await client.open_socket(url, headers, route.protocols) as socket, asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(_send(outgoing, socket))
            await _receive(socket, route, traffic)
            sending.cancel()
    except Exception:  # A refusal, a network fault and a closed page all end the socket alike.
        traffic.faults.setdefault(route.url, Fault(request, "the WebSocket was refused or failed"))
    finally:
        traffic.silent_sockets.discard(route)
    with suppress(Exception):
        await route.close()


async def _send(outgoing: asyncio.Queue[str | bytes], socket: aiohttp.ClientWebSocketResponse) -> None:
    while True:
        message = await outgoing.get()
        await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))


async def _receive(socket: aiohttp.ClientWebSocketResponse, route: playwright.WebSocketRoute, traffic: Traffic) -> None:
    received = 0
    async for message in socket:
        if isinstance(message.data, str | bytes):
            route.send(message.data)
        received += 1
        if received <= AWAITED_MESSAGES:
            traffic.silent_sockets.discard(route)
            traffic.last_answer = time.monotonic()
