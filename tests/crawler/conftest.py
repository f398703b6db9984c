import os
from pathlib import Path

import pytest

from mediacrawl.engine import scheduler
from mediacrawl.programs import BROWSER_ADVICE, find_browser
from tests.crawler.sites import Site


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
    folder = str(Path(__file__).parent / "plugin")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder)
