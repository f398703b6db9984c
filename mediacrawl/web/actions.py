"""What the overview's forms do, and what is said of it afterwards."""

from collections.abc import Mapping
from typing import Any

from mediacrawl.errors import UsageError
from mediacrawl.store.folder import open_to_read
from mediacrawl.web.control import Control
from mediacrawl.web.inputs import is_crawled, parse_typed

CONFIRMATIONS = {
    "seeds": "Added. The list of sources shows how it fares.",
    "crawled": "That was crawled already. Refresh looks for changes.",
    "remove": "Removed. What it has brought stays in the folder.",
    "retry": "What failed will be tried again.",
    "pause": "Pausing. Requests in flight will finish first.",
    "resume": "Resuming.",
    "refresh": "Looking for changes.",
    "unlimited": "Going on without the limit.",
    "analyze": "Looking for duplicates, topics and templates.",
}


def act(control: Control, name: str, form: Mapping[str, str], is_on_this_machine: bool) -> str:
    """Returns the name of its confirmation."""
    if name == "seeds":
        return _add(control, form, is_on_this_machine)
    {
        "remove": lambda: control.remove(form.get("key", "")),
        "retry": control.retry_failures,
        "pause": control.pause,
        "resume": control.resume,
        "refresh": control.refresh,
        "unlimited": control.lift_limit,
        "analyze": control.analyze,
    }[name]()
    return name


def _add(control: Control, form: Mapping[str, str], is_on_this_machine: bool) -> str:
    seeds, paths = parse_typed(form.get("seeds", ""))
    if paths and not is_on_this_machine:
        raise UsageError("Only a viewer on the machine that serves this page may name a local folder.")
    with open_to_read(control.folder) as store:
        is_known = not paths and all(is_crawled(store, seed) for seed in seeds)
    control.add(seeds, paths, _choices(form))
    return "crawled" if is_known else "seeds"


def _choices(form: Mapping[str, str]) -> dict[str, Any]:
    if "scope" not in form:
        return {}
    depth = form.get("depth", "").strip()
    if depth and not (depth.isdecimal() and len(depth) < 10):
        raise UsageError(f"The depth must be a whole number, not “{depth}”.")
    return {
        "scope": form["scope"],
        "depth": int(depth) if depth else None,
        "kinds": form.get("kinds", ""),
        "keep_files": "keep_files" in form,
        "transcribe": "transcribe" in form,
    }
