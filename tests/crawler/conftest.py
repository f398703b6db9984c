import os
from pathlib import Path

import pytest

from mediacrawl.engine.crawl import scheduler
from mediacrawl.programs import BROWSER_ADVICE, find_browser
from scripts.benchmarks.dask_nodes import Cluster
from tests.crawler.sites import Site

PLUGIN = str(Path(__file__).parent / "plugin")


@pytest.fixture
def serve(tmp_path):
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, tmp_path / f"out{len(sites)}", **options))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture(autouse=True)
def short_pauses_between_tries(monkeypatch):
    monkeypatch.setattr(scheduler, "FIRST_BACKOFF", 0.02)


@pytest.fixture
def browser():
    if not find_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(BROWSER_ADVICE)


@pytest.fixture
def unruly_format(monkeypatch):
    """Installs, by its entry point, a format whose reader does what the file says."""
    monkeypatch.syspath_prepend(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", PLUGIN)


@pytest.fixture(scope="session")
def cluster():
    """A real Dask scheduler and the workers "one" and "two", which know the unruly format."""
    with Cluster() as nodes:
        nodes.start_scheduler()
        for name in ("one", "two"):
            nodes.start_worker(name, variables={"PYTHONPATH": PLUGIN})
        nodes.wait_for_workers(2)
        yield nodes


@pytest.fixture(params=["embedded", "cluster"])
def both_modes(request, monkeypatch):
    """Runs a test twice: its `Site.crawl` uses this machine's own runner, then a cluster."""
    if request.param == "cluster":
        if request.node.get_closest_marker("embedded_only"):
            pytest.skip("it uses what only one machine has")
        monkeypatch.setattr(Site, "settings", Site.settings | {"cluster": request.getfixturevalue("cluster").address})
