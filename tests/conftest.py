import os

import pytest
from hypothesis import settings

from mediacrawl_extractors.ocr.tesseract import TESSERACT_ADVICE, find_tesseract

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=100, database=None)
# For long runs: --hypothesis-profile random --timeout 0
settings.register_profile("random", derandomize=False, deadline=None, max_examples=5000, print_blob=True)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--on-cluster", action="store_true", help="run the tests that serve a site on a Dask cluster")
    parser.addoption("--on-node", action="store_true", help="run them with another process to fetch, as fast crawls do")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--on-cluster") or config.getoption("--on-node"):
        served = (item for item in items if "serve" in item.fixturenames)
        items[:] = [item for item in served if not item.get_closest_marker("embedded_only")]


@pytest.fixture
def tesseract():
    if not find_tesseract():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(TESSERACT_ADVICE)
