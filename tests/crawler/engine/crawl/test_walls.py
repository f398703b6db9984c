"""A wall is an outage, and a real change is not."""

import itertools
import threading
import time

import pytest

import mediacrawl
from mediacrawl.store import outages
from tests.crawler.sites import NOT_FOUND, Answer, moved, page, sample, text, words

PAGES = ["/a", "/b", "/c", "/d"]
CLOCK = itertools.count(1000)


def notice(title, body, head=""):
    return Answer(f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1><p>{body}</p>".encode())


WALLS = {
    "plain": notice("Wartung", "Wir sind in 5 Minuten wieder da."),
    "noindex": notice("Upgrade", "Back at noon.", '<meta name="robots" content="noindex">'),
    "with an id": lambda _: notice(
        "Un momento", f"Comprobando su navegador. ID: 8f{next(CLOCK)}a, 12:03:{next(CLOCK)}"
    ),
    "with the address": lambda request: notice("ログイン", f"{request.path} を見るにはログインしてください"),
    "json": text('{"error": "service unavailable"}', "application/json"),
    "permanent redirect": moved("/anmelden", 301),
    "redirect with a way back": lambda request: moved(f"/anmelden?zurueck={request.path}"),
}


@pytest.fixture
def site(serve):
    routes = {path: page(f"Article {path}") for path in PAGES} | {"/report": sample(".pdf"), "/p.jpg": sample(".jpg")}
    site = serve(routes | {"/": page("Home", *routes)})
    site.before = held(site.crawl(keep_files=True))
    return site


def held(records):
    return {path: (it.status, it.sha256, it.assets) for path, it in records.items() if not it.fetch.gone}


@pytest.mark.parametrize("name", WALLS)
def test_a_wall_at_every_address_changes_nothing(site, name):
    def answer(request):
        wall = notice("Anmelden", "Nur für Mitglieder") if "anmelden" in request.path else WALLS[name]
        return wall(request) if callable(wall) else wall

    usual, site.routes = site.routes, {"/robots.txt": NOT_FOUND, "/sitemap.xml": NOT_FOUND, "*": answer}
    for refresh in (True, False):
        with pytest.raises(mediacrawl.Error, match="no seed could be fetched"):
            site.crawl(refresh=refresh, keep_files=True)
        assert (held(site.records()), site.changes()) == (site.before, {})
        assert site.skipped() == dict.fromkeys(site.before, "outage")
    assert all((site.output / asset.path).exists() for *_, assets in site.before.values() for asset in assets)
    site.routes = usual
    assert (held(site.crawl(keep_files=True)), site.skipped()) == (site.before, {})


def test_a_wall_before_some_pages_holds_up_no_other_change(site):
    site.routes |= dict.fromkeys(PAGES[:3], WALLS["plain"]) | {"/d": page("Rewritten")}
    site.crawl(refresh=True)
    assert (site.changes(), site.skipped()) == ({"/d": "changed"}, dict.fromkeys(PAGES[:3], "outage"))
    site.routes |= {"/a": page("Article /a"), "/b": page("Article /b")}
    assert site.crawl()["/c"].title == "Article /c"


def test_a_file_that_turns_into_a_page_stays_until_that_has_lasted(site, monkeypatch):
    site.routes["/report"] = notice("Nicht gefunden", "Diese Datei gibt es nicht.")
    assert held(site.crawl(refresh=True)) == site.before
    monkeypatch.setattr(outages, "LONGEST_OUTAGE_DAYS", 0)
    report = site.crawl(refresh=True)["/report"]
    assert (report.kind, report.fetch.gone) == ("pdf", True)


def test_a_file_that_is_published_as_a_page_is_taken_in(site):
    site.routes["/report"] = notice("Report", site.records()["/report"].text)
    assert site.crawl(refresh=True)["/report"].kind == "html"


def test_a_redesign_with_new_words_is_taken_in(site):
    site.routes |= {path: page(f"New {path}", body=f"<p>{words('footer')}</p>") for path in PAGES}
    site.crawl(refresh=True)
    assert (site.changes(), site.skipped()) == (dict.fromkeys(PAGES, "changed"), {})


def test_short_pages_in_a_new_template_are_taken_in(serve):
    names = {f"/item/{number}": f"{word} {number}" for number, word in enumerate(["Oak", "Ash", "Elm", "Oak", "Oak"])}
    site = serve(
        {path: notice(name, "An old shop sells it") for path, name in names.items()} | {"/": page("H", *names)}
    )
    site.crawl()
    site.routes |= {path: notice(name, words("template")) for path, name in names.items()}
    site.crawl(refresh=True)
    assert site.changes() == dict.fromkeys(names, "changed")


def test_the_aliases_of_one_page_change_together(serve):
    aliases = ["/", "/index", "/home", "/start"]
    site = serve(dict.fromkeys(aliases, page("Monday", *aliases)))
    site.crawl()
    site.routes = dict.fromkeys(aliases, page("Tuesday", *aliases))
    assert {record.title for record in site.crawl(refresh=True).values()} == {"Tuesday"}


def test_pages_that_are_sent_to_the_front_page_for_good_are_gone(site):
    site.routes |= dict.fromkeys(PAGES, moved("/", 301))
    site.crawl(refresh=True)
    assert site.changes() == dict.fromkeys(PAGES, "gone")


def test_a_rebuilt_site_that_sends_all_to_its_new_front_page_is_taken_in(site):
    new = {f"/en/{number}": page(f"New {number}") for number in range(6)}
    site.routes = new | {"/en/": page("New home", *new), "/robots.txt": NOT_FOUND, "*": moved("/en/", 301)}
    assert held(site.crawl(refresh=True)).keys() == {"/en/", *new}


def test_a_redirect_to_nothing_leaves_the_record_as_gone(site):
    site.routes["/a"] = moved("/nothing", 301)
    record = site.crawl(refresh=True)["/a"]
    assert (record.title, record.fetch.gone) == ("Article /a", True)


def test_a_detour_for_a_cookie_is_no_wall(site):
    def guarded(request):
        if request.path.startswith("/gate"):
            return moved(request.path.partition("=")[2], Set_Cookie="seen=1")
        return usual.get(request.path, NOT_FOUND) if request.headers["Cookie"] else moved(f"/gate?to={request.path}")

    usual, site.routes = site.routes, {"/robots.txt": NOT_FOUND, "*": guarded}
    assert (held(site.crawl(refresh=True)), site.skipped()) == (site.before, {})


def test_a_wall_does_not_become_the_record_of_a_broken_link_that_answers_before_it_is_known(serve):
    site = serve({"/": page("Home", "/broken", *PAGES)} | {path: page(f"Article {path}") for path in PAGES})
    before = held(site.crawl())
    site.routes = {"/robots.txt": NOT_FOUND, "/sitemap.xml": NOT_FOUND, "*": WALLS["plain"]}
    with pytest.raises(mediacrawl.Error, match="no seed"):
        site.crawl(refresh=True, per_host=1, workers=1)
    assert held(site.records()) == before


@pytest.mark.parametrize("is_walled", [True, False])
def test_an_address_without_content_that_answers_first_waits_for_one_with(serve, is_walled):
    site = serve({"/": page("Home", "/broken", *PAGES)} | {path: page(f"Article {path}") for path in PAGES})
    before, first_came = held(site.crawl()), threading.Event()
    later = {"*": WALLS["plain"]} if is_walled else site.routes | {"/broken": page("Mended")}

    def answer(request):
        if request.path == "/broken":
            first_came.set()
        elif first_came.wait():
            time.sleep(0.2)  # It gives a fault the time to show, and cannot fail the test.
        return later.get(request.path) or later["*"]

    site.routes = {"/robots.txt": NOT_FOUND, "/sitemap.xml": NOT_FOUND, "*": answer}
    if is_walled:
        with pytest.raises(mediacrawl.Error, match="no seed"):
            site.crawl(refresh=True, per_host=8)
        assert held(site.records()) == before
    else:
        assert site.crawl(refresh=True, per_host=8)["/broken"].title == "Mended"
