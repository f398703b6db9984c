import html
import re

import pytest
from playwright.sync_api import expect, sync_playwright

import mediacrawl
from mediacrawl.programs import find_browser
from mediacrawl.rendering.browser import ARGUMENTS
from mediacrawl.store.folder import is_in_use
from tests.crawler.serving import showing
from tests.crawler.sites import NOT_FOUND, page, sample_path, text, wait_until

expect.set_options(timeout=30_000)


@pytest.fixture
def tab(browser):
    """Fails a test in which a script throws or the page breaks its own policy."""
    with sync_playwright() as driver:
        tab, faults = driver.chromium.launch(executable_path=find_browser(), args=ARGUMENTS).new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield tab
    assert not faults


def test_crawled_markup_never_runs_or_loads(serve, tab):
    script = "<script>fetch('/ran')</script>"
    title = f'"><img src=/ran>{script}' + "W" * 200
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300">{script}<circle r="99"/></svg>'
    body = f'<p>puffin {html.escape(title)}</p>{script}<a href="javascript:void(0)">x</a>'
    site = serve(
        {"/": page(html.escape(title), "/drawing.svg", body=body), "/drawing.svg": text(drawing, "image/svg+xml")}
    )
    site.crawl(keep_files=True, render="never")
    records, requested = list(mediacrawl.read(site.output)), []
    assert {record.mime for record in records} == {"text/html", "image/svg+xml"}
    tab.on("request", lambda request: requested.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 700})
    with showing(site.output) as client:
        for path in ("/", "/browse", "/browse?q=puffin", *(f"/records/{record.id}" for record in records)):
            tab.goto(client.url + path)
            expect(tab.locator("main")).to_contain_text(title)
            assert tab.locator("main script, [src='/ran'], [href^=javascript]").count() == 0
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        for record in records:
            tab.goto(f"{client.url}/records/{record.id}")
            original = tab.get_by_text("Download original").get_attribute("href")
            with tab.expect_download() as download:
                tab.evaluate("address => { location.href = address }", original)
            assert script in download.value.path().read_text()
    assert all(url.startswith(client.url + "/") and not url.endswith("/ran") for url in requested)


def test_a_video_is_found_and_sought_by_keyboard(tmp_path, tab):
    files = [sample_path(".mp4"), sample_path(".vtt")]
    mediacrawl.extract(files, tmp_path, mediacrawl.Settings(keep_files=True)).wait()
    video = next(record.video for record in mediacrawl.read(tmp_path) if record.video)
    with showing(tmp_path) as client:
        tab.goto(client.url)
        tab.keyboard.press("/")
        tab.keyboard.type("skerrow\n")
        tab.locator(".hits [data-tone=video] a").press("Enter")
        expect(tab.locator(".timeline rect")).to_have_count(len(video.shots))
        tab.wait_for_load_state()
        player = tab.locator("video")
        if not player.evaluate("video => video.canPlayType('video/mp4; codecs=avc1.42E01E')"):
            expect(tab.locator("#unplayable")).to_be_visible()
            return
        tab.locator(".keyframes a").nth(3).press("Enter")
        expect(tab.locator("#playhead")).to_have_attribute("x1", re.compile("^[1-9]"))
        assert player.evaluate("video => video.currentTime") == pytest.approx(video.keyframes[3].time, abs=0.05)
        tab.locator(".timeline rect").nth(1).click()
        assert player.evaluate("video => video.currentTime") == pytest.approx(video.shots[1].start, abs=0.05)


def test_a_crawl_is_steered_from_the_page(serve, tab):
    site = serve({"/": page("Home", "/flaky"), "/flaky": NOT_FOUND, "/robots.txt": NOT_FOUND})
    site.crawl(render="never", delay=0.05, workers=1)
    with showing(site.output) as client:
        tab.goto(client.url)
        state = tab.locator(".state")
        site.routes["/flaky"] = page("Mended")
        tab.get_by_role("button", name="Retry failures").click()
        expect(tab.get_by_role("link", name="Mended")).to_be_visible()
        expect(state).to_have_text("Finished")

        site.routes["*"] = lambda request: page(request.path, f"/{int(request.path[1:]) + 1}")
        tab.get_by_label("Add seeds").fill(f"{site.url}/1")
        tab.get_by_role("button", name="Crawl").click()
        wait_until(lambda: site.asked("/2"))
        tab.get_by_role("button", name="Pause").click()
        expect(state).to_have_text("Paused")
        site.routes["*"] = page("The end")
        tab.get_by_role("button", name="Resume").click()
        expect(state).to_have_text("Finished")
        expect(tab.get_by_role("link", name="The end")).to_be_visible()

        tab.get_by_label("Format").select_option("csv")
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download").click()
        assert download.value.suggested_filename == "records.csv"
        assert "Mended" in download.value.path().read_text("utf-8")
    expect(tab.locator("#offline")).to_be_visible()
    assert not is_in_use(site.output)
