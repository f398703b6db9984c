"""The JSON API under /api. Like the page, it is a view of `Folder` and `Session`."""

import asyncio
from collections.abc import Awaitable, Callable
from tempfile import TemporaryFile
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import DecodeError, convert, json
from msgspec.structs import asdict

from mediacrawl.api.folder import Folder, RecordsPage
from mediacrawl.api.session import Session
from mediacrawl.errors import Error, UsageError
from mediacrawl.settings import Settings
from mediacrawl.web import files
from mediacrawl.web.guard import is_for_programs
from mediacrawl.web.json_api import shapes
from mediacrawl.web.json_api.openapi import Route, description_of
from mediacrawl_extractors import MB, Record, format_size

MOST_WAITING_UPLOADS = 16
# An upload that sends nothing for this many seconds gives up its place in the queue.
UPLOAD_PATIENCE = 30


class JsonApi:
    def __init__(self, folder: Folder, max_upload: int) -> None:
        self._folder, self._max_upload, self._session = folder, max_upload, Session()
        workers = Settings().worker_count
        self._reading = asyncio.Semaphore(workers)
        self._places = asyncio.Semaphore(workers + MOST_WAITING_UPLOADS)
        self._routes = [
            Route("POST", "/api/extract", self.extract, shapes.Extracted, shapes.Upload, body=bytes),
            Route("GET", "/api/search", self.search, shapes.Found, shapes.Search),
            Route("GET", "/api/records", self.records, RecordsPage, shapes.Browse),
            Route("GET", "/api/records/{id}", self.record, Record, shapes.RecordId),
            Route("GET", "/api/records/{id}/markdown", self.markdown, shapes.Markdown, shapes.RecordId),
            Route("POST", "/api/crawl", self.start_crawl, shapes.Work, body=shapes.Crawl),
            Route("GET", "/api/crawl", self.watch_crawl, shapes.Work),
            Route("POST", "/api/crawl/{action}", self.steer_crawl, shapes.Work, shapes.Steer),
            Route("POST", "/api/export", self.export, bytes, body=shapes.Export),
            Route("GET", "/api/openapi.json", self.describe, dict),
        ]

    def add_to(self, app: web.Application) -> None:
        app.add_routes(web.route(route.method, route.path, _handler_of(route)) for route in self._routes)
        app.on_cleanup.append(lambda _: asyncio.to_thread(self._session.close))

    async def extract(self, request: web.Request, upload: shapes.Upload) -> shapes.Extracted:
        """Reads the file in the body, and stores nothing. Answers 413 if it is too large, and 429 if many wait."""
        self._check_size(request.content_length or 0)
        if request.content_type == "multipart/form-data":
            raise UsageError("the body must be the file itself, not a form")
        if self._places.locked():
            raise web.HTTPTooManyRequests(text="too many uploads are waiting", headers={"Retry-After": "1"})
        async with self._places:
            with TemporaryFile() as file:
                while chunk := await _next_chunk(request):
                    self._check_size(file.tell() + len(chunk))
                    file.write(chunk)
                file.seek(0)
                async with self._reading:
                    run = await asyncio.to_thread(self._session.extract, file, **asdict(upload))
                    return shapes.Extracted([record async for record in run])

    def search(self, search: shapes.Search) -> shapes.Found:
        """Searches the folder, best hits first."""
        if search.like:
            self.record(shapes.RecordId(search.like))  # Anything but an id could name a file on this machine.
        options = asdict(search)
        hits = self._folder.search(options.pop("q"), **options)
        return shapes.Found(list(hits), hits.total, hits.some_words)

    def records(self, browse: shapes.Browse) -> RecordsPage:
        """Lists the records with these traits, in the order in which they came."""
        return self._folder.browse(**asdict(browse))

    def record(self, wanted: shapes.RecordId) -> Record:
        """Gives one record."""
        if record := self._folder.record(wanted.id):
            return record
        raise web.HTTPNotFound(text="no record has this id")

    def markdown(self, wanted: shapes.RecordId) -> shapes.Markdown:
        """Gives one record's content as Markdown."""
        return shapes.Markdown(self.record(wanted).markdown())

    def start_crawl(self, crawl: shapes.Crawl) -> shapes.Work:
        """Starts a crawl into the folder, and answers at once. What is left out is as in the folder's last crawl."""
        choices = {name: value for name, value in asdict(crawl).items() if value is not None}
        seeds = choices.pop("seeds")
        if choices:
            self._folder.steering.start_crawl(seeds, **choices)
        else:
            self._folder.steering.add(seeds)
        return self.watch_crawl()

    def watch_crawl(self) -> shapes.Work:
        """Says how the folder's work stands. It has ended when the state is idle."""
        folder = self._folder
        return shapes.Work(folder.steering.state(), folder.steering.failure, folder.sources(), folder.status())

    def steer_crawl(self, steer: shapes.Steer) -> shapes.Work:
        """Pauses, resumes or refreshes the folder's work, or tries its failures again."""
        getattr(self._folder.steering, steer.action)()
        return self.watch_crawl()

    async def export(self, request: web.Request, export: shapes.Export) -> web.StreamResponse:
        """Gives a view of the folder as one file."""
        return await files.send_export(request, self._folder, **asdict(export))

    def describe(self) -> dict[str, Any]:
        """Gives this description."""
        return description_of(self._routes)

    def _check_size(self, size: int) -> None:
        if size > self._max_upload:
            advice = f"an upload may have at most {format_size(self._max_upload)}; see `serve --max-upload`"
            raise web.HTTPRequestEntityTooLarge(self._max_upload, size, text=advice)


@web.middleware
async def problems_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    if not is_for_programs(request):
        return await handler(request)
    try:
        return await handler(request)
    except web.HTTPError as error:
        headers = {name: value for name, value in error.headers.items() if name in ("Allow", "Retry-After")}
        return _answer(shapes.Refusal(error.text or error.reason), status=error.status, headers=headers)
    except Error as error:
        return _answer(shapes.Refusal(str(error)), status=400 if isinstance(error, UsageError) else 500)


def _handler_of(route: Route) -> Callable[[web.Request], Awaitable[web.StreamResponse]]:
    """A route's function gets its checked input. A plain one runs in a thread, and an async one gets the request."""

    async def handle(request: web.Request) -> web.StreamResponse:
        given: list[Any] = []
        try:
            if route.parameters:
                given.append(convert({**request.query, **request.match_info}, route.parameters, strict=False))
            elif route.body:
                given.append(json.decode(await request.read(), type=route.body))
        except DecodeError as error:
            raise UsageError(str(error)) from None
        if asyncio.iscoroutinefunction(route.function):
            answer = await route.function(request, *given)
        else:
            answer = await asyncio.to_thread(route.function, *given)
        return answer if isinstance(answer, web.StreamResponse) else _answer(answer)

    return handle


async def _next_chunk(request: web.Request) -> bytes:
    try:
        return await asyncio.wait_for(request.content.read(MB), UPLOAD_PATIENCE)
    except TimeoutError:
        raise web.HTTPRequestTimeout(text="the upload has stalled") from None


def _answer(value: object, **details: Any) -> web.Response:
    return web.Response(body=json.encode(value), content_type="application/json", **details)
