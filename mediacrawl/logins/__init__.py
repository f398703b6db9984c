"""Signs in to the seed's site for `--login`, and again when a session ends."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from mediacrawl import urls
from mediacrawl.jobs import Extracted, Failed, Halt, Outcome, Redirected
from mediacrawl.loaders import walls
from mediacrawl.logins.pages import Page, Visitor, cannot_sign_in, is_on_site
from mediacrawl.logins.plain import PlainVisitor
from mediacrawl.programs import find_browser
from mediacrawl.rendering import Renderer
from mediacrawl.urls.seeds import split_seed

log = logging.getLogger(__name__)

# Other jobs may use up each new session before this one has its turn.
MOST_TRIES = 6
MOST_FALSE_HINTS = 3


class Login:
    """Only the site of the first seed gets the password."""

    def __init__(self, renderer: Renderer, seed: str) -> None:
        self.renderer, self.client, self.settings = renderer, renderer.client, renderer.settings
        self.seed = split_seed(seed).url
        self._lock = asyncio.Lock()
        # The number of attempts to sign in. A job compares it to see whether another has renewed the session.
        self._round = 0
        # Where the form was, and where it led.
        self._form: str | None = None
        self._landing: str | None = None
        # A password is sent again only if it has been seen to work.
        self._was_sent = self._has_worked = False
        # Whether the site links to its login only for those who are signed out.
        self._link_tells = False
        self._false_hints = 0
        self._refusal: Halt | None = None

    async def run(self, url: str, download: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """A site may show more to its members without ever asking, so it signs in before the first download."""
        if not is_on_site(url, self.seed):
            return await download()
        await self._renew(self.seed, since=0)
        has_renewed = False
        for _ in range(MOST_TRIES):
            begun_in = self._round
            try:
                outcome = await download()
            except Halt as halt:
                outcome = halt.outcome
            if _is_wall(outcome) and url == self.seed == self._form and self._landing and self._landing != url:
                return Redirected(self._landing)  # The seed is the form itself.
            is_hint = self._false_hints < MOST_FALSE_HINTS and self._hints_at_end(outcome)
            if not (is_hint or self._shows_end(outcome)):
                return outcome
            if has_renewed and begun_in == self._round:
                self._false_hints += is_hint
                break
            has_renewed |= await self._renew(url, since=begun_in)
        if _is_wall(outcome):
            raise cannot_sign_in("it still asks for a login, so the password or the account will not do")
        return outcome

    def _shows_end(self, outcome: Outcome) -> bool:
        """Whether the session seems to have ended."""
        if isinstance(outcome, Redirected):
            return walls.is_entrance(outcome.location) or self._is_form(outcome.location)
        return _is_wall(outcome) or (isinstance(outcome, Failed) and outcome.http_status == 401)

    def _hints_at_end(self, outcome: Outcome) -> bool:
        """Weak signs that the session has ended: a 403, or a link to the login. Members may get these too."""
        if isinstance(outcome, Extracted) and self._link_tells:
            return any(self._is_form(link.url) and walls.is_entrance(link.url) for link in outcome.records[0].links)
        return isinstance(outcome, Failed) and outcome.http_status == 403

    def _is_form(self, url: str) -> bool:
        return _path(url) == _path(self._form or "")

    async def _renew(self, url: str, since: int) -> bool:
        """Signs in again. Returns False if another job has done so after round `since`."""
        async with self._lock:
            if self._refusal:
                raise Halt(self._refusal.outcome)
            if self._round != since:
                return False
            try:
                if self._has_worked or not self._was_sent:
                    await self._sign_in(url)
            except Halt as halt:
                is_final = isinstance(halt.outcome, Failed) and halt.outcome.code == "login"
                if is_final or (self._was_sent and not self._has_worked):
                    self._refusal = (
                        halt if is_final else cannot_sign_in("the site gave no usable answer to the password")
                    )
                raise
            self._round += 1
            return True

    async def _sign_in(self, url: str) -> None:
        plain = PlainVisitor(self.client, self.seed)
        for start in dict.fromkeys((url, self.seed)):
            first = await plain.open(start)
            page = first if first.has_form else await plain.go_to_form(first)
            # A page with scripts goes to the browser, since they may add fields and the password is tried only once.
            if page.has_scripts and self.settings.render != "never" and find_browser():
                from mediacrawl.logins.scripted import scripted_visitor

                async with scripted_visitor(self.renderer, self.seed) as browser:
                    first = await browser.open(start)
                    page = first if first.has_form else await browser.go_to_form(first)
                    if page.has_form:
                        return await self._fill_in(browser, start, first, page)
            elif page.has_form:
                return await self._fill_in(plain, start, first, page)
        if not self._round:
            log.warning("%s shows no login form, so --login waits until a page asks for one", self.seed)
        return None

    async def _fill_in(self, visitor: Visitor, start: str, first: Page, page: Page) -> None:
        """`page` has the form. `first` is what the URL `start` showed before signing in."""
        user, password = self.settings.login or "", self.settings.login_password or ""
        if page.tree.css_first(walls.CAPTCHA):
            raise Halt(Failed("login", walls.CHALLENGE_ADVICE))
        self._form = urls.canonical(page.url)
        if not page.password_field and not (page := await visitor.submit(page, user, password)).password_field:
            raise cannot_sign_in("the site asked for no password after the name")
        self._was_sent = True
        landing = await visitor.submit(page, user, password)
        # Open the page anew to check, since a session that scripts keep only in memory is of no use to the crawl.
        again = await visitor.open(start)
        has_exit = (landing.offers_exit or again.offers_exit) and not (first.offers_exit or page.offers_exit)
        asked, still_asks = (each.has_form or each.entrance for each in (first, again))
        is_in = bool(has_exit or (asked and not still_asks))
        if not is_in and (landing.has_form or landing.status in (401, 403) or (again.has_form and again.url != start)):
            raise cannot_sign_in("the site did not accept the name and password, which are not tried again")
        self._has_worked |= is_in
        self._link_tells = is_in and not again.entrance
        self._landing = urls.canonical(landing.url)
        log.info("signed in at %s", _path(page.url))


def _is_wall(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) and outcome.message == walls.LOGIN_ADVICE


def _path(url: str) -> str:
    return url.partition("?")[0]
