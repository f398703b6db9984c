"""Decides who may use the page, and limits what a browser does with its answers."""

import ipaddress
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

PAGE_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    # With no-referrer, a browser would hide the Origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_for_programs(request: web.Request) -> bool:
    return request.path.startswith("/api/")


def guard(token: str | None) -> Middleware:
    """Another site can point its own name at this server. A check of Host stops that, and so does a token."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            host, port = request.url.host or "", request.url.port
        except ValueError:
            raise web.HTTPBadRequest(text="The Host header is not valid.") from None
        if token:
            _demand_token(request, token, cookie=f"mediacrawl-{port}")
        elif not is_loopback(host):
            raise web.HTTPForbidden(text="This page answers only as localhost or at a loopback address.")
        origin = request.headers.get("Origin")
        # A program sends no Origin, while a browser sends one with any request that can change something.
        needs_origin = origin is not None or not (request.method in ("GET", "HEAD") or is_for_programs(request))
        if needs_origin and origin not in (f"http://{request.host}", f"https://{request.host}"):
            raise web.HTTPForbidden(text="This request did not come from the page itself.")
        return await handler(request)

    return check


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


def _demand_token(request: web.Request, token: str, cookie: str) -> None:
    def is_right(given: str) -> bool:
        return given.isascii() and secrets.compare_digest(given, token)

    if is_for_programs(request):
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and is_right(given.strip()):
            return
        raise web.HTTPForbidden(text="Send the token that mediacrawl serve printed, as `Authorization: Bearer TOKEN`.")
    if is_right(request.query.get("token", "")):
        onward = web.HTTPSeeOther("/")
        onward.set_cookie(cookie, token, httponly=True, samesite="Lax")
        raise onward
    if not is_right(request.cookies.get(cookie, "")):
        raise web.HTTPForbidden(text="Open the address that mediacrawl serve printed, with its token.")


def is_on_this_machine(request: web.Request) -> bool:
    """A proxy on this machine brings viewers from elsewhere, under another name or with a header that says so."""
    is_forwarded = "Forwarded" in request.headers or "X-Forwarded-For" in request.headers
    peer, own = request.remote or "", request.transport and request.transport.get_extra_info("sockname")
    is_local_name = is_loopback(request.url.host or "") or bool(own and request.url.host == own[0])
    return (is_loopback(peer) or bool(own and peer == own[0])) and is_local_name and not is_forwarded
