import pytest
from playwright.sync_api import expect, sync_playwright

from mediacrawl.programs import find_browser
from mediacrawl.rendering.browser import ARGUMENTS

expect.set_options(timeout=30_000)


@pytest.fixture
def tab(browser):
    """Fails a test in which a script throws or the page breaks its own policy."""
    with sync_playwright() as driver:
        # The last rule for names wins.
        arguments = [*ARGUMENTS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"]
        tab, faults = driver.chromium.launch(executable_path=find_browser(), args=arguments).new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield tab
    assert not faults
