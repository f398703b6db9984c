"""What the overview's forms do, and what is said of it afterwards."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mediacrawl.api.folder import Folder
from mediacrawl.errors import UsageError
from mediacrawl.urls.seeds import LOOKS_LIKE_URL, has_secrets, masked

LOCAL_PATH = re.compile(r"/(?!/)|~|\.\.?([/\\]|$)|[a-zA-Z]:[/\\]|\\\\")
CONFIRMATIONS = {
    "seeds": "Added. The list of sources shows how it fares.",
    "crawled": "That was crawled already. Refresh looks for changes.",
    "remove": "Removed. What it has brought stays in the folder.",
    "retry": "What failed will be tried again.",
    "retry later": "What failed will be tried again. Sources with other options follow when the present work ends.",
    "pause": "Pausing. Requests in flight will finish first.",
    "resume": "Resuming.",
    "refresh": "Looking for changes.",
    "unlimited": "Going on without the limit.",
    "analyze": "Looking for duplicates, topics and templates.",
}


def act(folder: Folder, name: str, form: Mapping[str, str], is_on_this_machine: bool) -> str:
    """Returns the name of its confirmation."""
    if name == "seeds":
        return _add(folder, form, is_on_this_machine)
    steering = folder.steering
    is_busy = steering.state() != "idle"
    {
        "remove": lambda: steering.remove(form.get("key", "")),
        "retry": steering.retry_failures,
        "pause": steering.pause,
        "resume": steering.resume,
        "refresh": steering.refresh,
        "unlimited": steering.lift_limit,
        "analyze": steering.analyze,
    }[name]()
    return "retry later" if name == "retry" and is_busy else name


def parse_typed(typed: str) -> tuple[list[str], list[Path]]:
    """Seeds as they were typed, and local paths. A mistake in any line refuses them all."""
    seeds: list[str] = []
    paths: list[Path] = []
    for line in filter(None, map(str.strip, typed.splitlines())):
        if LOCAL_PATH.match(line := line.strip('"')):
            paths.append(_local_path(line))
            continue
        words = re.split(r",?\s+", line)
        if not all(map(LOOKS_LIKE_URL.match, words)):
            raise UsageError(f"“{masked(line)}” is no address. Write it like https://example.org/, or as a whole path.")
        if any(map(has_secrets, words)):
            raise UsageError("A URL with credentials can be given only on the command line.")
        seeds += words
    if not seeds and not paths:
        raise UsageError("Nothing was typed.")
    return seeds, paths


def _local_path(line: str) -> Path:
    try:
        return Path(line).expanduser()
    except (RuntimeError, ValueError):
        raise UsageError(f"“{line}” names no user's home. For a folder in your own, write ~/{line[1:]}.") from None


def _add(folder: Folder, form: Mapping[str, str], is_on_this_machine: bool) -> str:
    seeds, paths = parse_typed(form.get("seeds", ""))
    if paths and not is_on_this_machine:
        raise UsageError("Only a viewer on the machine that serves this page may name a local folder.")
    choices = _choices(form)
    if user := form.get("login", "").strip():
        if not is_on_this_machine:
            raise UsageError("Only a viewer on the machine that serves this page may give a password.")
        choices |= {"login": user, "login_password": form.get("password", "")}
    before = [(source.key, source.options) for source in folder.sources()]
    is_known = not (paths or user) and folder.has_crawled(seeds)
    folder.steering.add(seeds, paths, choices)
    is_known &= before == [(source.key, source.options) for source in folder.sources()]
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
        "embed": "embed" in form,
    }
