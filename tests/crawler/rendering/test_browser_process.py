"""The browser as a process: its start, its death and its end."""

import asyncio
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from playwright.async_api import BrowserContext

from mediacrawl.programs import find_browser
from tests.crawler.rendering.test_render import FILL, STORY
from tests.crawler.sites import shell, text, wait_until, words


def browser_processes(parent=None):
    found = {}
    for process in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if "run-driver" in command or "--headless" in command or "--type=" in command:
                found[process] = command
    return found


def is_alive(process):
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("victim", ["--headless", "run-driver"])
def test_a_page_is_tried_again_when_the_browser_or_its_driver_dies(serve, browser, victim):
    def data(_):
        if len(site.asked("/data")) == 1:
            for process in [process for process, command in browser_processes().items() if victim in command]:
                with suppress(psutil.Error):
                    process.kill()
        return text(STORY)

    site = serve({"/": shell(FILL), "/data": data})
    assert STORY in site.crawl()["/"].text
    assert len(site.asked("/data")) == 2


@pytest.mark.parametrize("call", ["new_page", "cookies"])
@pytest.mark.embedded_only
def test_a_page_is_tried_again_when_the_browser_never_answers(serve, browser, monkeypatch, call):
    real, calls = getattr(BrowserContext, call), []

    async def hanging_once(*arguments):
        calls.append(call)
        return await (real(*arguments) if calls[1:] else asyncio.Event().wait())

    monkeypatch.setattr(BrowserContext, call, hanging_once)
    monkeypatch.setattr("mediacrawl.rendering.browser.HUNG_SECONDS", 8)
    assert STORY in serve({"/": shell(FILL), "/data": text(STORY)}).crawl()["/"].text


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.embedded_only
def test_no_browser_outlives_the_crawler(serve, browser, held, stop):
    site = serve({"/": shell(FILL), "/data": held})
    with subprocess.Popen([sys.executable, "-m", "mediacrawl", "crawl", site.url], stderr=subprocess.PIPE) as crawler:
        wait_until(lambda: site.asked("/data"))
        started = browser_processes(crawler.pid)
        crawler.send_signal(stop)
        assert b"Traceback" not in crawler.communicate()[1]
    assert started
    wait_until(lambda: not any(map(is_alive, started)))


@pytest.mark.parametrize(("complaint", "renders"), [("No usable sandbox!", True), ("Out of memory", False)])
@pytest.mark.embedded_only
def test_the_sandbox_is_given_up_only_when_it_is_what_failed(serve, tmp_path, monkeypatch, caplog, complaint, renders):
    program = tmp_path / "fussy"
    program.write_text(
        f'#!/bin/sh\ncase "$*" in *--no-sandbox*) exec {find_browser()} "$@";; esac\necho "{complaint}" >&2; exit 1\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("MEDIACRAWL_BROWSER", str(program))
    site = serve({"/": shell(f"app.append('{words(1)}')")})
    assert (site.crawl()["/"].status == "ok") == renders
    assert caplog.text.count("run without it") == renders
