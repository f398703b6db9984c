"""The routes. Whatever reads the folder runs in a thread, so that a slow page holds up no other."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from mediacrawl.api.folder import Folder
from mediacrawl.errors import Error, UsageError
from mediacrawl.web import MAX_UPLOAD, files
from mediacrawl.web.actions import CONFIRMATIONS, act
from mediacrawl.web.guard import add_headers, guard, is_for_programs, is_on_this_machine
from mediacrawl.web.json_api import JsonApi, problems_as_json
from mediacrawl.web.pages import Pages
from mediacrawl_extractors import StorageError

log = logging.getLogger(__name__)

PAGES = web.AppKey("pages", Pages)
DONE = "mediacrawl-done"


def make_app(folder: Folder, token: str | None = None, max_upload: int = MAX_UPLOAD) -> web.Application:
    app = web.Application(middlewares=[problems_as_json, guard(token), _explain_problems])
    JsonApi(folder, max_upload).add_to(app)
    pages = app[PAGES] = Pages(folder)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", _overview),
            web.get("/live", _showing(pages.live)),
            web.get("/browse", _showing(pages.browse)),
            web.get("/problems", _showing(pages.problems)),
            web.get("/changes", _showing(pages.changes)),
            web.get("/skipped/{reason}", _showing(pages.skipped)),
            web.get("/records/{id}", _showing(pages.record)),
            web.get("/records/{id}/versions", _showing(pages.versions)),
            web.get("/records/{id}/json", _showing(pages.record_json, "application/json")),
            web.get("/assets/{name:.+}", _asset),
            web.post("/actions/{action:seeds|remove|retry|pause|resume|refresh|unlimited|analyze}", _act),
            web.post("/export", _export),
            # A form that was refused leaves its address in the browser's bar.
            web.get("/{form:actions/[a-z]+|export}", _back_to_overview),
            web.static("/static", Path(__file__).parent / "static"),
        ]
    )
    return app


def _showing(page: Callable[[Mapping[str, str]], str], content_type: str = "text/html") -> Handler:
    async def handle(request: web.Request) -> web.Response:
        text = await asyncio.to_thread(page, {**request.query, **request.match_info})
        return web.Response(text=text, content_type=content_type)

    return handle


async def _asset(request: web.Request) -> web.StreamResponse:
    return await files.asset(request, request.app[PAGES].folder.path, request.match_info["name"])


async def _back_to_overview(request: web.Request) -> web.Response:
    raise web.HTTPSeeOther("/")


async def _export(request: web.Request) -> web.StreamResponse:
    form = {name: str(value) for name, value in (await request.post()).items()}
    return await files.send_export(request, request.app[PAGES].folder, **files.export_options(form))


async def _overview(request: web.Request) -> web.Response:
    """A confirmation comes in a cookie and the page is never cached, so neither Back nor a reload shows it again."""
    confirmation = CONFIRMATIONS.get(request.cookies.get(DONE, ""))
    text = await asyncio.to_thread(request.app[PAGES].overview, is_on_this_machine(request), confirmation)
    response = web.Response(text=text, content_type="text/html", headers={"Cache-Control": "no-store"})
    response.del_cookie(DONE)
    return response


async def _act(request: web.Request) -> web.Response:
    pages, name, posted = request.app[PAGES], request.match_info["action"], await request.post()
    form = {field: ",".join(map(str, posted.getall(field))) for field in posted}
    try:
        done = await asyncio.to_thread(act, pages.folder, name, form, is_local := is_on_this_machine(request))
    except UsageError as error:
        text = await asyncio.to_thread(pages.overview, is_local, None, str(error), form if name == "seeds" else None)
        return web.Response(text=text, status=400, content_type="text/html")
    onward = web.HTTPSeeOther("/")
    onward.set_cookie(DONE, done, max_age=30, httponly=True, samesite="Strict")
    raise onward


@web.middleware
async def _explain_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    if is_for_programs(request):
        return await handler(request)
    try:
        return await handler(request)
    except web.HTTPNotFound:
        status, heading, message = 404, "Nothing is here", "The address is wrong, or its record has left the folder."
    except web.HTTPError as error:
        status, heading, message = error.status, "That did not work", error.text or error.reason
    except (web.HTTPException, ConnectionError):
        raise
    except (Error, StorageError) as error:
        status, heading, message = 400 if isinstance(error, UsageError) else 500, "That did not work", str(error)
    except Exception as error:
        log.exception("the page %s failed", request.rel_url.raw_path)
        status, heading, message = 500, "That did not work", f"This may be a bug in mediacrawl: {error!r}"
    text = request.app[PAGES].render("problem", heading=heading, message=message)
    return web.Response(text=text, status=status, content_type="text/html")
