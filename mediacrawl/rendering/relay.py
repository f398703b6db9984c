"""Answers one page's requests from our own client.

It speaks Chromium's own protocol, since Playwright's routes pass over the hops of a redirect and waive CORS. Here the
browser sees each hop's real answer, and applies its own rules for redirects, cookies and CORS.
"""

import asyncio
import time
from base64 import b64decode, b64encode
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright import async_api as playwright

from mediacrawl import urls
from mediacrawl.rendering import media
from mediacrawl.rendering.purposes import Guard, is_same_site
from mediacrawl.rendering.sockets import relay_socket
from mediacrawl.rendering.traffic import Fault, Traffic
from mediacrawl.rendering.transfers import DATA_TYPES, Reply, Request, Transfer, Transfers, is_shared
from mediacrawl_extractors import LinkRole

MAX_REQUESTS = 2000
# What text and links can depend on. A worker's script is "Other".
NEEDED_TYPES = ("Script", "Stylesheet", "Preflight", "Other", *DATA_TYPES)
OWN_HEADERS = ("host", "user-agent", "accept-encoding", "content-length", "connection")
REFUSED = Reply()
# An empty answer to a navigation leaves the page where it is.
STAY = Reply(204)
# Pages swap a picture that fails for a stand-in, and often show one only once it has loaded.
BLANK_PICTURE = Reply(200, [("Content-Type", "image/svg+xml")], b'<svg xmlns="http://www.w3.org/2000/svg"/>')


class Relay:
    def __init__(self, transfers: Transfers, url: str, document: Reply) -> None:
        self.transfers, self.traffic, self.guard = transfers, Traffic(url), Guard()
        # The media that the page asked for, and where it tried to go.
        self.noted: dict[str, LinkRole] = {}
        # The recordings among them that a script asked for, in order.
        self.streams: list[str] = []
        # The pictures that only a stylesheet asked for.
        self.styling: set[str] = set()
        self._stylesheets: set[str] = set()
        self._document: Reply | None = document
        self._main_frame = ""
        self._requests = 0
        self._tasks: set[asyncio.Task[None]] = set()

    async def attach(self, page: playwright.Page, session: playwright.CDPSession) -> None:
        session.on("Fetch.requestPaused", lambda event: self._spawn(self._serve(session, event)))
        await session.send("Fetch.enable")
        await page.route_web_socket(lambda _: True, lambda route: self._open_socket(page, route))

    async def close(self) -> None:
        self._requests = MAX_REQUESTS
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def mark(self) -> set[str]:
        """The URLs seen so far, for `forget_since`."""
        return {*self.noted, *self.traffic.data, *self.traffic.faults}

    def forget_since(self, mark: set[str]) -> None:
        for known in (self.noted, self.traffic.data, self.traffic.faults):
            for url in known.keys() - mark:
                del known[url]
        self.streams = [url for url in self.streams if url in mark]

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _open_socket(self, page: playwright.Page, route: playwright.WebSocketRoute) -> None:
        self._requests += 1
        if self._requests <= MAX_REQUESTS:
            self._spawn(relay_socket(self.transfers.client, page, route, self.traffic, self.guard))

    async def _serve(self, session: playwright.CDPSession, event: dict[str, Any]) -> None:
        reply, answer = await self.answer(event), {"requestId": event["requestId"]}
        with suppress(Exception):  # The page, the browser or its driver may be gone by now.
            if reply.status:
                await session.send("Fetch.fulfillRequest", answer | _as_response(reply))
            else:
                await session.send("Fetch.failRequest", answer | {"errorReason": "Failed"})

    async def answer(self, event: dict[str, Any]) -> Reply:
        if not urls.canonical(event["request"]["url"]):
            return REFUSED
        request = as_request(event)
        if self.traffic.is_piling_up(request):
            return REFUSED
        # A gallery's pictures cost no request, unless they are to be photographed.
        self._requests += request.type != "Image" or self.transfers.client.settings.screenshots
        if self._requests > MAX_REQUESTS:
            self.traffic.note_fault(Fault(request, f"the page made more than {MAX_REQUESTS} requests", is_outage=True))
            return REFUSED
        if request.type != "Ping" and not self.guard.allows(request):
            return STAY if request.type == "Document" else REFUSED
        if request.type == "Document":
            return self._navigate(request, event["frameId"], event["request"].get("urlFragment", ""))
        if request.type == "Stylesheet":
            self._stylesheets.add(request.url)
        elif request.headers.get("Referer") in self._stylesheets:
            self.styling.add(request.url)
        if request.type == "EventSource":
            self.traffic.note_fault(Fault(request, "server-sent events are not read"))
        mime = media.type_by_name(request.url)
        if request.type == "Media":
            self._note(request, mime if media.role_of(mime) else "video/")
            return REFUSED
        if request.type in ("Image", *DATA_TYPES) and request.method == "GET" and media.role_of(mime):
            self._note(request, mime)
            if request.type != "Image":
                return REFUSED
        if request.type in ("Image", "Font") and not self.transfers.client.settings.screenshots:
            return BLANK_PICTURE if request.type == "Image" else REFUSED
        return await self.download(request) if request.type in ("Image", "Font", *NEEDED_TYPES) else REFUSED

    def _navigate(self, request: Request, frame: str, fragment: str) -> Reply:
        if document := self._document:
            self._document, self._main_frame = None, frame
            return document
        if frame == self._main_frame and request.method == "GET":
            self.noted[request.url + fragment] = "link" if self.guard.is_on else "refresh"
        return STAY

    async def download(self, request: Request) -> Reply:
        transfer = self.transfers.begin(request)
        with self.traffic.awaiting(transfer, request):
            reply = await (self._shared_reply(transfer, request) if is_shared(request) else transfer.reply)
        if reply.media_type and request.method == "GET":
            self._note(request, reply.media_type)
        else:
            self.traffic.note_reply(request, reply)
        return reply

    async def _shared_reply(self, transfer: Transfer, request: Request) -> Reply:
        """Another site's script that hangs would hold up the parsing of every page, so they go on without it."""
        is_foreign = not is_same_site(request.url, self.traffic.page_url)
        while not (await asyncio.wait([transfer.reply], timeout=0.5))[0]:
            waited = time.monotonic() - transfer.started if transfer.started else 0
            if is_foreign and waited > self.transfers.client.settings.timeout / 2:
                return Reply(fault="no answer came in time")
        return transfer.reply.result()

    def _note(self, request: Request, mime: str) -> None:
        if (role := media.role_of(mime)) and media.is_resource(request.url, mime):
            if request.type in DATA_TYPES and role in ("audio", "video") and request.url not in self.streams:
                self.streams.append(request.url)
            self.noted.setdefault(request.url, role)


def as_request(event: dict[str, Any]) -> Request:
    asked = event["request"]
    headers = {name: value for name, value in asked["headers"].items() if name.lower() not in OWN_HEADERS}
    body = b"".join(b64decode(entry.get("bytes", "")) for entry in asked.get("postDataEntries", ()))
    return Request(urls.exact(asked["url"]), event["resourceType"], asked["method"], headers, body or None)


def _as_response(reply: Reply) -> dict[str, Any]:
    headers = "\0".join(f"{name}: {value}" for name, value in reply.headers).encode(errors="surrogateescape")
    return {
        "responseCode": reply.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "Relayed",
        "binaryResponseHeaders": b64encode(headers).decode(),
        "body": b64encode(reply.body).decode(),
    }
