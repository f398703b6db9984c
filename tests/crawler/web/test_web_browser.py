import html
import re
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import mediacrawl
from mediacrawl.loaders.access import tls_context
from mediacrawl.programs import find_browser
from mediacrawl.rendering.browser import ARGUMENTS
from mediacrawl.store.folder import is_in_use, open_to_write
from tests.crawler.firefox import firefox_tab
from tests.crawler.serving import showing
from tests.crawler.sites import HANG_UP, NOT_FOUND, Answer, page, sample_path, text, wait_until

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
        expect(tab.locator(".timeline rect:not(.scene)")).to_have_count(len(video.shots))
        tab.wait_for_load_state()
        player = tab.locator("video")
        if not player.evaluate("video => video.canPlayType('video/mp4; codecs=avc1.42E01E')"):
            expect(tab.locator("#unplayable")).to_be_visible()
            return
        tab.locator(".keyframes a").nth(3).press("Enter")
        expect(tab.locator("#playhead")).to_have_attribute("x1", re.compile("^[1-9]"))
        assert player.evaluate("video => video.currentTime") == pytest.approx(video.keyframes[3].time, abs=0.05)
        tab.locator(".timeline rect:not(.scene)").nth(1).click()
        assert player.evaluate("video => video.currentTime") == pytest.approx(video.shots[1].start, abs=0.05)


def test_a_crawl_is_steered_from_the_page(serve, tab):
    site = serve({"/": page("Home", "/flaky"), "/flaky": NOT_FOUND, "/robots.txt": NOT_FOUND})
    site.crawl(render="never", delay=0.05, workers=1)
    with showing(site.output) as client:
        tab.goto(client.url)
        state = tab.locator(".state")
        site.routes["/flaky"] = page("Mended")
        tab.get_by_role("button", name="Retry").click()
        expect(tab.get_by_role("link", name="Mended")).to_be_visible()
        expect(state).to_have_text("Finished")

        site.routes["*"] = lambda request: page(request.path, f"/{int(request.path[1:]) + 1}")
        tab.get_by_label("Add a site").fill(f"{site.url}/1")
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
    expect(state).to_have_text("No connection")
    assert not is_in_use(site.output)


def test_a_new_user_starts_with_a_typo_and_a_site_that_is_down(serve, tab, tmp_path):
    site = serve({"*": HANG_UP})
    with open_to_write(site.output):
        pass
    with showing(site.output) as client:
        tab.goto(client.url)
        box, state = tab.get_by_label("Add a site"), tab.locator(".state")
        box.fill("http//host")
        tab.get_by_label("Depth").fill("0")
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("alert")).to_contain_text("http//host")
        expect(box).to_have_value("http//host")

        box.fill(site.url)
        box.press("Enter")
        expect(tab.locator(".toast")).to_be_visible()
        tab.reload()
        expect(tab.locator(".toast")).to_have_count(0)
        for routes in (site.routes, {"/": page("Home", "/deeper")}):
            expect(state).to_have_text("Unfinished")
            expect(tab.locator(".sources")).to_contain_text("unreachable")
            site.routes = routes
            tab.get_by_role("button", name="Retry").click()
        expect(state).to_have_text("Finished")
        expect(tab.locator("main")).not_to_contain_text("The last run stopped")
        assert list(site.records()) == ["/"]

        box.fill(site.url)
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.locator(".toast")).to_contain_text("crawled already")
        site.routes["/"] = page("Edited")
        tab.get_by_role("button", name="Refresh").click()
        tab.get_by_role("link", name="1 changed").click()
        tab.locator("#changed").get_by_role("link", name="Edited").click()
        expect(tab.locator(".things del").first).to_have_text("Home")

        tab.goto(client.url)
        tab.get_by_role("button", name="Remove").click()
        (tmp_path / "note.txt").write_text("Some words")
        box.fill(str(tmp_path / "note.txt"))
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("link", name="note.txt")).to_be_visible()
        expect(tab.locator(".sources li")).to_have_count(1)


def test_an_https_site_is_crawled_from_a_page_that_wants_a_token(secure, tab, monkeypatch):
    site, authority = secure
    # As if the system trusted it. aiohttp reads the system's authorities when it is imported.
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", tls_context(authority))
    site.routes = {"/": page("Safe harbour")}
    with open_to_write(site.output):
        pass
    with showing(site.output, token="sesame", host="127.0.0.2") as client:
        assert tab.goto(client.url).status == 403
        tab.goto(client.url + "/?token=sesame")
        tab.get_by_label("Add a site").fill(site.url)
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("link", name="Safe harbour")).to_be_visible()


def test_a_hit_in_a_long_sheet_is_in_view_under_its_header(tmp_path, tab):
    rows = "".join(f"Row {number},,{'puffin' if number == 4321 else 'gull'}\n" for number in range(6000))
    mediacrawl.extract(f"Name,Note,Bird\n{rows}".encode(), tmp_path, name="birds.csv").wait()
    mediacrawl.extract("Hello\n\nمرحبا بالعالم".encode(), tmp_path, name="greeting.txt").wait()
    with showing(tmp_path) as client:
        tab.goto(client.url + "/browse?q=puffins")
        tab.locator(".hits a").click()
        expect(tab.locator("td mark")).to_be_in_viewport()
        assert (
            tab.locator("td mark").evaluate(
                "it => it.closest('table').rows[0].cells[it.parentNode.cellIndex].innerText"
            )
            == "Bird"
        )
        tab.goto(client.url + "/browse?q=hello")
        tab.locator(".hits a").click()
        expect(tab.locator(".prose p:dir(rtl)")).to_have_text("مرحبا بالعالم")


def film(path, codec, seconds=40, start=0):
    """Each second has a colour of its own, at 29.97 frames a second, with sound."""
    with av.open(str(path), "w") as movie:
        video = movie.add_stream(codec, Fraction(30000, 1001), width=64, height=48)
        audio = movie.add_stream("libopus", 48000, layout="mono")
        for number in range(30 * seconds):
            colour = [(255, 0, 0), (0, 255, 0), (0, 0, 255)][number // 31 % 3]
            frame = av.VideoFrame.from_image(Image.new("RGB", (64, 48), colour))
            frame.pts = 30 * start + number
            movie.mux(video.encode(frame))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000 * seconds), np.float32), "flt", "mono")
        silence.sample_rate, silence.pts = 48000, 48048 * start
        movie.mux([*video.encode(), *audio.encode(silence), *audio.encode()])


SHOWN_COLOUR = """async video => {
    while (video.seeking || video.readyState < 2) await new Promise(done => setTimeout(done, 20));
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(video, 0, 0);
    const colour = [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    return colour.indexOf(Math.max(...colour));
}"""


def test_a_transcript_follows_the_player_on_a_phone(serve, tab, tmp_path):
    film(tmp_path / "a.webm", "libvpx")
    cues = "".join(f"\n\n00:{second:02}.000 --> 00:{second:02}.900\nLine {second}" for second in range(40))
    site = serve({"/": page("Home", body='<video src="/a.webm"><track src="/c.vtt"></video>')})
    site.routes |= {"/a.webm": Answer((tmp_path / "a.webm").read_bytes()), "/c.vtt": text("WEBVTT" + cues, "text/vtt")}
    record = site.crawl(keep_files=True, max_keyframes=5)["/a.webm"]
    tab.set_viewport_size({"width": 360, "height": 640})
    with showing(site.output) as client:
        tab.goto(f"{client.url}/records/{record.id}")
        player = tab.locator("video")
        for shot in (1, 2, 4):
            tab.locator(".timeline rect:not(.scene)").nth(shot).dispatch_event("click")
            wait_until(lambda: player.evaluate("video => video.currentTime"))
            assert player.evaluate(SHOWN_COLOUR) == shot % 3
        player.evaluate("video => { video.muted = true; video.currentTime = 33; return video.play() }")
        expect(tab.locator(".current")).to_contain_text(re.compile("Line 3[4-9]"))
        expect(tab.locator(".current")).to_be_in_viewport()
        expect(player).to_be_in_viewport(ratio=0.9)
        tab.reload()
        expect(tab.locator(".current")).to_contain_text(re.compile("Line 3[3-9]"))


def test_a_picture_that_the_browser_cannot_decode_is_said_to_be(tmp_path, tab):
    film(tmp_path / "a.mkv", "ffv1", seconds=1)
    [record] = mediacrawl.extract(tmp_path / "a.mkv", tmp_path / "out", keep_files=True)
    with showing(tmp_path / "out") as client:
        tab.goto(f"{client.url}/records/{record.id}")
        expect(tab.locator("#unplayable")).to_be_visible()


SEEK_AND_PLAY = f"""async () => {{
    const video = document.querySelector("video"), colourOf = {SHOWN_COLOUR}, colours = [];
    const pause = () => new Promise(done => setTimeout(done, 100));
    const until = async (condition) => {{ for (let tries = 0; tries < 600 && !condition(); tries++) await pause() }};
    await until(() => video.currentTime % 7 > 2);
    await pause();
    colours.push(await colourOf(video));
    for (const shot of [1, 5, 3]) {{
        document.querySelectorAll(".timeline rect")[shot].dispatchEvent(new Event("click", {{bubbles: true}}));
        await until(() => !video.seeking);
        await pause();
        colours.push(await colourOf(video));
    }}
    video.muted = true;
    await video.play();
    const second = () => location.hash.match(/^#t([4-8])/)?.[1];
    await until(second);
    return [colours, document.querySelector(".current p").textContent == "Line " + second()];
}}"""


def captioned_film(path, seconds, start=0):
    film(path.with_suffix(".webm"), "libvpx", seconds, start)
    cues = "".join(f"\n\n00:{second:02}.000 --> 00:{second:02}.900\nLine {second}" for second in range(seconds))
    path.with_suffix(".vtt").write_text("WEBVTT" + cues)


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """One starts at 0, and the other 7 seconds later."""
    files, output = tmp_path_factory.mktemp("films"), tmp_path_factory.mktemp("out")
    for start in (0, 7):
        captioned_film(files / f"from{start}", 9, start)
    ids = [record.id for record in mediacrawl.extract(files, output, keep_files=True, workers=1) if record.video]
    with showing(output) as client:
        yield [f"{client.url}/records/{id}" for id in ids]


def check_seeking_and_playing(tab, films):
    assert len(films) == 2
    for url in films:
        tab.goto(url + "#t2.5")
        assert tab.evaluate(SEEK_AND_PLAY) == [[2, 1, 2, 0], True]


def test_chromium_seeks_and_plays_whenever_the_timestamps_start(tab, films):
    check_seeking_and_playing(tab, films)


def test_firefox_seeks_and_plays_whenever_the_timestamps_start(tmp_path, films):
    with firefox_tab(tmp_path) as tab:
        check_seeking_and_playing(tab, films)


class Slides(mediacrawl.Hooks):
    def finish_record(self, record):
        for frame in record.video.keyframes if record.video else ():
            frame.text = f"Slide {frame.shot}"
        return record


def test_a_talk_is_read_by_its_outline_and_by_keyboard(tmp_path, tab):
    captioned_film(tmp_path / "talk", 30)
    files = [tmp_path / "talk.webm", tmp_path / "talk.vtt"]
    mediacrawl.extract(files, tmp_path / "out", keep_files=True, workers=1, hooks=Slides()).wait()
    is_uncovered = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return box.top >= player.getBoundingClientRect().bottom && box.top < innerHeight
    }"""
    with showing(tmp_path / "out") as client:
        tab.goto(client.url + "/browse?q=%22line+20%22&kind=video")
        tab.locator(".hits a").click()
        expect(tab.locator(".current a")).to_be_focused()
        for _ in range(12):
            tab.keyboard.press("Shift+Tab")
            assert tab.evaluate(is_uncovered)
        link = tab.locator(".outline a").nth(4)
        shot = int(link.inner_text().split()[1])
        link.click()
        expect(tab.get_by_role("heading", name=f"Slide {shot}", exact=True)).to_be_focused()
        assert tab.evaluate(is_uncovered)
        assert tab.locator("video").evaluate("video => video.currentTime") == pytest.approx(shot * 31 / 29.97, abs=0.1)


def test_arabic_sits_at_the_right_and_tab_goes_on_from_a_hit(tmp_path, tab):
    body = (
        "<p><a href='http://127.0.0.1/a'>before</a> the others</p><p>Python هي لغة برمجة عالية المستوى</p>"
        "<table><tr><th>ID<th>الاسم الكامل<tr><td>1<td>محمد علي</table><p><a href='http://127.0.0.1/b'>after</a> it</p>"
    )
    mediacrawl.extract(f"<meta charset=utf-8>{body}".encode(), tmp_path, name="a.html", whole_page=True).wait()
    with showing(tmp_path) as client:
        tab.goto(client.url + "/browse?q=python")
        tab.locator(".hits a").click()
        expect(tab.locator("#hit")).to_be_focused()
        whole = tab.locator(".prose").bounding_box()
        for box in (tab.locator("#hit").bounding_box(), tab.locator("table").bounding_box()):
            assert box["x"] + box["width"] == pytest.approx(whole["x"] + whole["width"], abs=3)
