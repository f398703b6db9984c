"""A crawl with another process to fetch. With `--on-node`, the behaviour tests run that way too."""

import enum
import logging
import sys

import psutil
import pytest

import mediacrawl
from mediacrawl import Hooks, Settings
from mediacrawl.jobs import Returned
from mediacrawl.nodes.dispatcher import Dispatcher
from mediacrawl.nodes.local import is_worth_a_node
from mediacrawl.nodes.messages import decode_result
from tests.crawler.sites import Answer, page, wait_until

pytestmark = [pytest.mark.on_node, pytest.mark.skipif(sys.platform == "win32", reason="it has no such process")]


class Signing(Hooks):
    def prepare_request(self, request):
        request.headers["X-Signed"] = "yes"


Scope = enum.StrEnum("Scope", "host", module="__main__")


def nodes():
    alive = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "mediacrawl.nodes.process" in " ".join(child.cmdline())]


@pytest.mark.parametrize(
    ("settings", "seeds", "expected"),
    [
        ({}, 1, False),
        ({}, 25, True),
        ({"delay": 0}, 1, True),
        ({"delay": 0, "limit": 20}, 1, False),
        ({"delay": 0, "workers": 1}, 1, False),
        ({"delay": 0, "hooks": Hooks()}, 1, True),
        ({"delay": 0, "hooks": Signing()}, 1, False),
        ({"delay": 0, "scope": Scope.host}, 1, False),
    ],
)
def test_only_a_crawl_that_may_be_fast_gets_one(settings, seeds, expected, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "Scope", Scope, raising=False)
    assert is_worth_a_node(Settings(**{"workers": 2} | settings), ["http://a.test/"] * seeds) == expected


def test_it_reuses_stored_records_relays_its_log_and_ends_with_the_run(serve, unruly_format, caplog, tmp_path):
    def copy_once_stored(request):
        wait_until(lambda: "/first" in site.records())
        report.unlink()
        seen.extend(nodes())
        return file

    report, seen = tmp_path / "extracted", []
    file = Answer(f"UNRULY\nbehave\n{report}".encode(), type="application/octet-stream")
    routes = {"/first": file, "/copy": copy_once_stored, "/bad": Answer(b"UNRULY\nstumble", type=file.type)}
    site = serve({"/": page("Home", *routes)} | routes)
    caplog.set_level(logging.DEBUG, "mediacrawl")
    assert site.crawl(workers=2, timeout=600)["/copy"].text == "behave"
    assert not report.exists()
    assert "ValueError: the second half is missing" in caplog.text
    assert (len(seen), nodes()) == (1, [])


def test_a_wrong_bucket_is_named(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "obstore.store", None)
    with pytest.raises(mediacrawl.Error, match="needs the s3 extra"):
        serve({}).crawl(workers=2, assets="s3://bucket")


def test_jobs_that_are_on_their_way_when_a_host_asks_for_a_day_stay_queued(serve, monkeypatch):
    def hear_late(dispatcher, post, news):
        """The slot comes free at once, and the refusal is heard only when the next job has been sent."""
        outcomes = [decode_result(result).outcome for result in news.results.values()]
        for number, outcome in zip(list(news.results), outcomes, strict=True):
            if getattr(outcome, "retry_after", None):
                withheld[number] = news.results.pop(number)
                news.loaded.append(number)
            elif isinstance(outcome, Returned):
                news.results = withheld | news.results
                withheld.clear()
        hear(dispatcher, post, news)

    hear, withheld = Dispatcher._hear, {}
    monkeypatch.setattr(Dispatcher, "_hear", hear_late)
    refusal = Answer(status=429, headers={"Retry-After": "86400"})
    site = serve({"/": page("Home", "/first", "/second"), "/first": refusal, "/second": refusal})
    with pytest.raises(mediacrawl.Error, match=r"left alone for 24 hours \(\d still queued"):
        site.crawl(workers=2, per_host=1)
    assert len(site.asked("/first") + site.asked("/second")) == 1
    assert site.records().keys() == {"/"}


def test_its_death_stops_the_run_ready_to_resume(serve):
    def kill_it(request):
        nodes()[0].kill()
        return page("Never read")

    site = serve({"/": page("Home", "/last"), "/last": kill_it})
    with pytest.raises(mediacrawl.Error, match="the same command resumes"):
        site.crawl(workers=2)
    site.routes["/last"] = page("Last")
    assert {path: record.title for path, record in site.crawl(workers=1).items()} == {"/": "Home", "/last": "Last"}
