"""The player of recordings and videos, in real browsers."""

import re
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import mediacrawl
from tests.crawler.firefox import firefox_tab
from tests.crawler.serving import showing
from tests.crawler.sites import Answer, page, sample_path, text, wait_until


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
