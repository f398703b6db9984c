"""Finds a page's login form, and its links for signing in and out."""

import re
from contextlib import suppress
from typing import Protocol

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl import urls
from mediacrawl.jobs import Failed, Halt
from mediacrawl.loaders import walls
from mediacrawl.loaders.jar import domains_of
from mediacrawl.urls.actions import LEAVE
from mediacrawl_extractors import Source

LEAVING = re.compile(LEAVE, re.IGNORECASE)
LONGEST_LABEL = 30


class Page:
    def __init__(self, source: Source, status: int = 200) -> None:
        self.source, self.url, self.status = source, source.name, status
        self.tree = walls.parse(source) or LexborHTMLParser("")
        fields = [field for field in walls.password_fields(self.tree) if "hidden" not in field.attributes]
        self.password_field = fields[0] if fields else None
        self.name_field = self._name_field()

    @property
    def has_form(self) -> bool:
        return bool(self.password_field or self.name_field)

    @property
    def has_scripts(self) -> bool:
        return bool(self.tree.css_first("script:not([type*=json]), form[onsubmit]"))

    @property
    def entrance(self) -> str | None:
        """Where its link for signing in leads."""
        links = [(url, node) for node in self.tree.css("a[href]") if (url := self.resolve(node.attributes["href"]))]
        named = [url for url, node in links if is_sign_in_label(node.text())]
        return next(iter(named or [url for url, _ in links if walls.is_entrance(url)]), None)

    @property
    def offers_exit(self) -> bool:
        controls = self.tree.css("a[href], form[action], button")
        names = (
            f"{node.attributes.get('href')} {node.attributes.get('action')} {node.text()[:99]}" for node in controls
        )
        return any(map(LEAVING.search, names))

    def resolve(self, target: str | None) -> str | None:
        base = node.attributes["href"] if target and (node := self.tree.css_first("base[href]")) else ""
        with suppress(ValueError):
            url = join_url(join_url(self.url, base or ""), target or "")
            return url if urls.canonical(url) else None
        return None

    def _name_field(self) -> LexborNode | None:
        """The field before the password's, or in a login of two steps the only field of the first page."""
        if self.password_field is None:
            fields = self.tree.css(f"form {walls.NAME_FIELDS}:not([name=q], [name*=search i], [hidden])")
            is_first_step = len(fields) == 1 and walls.is_titled_as_login(self.tree) and walls.is_entrance(self.url)
            return fields[0] if is_first_step else None
        fields = (walls.form_of(self.password_field) or self.tree).css(f"{walls.NAME_FIELDS}, input[type=password i]")
        before = fields[: [field.mem_id for field in fields].index(self.password_field.mem_id)]
        return before[-1] if before else None


class Visitor(Protocol):
    """It goes nowhere but the seed's own site. Its methods raise Halt."""

    async def open(self, url: str) -> Page: ...

    async def go_to_form(self, page: Page) -> Page:
        """Follows the page's link or button for signing in, if it has one."""

    async def submit(self, page: Page, user: str, password: str) -> Page:
        """Fills in whichever of the two the page asks for, and sends its form once."""


def is_sign_in_label(text: str) -> bool:
    return len(label := " ".join(text.split())) <= LONGEST_LABEL and bool(walls.SIGN_IN.search(label))


def is_on_site(url: str, seed: str) -> bool:
    """True for the seed's host, and over https for its registered domain. Plain http needs a seed with plain http."""
    there, home = urls.split(url), urls.split(seed)
    if there.scheme != "https":
        return home.scheme == "http" and urls.site_of(there.host) == urls.site_of(home.host)
    has_port = ":" in there.host or ":" in home.host
    return there.host == home.host or (not has_port and domains_of(there.host)[-1] == domains_of(home.host)[-1])


def cannot_sign_in(reason: str) -> Halt:
    return Halt(Failed("login", f"cannot sign in: {reason}. Your browser's cookies may do, with --cookies"))


def leads_elsewhere(url: str) -> Halt:
    return cannot_sign_in(f"the login is at {urls.split(url).origin}, and a password goes only to the seed's own site")
