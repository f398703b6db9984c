"""Signs in without a browser."""

from collections.abc import Iterator
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from mediacrawl import urls
from mediacrawl.jobs import Failed, Halt, Skipped
from mediacrawl.loaders import walls
from mediacrawl.loaders.bodies import read_start
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.faults import status_fault
from mediacrawl.logins.pages import Page, cannot_sign_in, is_on_site, is_sign_in_label, leads_elsewhere
from mediacrawl_extractors import Source, encoding_and_markup

BUTTONS = "button:not([type=button i], [type=reset i]), input:is([type=submit i], [type=image i])"
NO_VALUES = ("submit", "image", "button", "reset", "file")


class PlainVisitor:
    def __init__(self, client: Client, seed: str) -> None:
        self.client, self.seed = client, seed

    async def open(self, url: str) -> Page:
        return await self._request(urls.exact(url), {}, None)

    async def go_to_form(self, page: Page) -> Page:
        return await self.open(entrance) if (entrance := page.entrance) else page

    async def submit(self, page: Page, user: str, password: str) -> Page:
        field = page.password_field or page.name_field
        form = walls.form_of(field) if field else None
        action = page.resolve(form.attributes.get("action")) if form else None
        # Any other method would put the password in an address.
        if not (form and action and (form.attributes.get("method") or "").lower() == "post"):
            raise cannot_sign_in("only a browser can send this form, and none may be used")
        given = {node.mem_id: text for node, text in ((page.name_field, user), (page.password_field, password)) if node}
        encoding = encoding_and_markup(page.source.read(), page.source.declared_type, page.url)[0]
        body = urlencode(list(_values(form, given)), encoding=encoding, errors="xmlcharrefreplace")
        headers = {"Origin": urls.split(page.url).origin, "Referer": page.url}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return await self._request(urls.exact(action), headers, body.encode())

    async def _request(self, url: str, headers: dict[str, str], body: bytes | None) -> Page:
        for _ in range(urls.MAX_REDIRECTS + 1):
            if not is_on_site(url, self.seed):
                raise leads_elsewhere(url)
            await self._obey_robots(url)
            async with self.client.request(url, headers, "GET" if body is None else "POST", body) as response:
                if (location := self.client.redirect_target(response)) is None:
                    content = await read_start(response, walls.LARGEST) if "html" in response.content_type else b""
                    source = Source(url, content, declared_type=response.headers.get("Content-Type"), url=url)
                    if challenge := walls.wall_in(source, response.status, with_logins=False):
                        raise Halt(challenge)
                    if (fault := status_fault(response)).transient:
                        raise Halt(fault)
                    return Page(source, response.status)
            url, headers, body = (location, headers, body) if response.status in (307, 308) else (location, {}, None)
        raise Halt(Failed("redirect_loop", f"more than {urls.MAX_REDIRECTS} redirects"))

    async def _obey_robots(self, url: str) -> None:
        try:
            await self.client.obey_robots(url)
        except Halt as halt:
            if halt.outcome == Skipped("robots"):
                raise cannot_sign_in(f"robots.txt forbids {url.partition('?')[0]}") from None
            raise


def _values(form: LexborNode, given: dict[int, str]) -> Iterator[tuple[str, str]]:
    """What a browser would send."""
    for field in form.css(":is(input, select, textarea)[name]:not([disabled])"):
        attributes = field.attributes
        name, kind, value = attributes["name"] or "", (attributes.get("type") or "").lower(), attributes.get("value")
        if field.tag == "select":
            if option := field.css_first("option[selected]") or field.css_first("option"):
                yield name, option.attributes.get("value", option.text()) or ""
        elif field.tag == "textarea":
            yield name, field.text()
        elif kind in ("checkbox", "radio"):
            yield from [(name, value or "on")] if "checked" in attributes else []
        elif kind not in NO_VALUES:
            yield name, given.get(field.mem_id, value or "")
    buttons = form.css(BUTTONS)
    named = [each for each in buttons if is_sign_in_label(each.text() or each.attributes.get("value") or "")]
    for button in (named or buttons)[:1]:
        if (pressed := button.attributes.get("name")) and button.attributes.get("type") == "image":
            yield from ((f"{pressed}.x", "1"), (f"{pressed}.y", "1"))
        elif pressed:
            yield pressed, button.attributes.get("value") or ""
