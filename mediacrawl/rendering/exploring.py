"""Scrolls a loaded page to its end, and presses what brings more of its lists or opens its parts."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from mediacrawl import urls
from mediacrawl.rendering.predictions import AddressPredictor, MarginButtons
from mediacrawl.rendering.purposes import is_incidental, is_same_site
from mediacrawl.rendering.relay import Relay
from mediacrawl.rendering.settling import Settling
from mediacrawl.rendering.transfers import Request
from mediacrawl.urls.actions import names_an_action
from mediacrawl_extractors import Link, Problem, clean_line

# A page was still growing if one of so many last steps showed something new.
RECENT_STEPS = 3
# The kinds of control whose label and markup do not say what they do.
UNKNOWN_KINDS = ("guess", "button")


class Part(msgspec.Struct):
    """A tab, a fold, an option, an item or a button, as page/parts.js finds it."""

    name: str
    group: str
    label: str
    clues: dict[str, str]
    is_margin: bool
    thumbnail: str | None = None


class Control(msgspec.Struct):
    kind: str
    label: str
    # None for a list's own control, such as its pager.
    part: Part | None = None
    posts_to: str | None = None


class Step(msgspec.Struct):
    """What came of a scroll or a press."""

    is_new: bool = False
    has_left: bool = False
    tried_form: bool = False
    # Where the page wanted to go.
    address: str | None = None
    # The one picture of the dialog that opened, and whether it has words.
    original: str | None = None
    has_words: bool = False
    # Whether a dialog or another view is to be left before going on.
    has_detour: bool = False


class Exploration:
    """`click` is a site rule's selector."""

    def __init__(self, settling: Settling, relay: Relay, click: str | None, margins: MarginButtons) -> None:
        self.settling, self.relay, self.click, self.margins = settling, relay, click, margins
        # Where presses led, or would lead.
        self.links: list[Link] = []
        self._unreached: Problem | None = None
        # For each group of items: the pattern of the pages that they lead to, and of the pictures that they open.
        self._pages: dict[str, AddressPredictor] = defaultdict(AddressPredictor)
        self._pictures: dict[str, AddressPredictor] = defaultdict(AddressPredictor)
        # The groups whose items have shown words of their own, so that each must be pressed.
        self._groups_with_words: set[str] = set()
        self._has_time_for_parts = True

    async def run(self) -> Problem | None:
        """Returns why there is more than was gathered, if that is known."""
        faults = self.relay.traffic.faults
        earlier_faults = set(faults)
        await self.settling.ask("setAside", list(self.margins.known()))
        await self._walk()
        await self._predict(is_last=True)
        if left := [part for part in await self._unpressed() if not part.is_margin]:
            cause = "could not be reached" if self._has_time_for_parts else "were left; a longer --timeout reads more"
            code = "render" if self._has_time_for_parts else "too_large"
            self._lack(code, f"{len(left):,} of its parts, such as {left[0].label[:60]!r}, {cause}")
        for url in set(faults) - earlier_faults:
            if faults[url].status in (404, 410):
                del faults[url]  # That is how many lists end.
        return self._unreached

    async def _walk(self) -> None:
        settling, idle_steps = self.settling, RECENT_STEPS
        await settling.ask("review")
        while True:
            self.relay.traffic.forget_repeats()
            scrolled = await settling.ask("scroll") if settling.has_time else {"moved": False, "is_new": False}
            control = None if scrolled["moved"] else await self._choose()
            if control:
                step = await self._press(control)
            elif scrolled["moved"]:
                await settling.settle()
                step = await self._review()
            else:
                break
            if step.has_left:
                return
            if not (control and control.part):
                idle_steps = 0 if scrolled["is_new"] or step.is_new else idle_steps + 1
        if settling.has_time:
            await settling.ask("finishAnimations")
        if not settling.has_time and (idle_steps < RECENT_STEPS or settling.was_cut_short):
            message = f"it was still growing after {settling.timeout:g} s; a longer --timeout reads more"
            self._unreached = Problem("too_large", message)

    async def _choose(self) -> Control | None:
        await self._predict()
        wishes = {"rule": self.click, "with_lists": self.settling.has_time, "with_parts": self._has_time_for_parts}
        chosen = await self.settling.ask("choose", wishes)
        return msgspec.convert(chosen, Control) if chosen else None

    async def _review(self) -> Step:
        return msgspec.convert(await self.settling.ask("review", bool(self._denied())), Step)

    async def _press(self, control: Control) -> Step:
        settling, guard = self.settling, self.relay.guard
        guard.is_on, guard.is_strict, guard.refused = True, control.kind in UNKNOWN_KINDS, []
        guard.postback = control.posts_to and urls.exact(control.posts_to)
        with self._charging(control):
            earlier = self.relay.mark()
            await settling.ask("press")
            await settling.settle()
            step, guard.postback = await self._review(), None
            self._note(control, step)
            if step.has_detour:
                await settling.ask("endDetour")
                await settling.settle()
                if not await settling.ask("isBack"):
                    step.has_left = True
                    self._lack("render", f"there may be more of it, but there was no way back from {control.label!r}")
            if step.address:
                self.relay.forget_since(earlier)  # That was for the other page.
        return step

    @contextmanager
    def _charging(self, control: Control) -> Iterator[None]:
        if control.part:
            self.settling.charge("parts")
        yield
        if control.part:
            self._has_time_for_parts = self.settling.has_time
            self.settling.charge("lists")

    def _note(self, control: Control, step: Step) -> None:
        part, address = control.part, step.address if urls.canonical(step.address or "") else None
        # An item's address may hold a word such as "set" by chance, so it is kept, as a guessed link.
        is_refused = bool(address and names_an_action(address) and control.kind != "item")
        if address and not is_refused:
            self.links.append(_link(address, part, control.label))
        if part and address:
            self._pages[part.group].note(part.clues, address)
        if part and step.original:
            self._pictures[part.group].note(part.clues, step.original)
        if part and step.is_new and (step.has_words or not step.original):
            self._groups_with_words.add(part.group)
        if part and part.is_margin:
            # A menu unfolds the same links on every page.
            if address or not step.is_new or control.kind == "fold":
                self.margins.note(part.name, address)
            return
        if control.kind in UNKNOWN_KINDS:
            # A refused request that plainly acts hides no content. One that may only have been a read might.
            is_denied = bool(part) and any(_may_read(request) for request in self._denied())
        elif control.kind == "option":
            is_denied = step.tried_form or not all(names_an_action(request.url) for request in self._denied())
        else:
            is_denied = is_refused or step.tried_form or bool(self._denied())
        if is_denied and not step.is_new and (is_refused or not address):
            reason = f"{control.label!r} sends a request that might change something"
            self._lack("needs_rendering", f"there may be more of it, but {reason}")

    async def _predict(self, is_last: bool = False) -> None:
        """Predicts the links of unpressed items, to spare presses. With `is_last`, also of those that show words."""
        if not any(predictor.is_learnt for predictor in (*self._pages.values(), *self._pictures.values())):
            return
        spared = []
        for part in await self._unpressed():
            is_whole = part.group not in self._groups_with_words
            if page := self._pages[part.group].predict(part.clues):
                self.links.append(_link(page, part, part.label))
                spared.append(part.name)
            elif (is_whole or is_last) and (picture := self._pictures[part.group].predict(part.clues)):
                self.links.append(Link(picture, clean_line(part.label), "image", thumbnail=part.thumbnail))
                spared += [part.name] * is_whole
        await self.settling.ask("setAside", spared)

    async def _unpressed(self) -> list[Part]:
        return msgspec.convert(await self.settling.ask("unpressed"), list[Part])

    def _denied(self) -> list[Request]:
        refused, page_url = self.relay.guard.refused, self.relay.traffic.page_url
        return [each for each in refused if is_same_site(each.url, page_url) and not is_incidental(each.url)]

    def _lack(self, code: str, message: str) -> None:
        self._unreached = self._unreached or Problem(code, message)


def _may_read(request: Request) -> bool:
    return request.method == "GET" and not names_an_action(request.url)


def _link(address: str, part: Part | None, label: str) -> Link:
    thumbnail = part.thumbnail if part and urls.canonical(part.thumbnail or "") else None
    text = clean_line(part.label if part else label)
    return Link(address, text, "link", guessed=names_an_action(address), thumbnail=thumbnail)


async def start_players(settling: Settling, relay: Relay) -> None:
    """Starts the players, so that their requests become links. Call it last, since they then show an error."""
    early = list(relay.streams)
    if await settling.ask("hasIdlePlayers"):
        relay.guard.is_on, relay.guard.is_strict = True, False
        await settling.ask("startPlayers")
        await settling.settle()
    if relay.streams:
        tracks = [url for url, role in relay.noted.items() if role == "track"]
        await settling.ask("attachStreams", {"early": early, "late": relay.streams[len(early) :], "tracks": tracks})
