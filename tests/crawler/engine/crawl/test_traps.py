"""Crawls made-up sites with the real plan and no network. A site maps a path to its text and links."""

import calendar
import hashlib
import itertools
import random
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode, urljoin

import pytest

from mediacrawl import Settings
from mediacrawl.engine.crawl import Crawl
from mediacrawl.jobs import Extracted, Failed, ReadRobots, RobotsRead
from mediacrawl.store.folder import open_to_write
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


def answer(site, start, job):
    if isinstance(job, ReadRobots):
        return RobotsRead("")
    path, record = job.url.removeprefix(ORIGIN), new_record(job.url)
    if path.startswith("/sitemap"):
        return Failed("http", "not found", 404)
    if ".jpg" in path or ".pdf" in path:
        record.kind, record.sha256 = "image", path if path.startswith(("/photos", "/reports")) else "the same"
        return Extracted([record])
    record.kind, (record.text, links) = "html", ("Home", start.split()) if path == "/" else site(path)
    record.links = [Link(urljoin(job.url, link), None, "image" if ".jpg" in link else "link") for link in links]
    record.sha256 = hashlib.sha256(repr((record.text, links)).encode()).hexdigest()
    return Extracted([record])


def walk(store, site, start, restart_every=10**6, most=5000, at_once=1, **settings):
    """Returns the paths of the pages that were fetched, in order."""
    fetched = []
    while len(fetched) < most:
        store.frontier.resume()
        crawl, stop = (
            Crawl([ORIGIN], store, Settings(delay=0, per_host=at_once, **settings)),
            len(fetched) + restart_every,
        )
        list(crawl.prepare())
        while len(fetched) < min(most, stop):
            claims = list(iter(crawl.claim, None))
            if not claims and crawl.pause() is None:
                return fetched
            for claim in claims:
                crawl.settle(claim, outcome := answer(site, start, claim.job))
                crawl.release(claim)
                if isinstance(outcome, Extracted) and outcome.records[0].kind == "html":
                    fetched.append(claim.job.url.removeprefix(ORIGIN))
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


def week(path):
    first = date.fromisoformat(path[-10:])
    days = [f"{'MDMDFSS'[day.weekday()]} {day.day}" for day in (first + timedelta(n) for n in range(7))]
    return "\n".join([f"KW {first.isocalendar().week}", *days]), [f"/w?ab={first + timedelta(n)}" for n in (-7, 7)]


def numbered_months(path):
    year, month = divmod(24290 + last_number(path), 12)
    weeks = calendar.Calendar().monthdatescalendar(year, month + 1)
    rows = ["\t".join(map(str, [days[0].isocalendar().week, *(day.day for day in days)])) for days in weeks]
    return "\n".join([f"{prose(month, 1)} {year}", *rows]), [f"?m={last_number(path) + step}" for step in (-1, 1)]


def narrowing(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    options = [{key: key + value} for key in ("a", "b", "c", "d", "e", "f") if key not in chosen for value in "vwxyz"]
    return f"{40 >> len(chosen)} results", ["/shop?" + urlencode(sorted((chosen | one).items())) for one in options]


def counted_filters(path):
    chosen, chance = dict(parse_qsl(path.partition("?")[2])), random.Random(path)
    options = [(key, value) for key in ("colour", "size", "make", "sort") for value in "abc"]
    lines = [
        f"{chance.randrange(900)} products",
        *(f"{key} {value} ({chance.randrange(900)})" for key, value in options),
    ]
    return "\n".join(lines), ["/shop?" + urlencode(chosen | {key: value}) for key, value in options]


def years(path):
    year = int(path.split("/")[2])
    return "No posts", [f"/archive/{rest}" for rest in (year + 1, *(f"{year}/{month}" for month in range(1, 13)))]


def named_maze(path):
    names = [prose((path, n), 1) for n in range(20)]
    return "\n".join(f"Go to {name}" for name in names), names


def counting(site):
    """With a visitor counter, which a second request for one page shows up."""
    visits = itertools.count(73_501)

    def counted(path):
        text, links = site(path)
        return f"{text}\nYou are visitor {next(visits) * 3}", links

    return counted


def daily(text, length=300):
    def site(path):
        day = date.fromisoformat(path[-10:])
        n = (day - date(2015, 1, 1)).days
        return text(n, random.Random(n)), [f"/day/{day + timedelta(1)}"] * (n + 1 < length)

    return site


TRAPS = {
    "weeks in German": (week, "/w?ab=2024-05-06"),
    "months with week numbers": (numbered_months, "/c?m=0"),
    "a calendar with a counter": (counting(months_and_days), "/events/2024/5"),
    "a banner that is new each time": (
        series(lambda n: "None", lambda n: [f"/ad/{random.random()}.jpg"]),
        "/list?page=0",
    ),
    "a tracking picture": (series(lambda n: "None", lambda n: [f"/x.jpg?on=/list?page={n}"]), "/list?page=0"),
    "months as fractions": (series(lambda n: f"{n % 12 + 1}/{2020 + n // 12}"), "/list?page=0"),
    "result numbers": (series(lambda n: f"Treffer {n * 20 + 1} bis {n * 20 + 20} von 95"), "/list?page=0"),
    "filters that only narrow": (narrowing, "/shop"),
    "filters that count their hits": (counted_filters, "/shop"),
    "years and their months": (years, "/archive/2020"),
    "a maze that shows its links": (named_maze, "/maze/in"),
    "a maze of numbers": (
        lambda p: ("Room", [f"/room/{random.Random(p + n).getrandbits(24)}" for n in "abc"]),
        "/room/1",
    ),
    "a maze of sections": (lambda p: ("Maze", [f"/{prose((p, n), 1)}/in" for n in range(9)]), "/maze/in"),
    "a maze of tokens": (lambda p: (f"Room {p}", [f"/room/{token(p + n)}" for n in "abc"]), "/room/in"),
    "one page at any address": (lambda p: ("Welcome", ["about/", "news/", "shop/", "logo.jpg"]), "/old/"),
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
    "prose": series(prose, length=300),
    "one word": series(lambda n: f"{prose('template', 80)} {prose(n, 1)}", length=300),
    "a figure": series(lambda n: f"Reading: {n * 37 + 5000}", length=300),
    "a total": series(lambda n: f"Plate {n} of 300", length=300),
    "a picture": series(lambda n: "Gallery", lambda n: [f"/photos/{n}.jpg"], 300),
    "a file": series(lambda n: "Reports", lambda n: [f"/reports/{n}.pdf"], 300),
    "stories": series(lambda n: "Stories", lambda n: [f"/story/{n}"], 300),
    "terse items": series(lambda n: "Items", lambda n: [f"/item/{n * 3 + k}" for k in range(3)], 300),
    "a small figure": series(lambda n: f"Stock: {random.Random(n).randrange(9)}", length=300),
    "a serial number": series(lambda n: f"Serial {token(n)}", length=300),
    "a score": series(lambda n: "{}-{}".format(*random.Random(n).choices(range(6), k=2)), length=300),
    "a figure beside a counter": counting(series(lambda n: f"Reading: {n * 37 + 5000}", length=300)),
    "titles that repeat their links": series(lambda n: f"Story {n}", lambda n: [f"/story/{n}"], 300),
    "a dull stretch": series(lambda n: "Withdrawn" if 20 < n < 200 else prose(n), length=300),
}


DAYS = {
    "temperatures": lambda n, chance: f"High {chance.randrange(30)} C",
    "draws": lambda n, chance: "-".join(f"{ball:02}" for ball in sorted(chance.sample(range(1, 50), 6))),
    "tides": lambda n, chance: f"High water {chance.randrange(24):02}:{chance.randrange(60):02}",
    "weekly draws": lambda n, chance: "No draw" if n % 7 else str(chance.sample(range(1, 50), 6)),
    "a summer break": lambda n, chance: "Closed" if 170 < n % 365 < 280 else prose(n),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_ends(store, name):
    assert len(walk(store, *TRAPS[name], at_once=4, most=800)) < 800
    assert store.frontier.count_skipped().keys() & {"trap", "filter", "too_long"}


@pytest.mark.parametrize("name", DAYS)
def test_days_with_data_are_no_empty_calendar(store, name):
    assert len(set(walk(store, daily(DAYS[name]), "/day/2015-01-01"))) == 301


def test_tables_of_figures_behind_filters_are_content(store):
    def site(path):
        chosen, chance = dict(parse_qsl(path.partition("?")[2])), random.Random(path)
        options = [{key: f"{key}{n}"} for key in ("river", "gauge") for n in range(16)]
        rows = [f"Level {chance.randrange(10**5)}, flow {chance.randrange(10**5)}" for _ in range(2)]
        return "\n".join(rows), ["/data?" + urlencode(chosen | option) for option in options]

    assert len(set(walk(store, site, "/data?river=river0&gauge=gauge0"))) == 257


def test_a_wide_and_deep_tree_of_listings_is_whole(store):
    def site(path):
        depth = path.count("/") - 2
        names = [token((n + 1) * 7 + len(path)) + "/" for n in range((150, 1, 2, 1, 1)[depth])] if depth < 5 else []
        return "\n".join([f"Index of {path}", *names]), names

    assert len(walk(store, site, "/pub/")) == 2 + 150 * 2 + 300 * 3
    assert not store.frontier.count_skipped()


def test_a_trap_waits_for_the_rest_and_spares_it(store):
    def site(path):
        return (LISTINGS["prose"] if "list" in path else TRAPS["branching path"][0])(path)

    paths = walk(store, site, "/maze/ /list?page=0")
    assert paths.index("/list?page=299") < 350
    assert all("/maze/" in entry.url for entry in store.frontier.skipped("trap"))


def test_events_that_only_the_days_show_keep_a_calendar_going(store):
    def site(path):
        text, links = months_and_days(path)
        has_event = path.count("/") == 4 and path.endswith("/20") and path.startswith(("/events/2024", "/events/2025"))
        return prose(path) if has_event else text, links

    paths = set(walk(store, site, "/events/2024/5"))
    assert {f"/events/{year}/{month}/20" for year in (2024, 2025) for month in range(1, 13)} <= paths
    assert store.frontier.count_cuts()


@pytest.mark.parametrize("name", LISTINGS)
def test_a_real_listing_is_followed_to_its_end(store, name):
    assert "/list?page=299" in walk(store, LISTINGS[name], "/list?page=0")
    assert not store.frontier.count_skipped()


def test_all_that_a_hub_lists_is_fetched_however_alike(store):
    def site(path):
        if path == "/all":
            return "Archive", [f"/item/{n}" for n in range(400)]
        return "Item", [] if path.endswith("notes") else [path + "/notes"]

    assert len(walk(store, site, "/all")) == 802


def test_tokens_that_name_real_pages_are_not_taken_for_session_ids(store):
    def site(path):
        return ("Archive", [f"/view?id={token(n)}" for n in range(400)]) if path == "/all" else ("Scan", [])

    assert len(walk(store, site, "/all")) == 402


def test_an_empty_future_does_not_cost_a_calendar_its_past(store):
    def site(path):
        month = last_number(path)
        return prose(month) if -60 < month < -40 else "No events", [f"?month={month + step}" for step in (1, -1)]

    assert "/c?month=-59" in walk(store, site, "/c?month=0")


def test_endless_listings_spare_a_real_one_of_their_family(store):
    def site(path):
        if path.startswith("/story/"):
            return prose(path), []
        shelf, n = int(path.split("/")[2]), last_number(path)
        stories = [f"/story/{n}"] if shelf == 9 and n < 300 and n % 20 == 2 else []
        return "Shelf", [*stories, f"/shelf/{shelf}/{n + 1}"]

    assert "/story/282" in walk(store, site, " ".join(f"/shelf/{shelf}/0" for shelf in range(10)))


def test_a_cut_names_its_family_and_is_lifted_by_a_later_list(store):
    endless = TRAPS["past the last page"][0]
    walk(store, endless, "/list?page=0")
    (cut,) = store.frontier.skipped("trap")
    assert cut.detail == "site.test/list?page=# looks like an endless series"
    assert walk(store, endless, "/list?page=0") == []
    assert cut.url.removeprefix(ORIGIN) in walk(store, endless, cut.url, refresh=True)


def test_follow_traps_takes_up_what_was_cut(store):
    walk(store, *TRAPS["branching path"])
    assert len(walk(store, *TRAPS["branching path"], follow_traps=True, most=300)) == 300
    assert not store.frontier.count_cuts()


def test_seeing_pages_again_does_not_count_against_them(store):
    walk(store, series(prose, length=300), "/list?page=0")
    assert "/list?page=399" in walk(store, series(prose, length=400), "/list?page=0", refresh=True)


@pytest.mark.parametrize("name", ["views", "past the last page"])
def test_a_resumed_crawl_judges_alike(store, tmp_path, name):
    with open_to_write(tmp_path / "other") as other:
        resumed, whole = walk(store, *TRAPS[name], restart_every=23), walk(other, *TRAPS[name])
    assert abs(len(resumed) - len(whole)) < 20
