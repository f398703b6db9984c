"""Walks made-up sites breadth first, with no network. A site maps a path to its text and links."""

import calendar
import random
from collections import deque
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode, urljoin

import pytest

from mediacrawl.engine.crawl.traps import Traps
from mediacrawl.store.folder import open_to_write
from mediacrawl.store.frontier import Entry, Finding
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.links import Link

ORIGIN = "http://site.test"


def prose(seed, words=12):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("bdgklmnprstaeiou", k=6)) for _ in range(words))


def token(seed):
    return f"{random.Random(seed).getrandbits(64):016x}"


def last_number(path):
    return int(path.replace("=", "/").rpartition("/")[2])


def record_of(url, text, links):
    record = new_record(url)
    record.kind, record.text = "html", text
    record.links = [Link(urljoin(url, link), None, "image" if ".jpg" in link else "link") for link in links]
    return record


def walk(store, site, start, restart_every=10_000):
    """Returns the paths fetched, in order."""
    frontier, fetched = store.frontier, []
    traps, queue = Traps(store), deque([Entry(ORIGIN + "/", "site.test", "seed")])
    while queue and len(fetched) < 5000:
        entry = queue.popleft()
        if detail := traps.objection(entry):
            frontier.skip(entry, "trap", detail)
            continue
        fetched.append(path := entry.url.removeprefix(ORIGIN))
        record = record_of(entry.url, *(("Home", [start]) if path == "/" else site(path)))
        frontier.save(entry, "done")
        for revived in traps.observe(entry, record):
            frontier.queue(revived)
            queue.append(revived)
        for link in record.links:
            if not link.url.endswith(".pdf") and link.role == "link" and not frontier.get(link.url):
                queue.append(Entry(link.url, "site.test", "page", found=Finding(entry.url)))
                frontier.save(queue[-1])
        if len(fetched) % restart_every == 0:
            traps = Traps(store)
    return fetched


@pytest.fixture
def store(tmp_path):
    with open_to_write(tmp_path) as store:
        yield store


def series(text, links=lambda n: [], length=None):
    def site(path):
        n = last_number(path)
        if path.startswith("/item/"):
            return f"Item {n}", []
        if path.startswith("/story/"):
            return prose(n), []
        return text(n), [*links(n), *([] if n + 1 == length else [f"/list?page={n + 1}"])]

    return site


def months_and_days(path):
    year, month, *day = map(int, path.split("/")[2:])
    if day:
        return f"{date(year, month, day[0]):%A, %d %B %Y}\nNothing today", [f"/events/{year}/{month}"]
    near = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    links = [f"/events/{y}/{m + 1}" for y, m in near] + [f"{path}/{day}" for day in range(1, 29)]
    return calendar.month(year, month), [*links, f"{path}.pdf"]


def views(path):
    day = date.fromisoformat(path[-10:])
    days = [day + timedelta(step) for step in (-7, 0, 1)]
    links = [f"/on/{view}?d={other}" for view in ("grid", "list", "agenda") for other in days]
    return f"Events for {day:%B %d, %Y}\nMade in 0.{day.toordinal()} s", links


def facets(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    options = [(key, key + value) for key in ("sort", "colour", "size", "make", "fit") for value in "abcde"]
    goods = random.Random(path).sample(range(40), 10)
    text = "\n".join([f"Filters: {' '.join(chosen.values())}", *map(prose, goods)])
    return text, ["/shop?" + urlencode(chosen | {key: value}) for key, value in options]


def sessions(spelling):
    names = [prose(n, 1) for n in range(30)]

    def site(path):
        name = next((name for name in names if name in path), "start")
        return f"{prose(name)}\nVisit {token(path)}", [spelling.format(name=n, id=token(path)) for n in names]

    return site


TRAPS = {
    "month numbers": (lambda p: (p, [f"?month={last_number(p) + step}" for step in (-1, 1)]), "/c?month=0"),
    "months and days": (months_and_days, "/events/2024/5"),
    "views": (views, "/on/grid?d=2024-05-01"),
    "repeating path": (lambda p: ("Maze", ["deeper/"]), "/maze/"),
    "repeating path with new words": (lambda p: (prose(p), ["deeper/"]), "/maze/"),
    "branching path": (lambda p: (f"You are in {p}", ["left/", "right/", "up/"]), "/maze/"),
    "made-up names": (lambda p: ("Maze", [prose((p, n), 1) for n in range(3)]), "/maze/in"),
    "growing query": (lambda p: ("Search", [p + "&a=1", p + "&b=2"]), "/find?q=x"),
    "nested query": (lambda p: ("Sign in", ["/in?next=" + quote(p)]), "/in"),
    "past the last page": (series(lambda n: prose(n) if n < 50 else f"Page {n} of 50\nNone"), "/list?page=0"),
    "receding total": (series(lambda n: f"Page {n} of {n + 1}"), "/list?page=0"),
    "changing banner address": (series(lambda n: "None", lambda n: [f"/logo.jpg?t={n}"]), "/list?page=0"),
    "two families": (lambda p: ("", [f"/{'ab'[p[1] == 'a']}/{last_number(p) + 7}"]), "/a/1"),
    "facets": (facets, "/shop"),
    "session in query": (sessions("/{name}?visit={id}"), "/start"),
    "session in path": (sessions("/s/{id}/{name}"), "/start"),
}
LISTINGS = {
    "prose": series(prose, length=600),
    "one word": series(lambda n: f"{prose('template', 80)} {prose(n, 1)}", length=600),
    "a figure": series(lambda n: f"Reading: {n * 37 + 5000}", length=600),
    "a total": series(lambda n: f"Plate {n} of 600", length=600),
    "a picture": series(lambda n: "Gallery", lambda n: [f"/photos/{n}.jpg"], 600),
    "a file": series(lambda n: "Reports", lambda n: [f"/reports/{n}.pdf"], 600),
    "stories": series(lambda n: "Stories", lambda n: [f"/story/{n}"], 600),
    "terse items": series(lambda n: "Items", lambda n: [f"/item/{n * 3 + k}" for k in range(3)], 600),
    "a dull stretch": series(lambda n: "Withdrawn" if 20 < n < 200 else prose(n), length=600),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_ends(store, name):
    assert len(walk(store, *TRAPS[name])) < 450
    assert store.frontier.count_skipped()["trap"]


@pytest.mark.parametrize("name", LISTINGS)
def test_a_real_listing_is_followed_to_its_end(store, name):
    assert "/list?page=599" in walk(store, LISTINGS[name], "/list?page=0")
    assert not store.frontier.count_skipped()


def test_all_that_a_hub_lists_is_fetched_however_alike(store):
    def site(path):
        if path == "/all":
            return "Archive", [f"/item/{n}" for n in range(1000)]
        return "Item", [] if path.endswith("notes") else [path + "/notes"]

    assert len(walk(store, site, "/all")) == 2002


def test_tokens_that_name_real_pages_are_not_taken_for_session_ids(store):
    def site(path):
        return ("Archive", [f"/view?id={token(n)}" for n in range(400)]) if path == "/all" else ("Scan", [])

    assert len(walk(store, site, "/all")) == 402


def test_a_cut_names_its_family_and_is_lifted_by_a_later_list(store):
    walk(store, *TRAPS["past the last page"])
    (cut,) = store.frontier.skipped("trap")
    assert "site.test/list?page=# looks like an endless series" in cut.detail
    traps, hub = Traps(store), Entry(ORIGIN + "/all", "site.test", "page")
    assert traps.objection(Entry(cut.url, cut.host, "seed", found=cut.found)) is None
    assert traps.observe(hub, record_of(hub.url, "Everything", [cut.url])) == [cut]
    assert traps.objection(cut) is None


def test_seeing_pages_again_does_not_count_against_them(store):
    paths = walk(store, LISTINGS["prose"], "/list?page=0")[1:]
    traps = Traps(store)
    for path in paths:
        traps.observe(store.frontier.get(ORIGIN + path), record_of(ORIGIN + path, *LISTINGS["prose"](path)))
    assert traps.objection(Entry(ORIGIN + "/list?page=600", "site.test", "page", found=Finding(ORIGIN + path))) is None


@pytest.mark.parametrize("name", ["months and days", "past the last page", "facets"])
def test_a_resumed_crawl_judges_alike(store, tmp_path, name):
    with open_to_write(tmp_path / "other") as other:
        assert walk(store, *TRAPS[name], restart_every=7) == walk(other, *TRAPS[name])
