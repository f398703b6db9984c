import os

import pytest
from hypothesis import settings

from mediacrawl_extractors.tesseract import TESSERACT_ADVICE, find_tesseract

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("repeatable")


@pytest.fixture
def tesseract():
    if not find_tesseract():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(TESSERACT_ADVICE)
