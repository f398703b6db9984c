"""Chooses a page's title among those that it gives, and takes the site's name off it."""

import re

SEPARATOR = re.compile(r"(\s[-–—·•»:/@]{1,2}\s|\s?[|｜]\s?|\s?_(?=[^\x00-\x7f]))")


def choose_title(stated: list[str], window: str, heading: str, sites: list[str]) -> str | None:
    """`stated` are the titles in metadata, the best first; `window` is that of <title>."""
    names = {_key(name) for site in sites for name in (site, SEPARATOR.split(site)[0])} - {""}
    window, heading = _without_site(window, names), " ".join(heading.split())
    titles = [_without_site(title, names) for title in stated if _key(title) not in names]
    # What two places agree on is surest: titles for sharing are often rewritten.
    title = next((title for title in titles if title in window), None)
    title = title or (heading if _opens(window, heading) else next(iter(titles), window))
    if _opens(title, heading) or (_key(title) in names and heading):
        return heading
    return title or heading or next(iter(stated), None)


def _opens(title: str, heading: str) -> bool:
    """Whether the title is the heading, with at most a shorter label after it."""
    rest = title[len(heading) :]
    return title.startswith(heading) and len(rest) < len(heading) and (not rest or SEPARATOR.match(rest) is not None)


def _without_site(title: str, names: set[str]) -> str:
    parts = SEPARATOR.split(" ".join(title.split()))
    if len(parts) > 1 and _key(parts[-1]) in names:
        return "".join(parts[:-2])
    if len(parts) > 1 and _key(parts[0]) in names:
        return "".join(parts[2:])
    return "".join(parts)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
