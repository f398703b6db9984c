"""Scrolls a loaded page to its end, and presses what brings more of its lists."""

from mediacrawl.rendering.purposes import is_at_home, is_incidental
from mediacrawl.rendering.relay import Relay
from mediacrawl.rendering.settling import Settling
from mediacrawl_extractors import Problem

# A page was still growing if one of so many last steps showed something new.
RECENT_STEPS = 3


async def explore(settling: Settling, relay: Relay, click: str | None) -> Problem | None:
    """Returns why there is more than was gathered, if that is known. `click` is a site rule's selector."""
    faults = relay.traffic.faults
    earlier_faults = set(faults)
    unreached = await _walk_lists(settling, relay, click)
    for url in set(faults) - earlier_faults:
        if faults[url].status in (404, 410):
            del faults[url]  # That is how many lists end.
    return unreached


async def start_players(settling: Settling, relay: Relay) -> None:
    """Their requests become links. Call it last, since they then show an error."""
    if await settling.ask("hasIdlePlayers"):
        relay.guard.is_on, relay.guard.is_strict = True, False
        await settling.ask("startPlayers")
        await settling.settle()


async def _walk_lists(settling: Settling, relay: Relay, click: str | None) -> Problem | None:
    guard, unreached, idle_steps = relay.guard, None, RECENT_STEPS
    await settling.ask("review")
    while settling.has_time:
        relay.traffic.forget_repeats()
        scrolled, control = await settling.ask("scroll"), None
        if not scrolled["moved"]:
            if (control := await settling.ask("choose", click)) is None:
                return unreached
            guard.is_on, guard.is_strict, guard.refused = True, control["kind"] == "guess", []
            await settling.ask("press")
        await settling.settle()
        step = await settling.ask("review")
        if step["has_left"]:
            return unreached
        idle_steps = 0 if scrolled["is_new"] or step["is_new"] else idle_steps + 1
        if control and control["kind"] != "guess" and not step["is_new"] and (step["tried_form"] or _was_denied(relay)):
            reason = f"{control['label']!r} sends a request that might change something"
            unreached = unreached or Problem("needs_rendering", f"there may be more of it, but {reason}")
    if idle_steps < RECENT_STEPS or settling.was_cut_short:
        return Problem("too_large", f"it was still growing after {settling.timeout:g} s; a longer --timeout reads more")
    return unreached


def _was_denied(relay: Relay) -> bool:
    asked = (request.url for request in relay.guard.refused)
    return any(is_at_home(url, relay.traffic.page_url) and not is_incidental(url) for url in asked)
