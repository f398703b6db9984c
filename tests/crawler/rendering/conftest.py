import threading

import pytest

from tests.crawler.sites import text


@pytest.fixture
def held():
    """A route that does not answer while the test lasts."""
    release = threading.Event()
    yield lambda _: release.wait() and text("")
    release.set()
