"""Scrolls a loaded page to its end, and presses what brings more of its lists."""

from mediacrawl.rendering.purposes import is_at_home, is_incidental
from mediacrawl.rendering.relay import Relay
from mediacrawl.rendering.settling import Settling
from mediacrawl_extractors.model import Problem

# A page was still growing if one of so many last steps showed something new.
RECENT_STEPS = 3


async def explore(settling: Settling, relay: Relay, click: str | None) -> Problem | None:
    """Returns why there is more than was gathered, if that is known. `click` is a site rule's selector."""
    traffic, guard, unreached = relay.traffic, relay.guard, None
    await settling.ask("review")
    earlier_faults, idle_steps = set(traffic.faults), RECENT_STEPS
    while settling.has_time:
        traffic.forget_repeats()
        scrolled, control = await settling.ask("scroll"), None
        if not scrolled["moved"]:
            if (control := await settling.ask("choose", click)) is None:
                break
            guard.is_on, guard.is_strict, guard.refused = True, control["kind"] == "guess", []
            await settling.ask("press")
        await settling.settle()
        step = await settling.ask("review")
        if step["has_left"]:
            break
        idle_steps = 0 if scrolled["is_new"] or step["is_new"] else idle_steps + 1
        needed = [
            each for each in guard.refused if is_at_home(each.url, traffic.page_url) and not is_incidental(each.url)
        ]
        if control and control["kind"] != "guess" and needed and not step["is_new"]:
            reason = f"{control['label']!r} sends a {needed[0].method} request that might change something"
            unreached = unreached or Problem("needs_rendering", f"there may be more of it: {reason}")
    else:
        if idle_steps < RECENT_STEPS or settling.was_cut_short:
            seconds = f"{settling.timeout:g} s"
            unreached = Problem("too_large", f"it was still growing after {seconds}; a longer --timeout reads more")
    for url in set(traffic.faults) - earlier_faults:
        if traffic.faults[url].status in (404, 410):
            del traffic.faults[url]  # That is how many lists end.
    return unreached
