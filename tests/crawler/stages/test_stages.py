"""Speech and picture text, with the real models."""

import asyncio
import io
import os
import sys
import wave
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import mediacrawl
from mediacrawl import Hooks, Settings
from mediacrawl.runner.stages import StageRunner
from mediacrawl.stages import StageResult
from mediacrawl.stages.registry import stages_of
from mediacrawl.stages.speech.model import provide_model
from mediacrawl_extractors.errors import StorageError
from mediacrawl_extractors.formats.video.sound import RATE, copy_sound, read_piece
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.source import Source
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import Answer, page, text
from tests.extractors.archives import zipped

SPOKEN = (Path(__file__).parents[1] / "fixtures" / "spoken.opus").read_bytes()


@pytest.fixture
def model():
    try:
        provide_model(Settings.speech_model)
    except mediacrawl.Error as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def sign(words):
    picture = Image.new("RGB", (480, 270), "navy")
    ImageDraw.Draw(picture).text((30, 100), words, "white", ImageFont.load_default(44))
    return picture


def png(picture):
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def wav(samples):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes((samples * 32000).astype("<i2").tobytes())
    return file.getvalue()


def film(samples, container="mp4", words="Harbour news"):
    with av.open(file := io.BytesIO(), "w", container) as movie:
        video, audio = movie.add_stream("h264", 1, width=480, height=270), movie.add_stream("aac", RATE, layout="mono")
        for second in range(len(samples) // RATE):
            sound = av.AudioFrame.from_ndarray(samples[None, second * RATE : (second + 1) * RATE], "fltp", "mono")
            sound.sample_rate, sound.pts = RATE, second * RATE
            movie.mux([*video.encode(av.VideoFrame.from_image(sign(words))), *audio.encode(sound)])
        movie.mux([*video.encode(), *audio.encode()])
    return file.getvalue()


def speech_after(seconds):
    spoken, _ = read_piece(Source("", SPOKEN), 0, 60, False)
    return np.concatenate([np.zeros(seconds * RATE, np.float32), spoken, np.zeros(RATE, np.float32)])


@pytest.mark.usefixtures("model")
def test_one_crawl_finds_what_was_said_and_shown(serve):
    site = serve({"/": page("Home", "/talk.mp4", "/box.zip"), "/talk.mp4": Answer(film(speech_after(3)))})
    site.routes["/box.zip"] = Answer(zipped({"sign.png": png(sign("Ferry closed"))}))
    talk = site.crawl(transcribe=True, picture_text=True)["/talk.mp4"]
    assert (talk.status, talk.language, talk.transcript.origin) == ("ok", "en", "speech")
    assert talk.markdown().startswith("## Harbour news\n\nGood morning")
    assert 2 < mediacrawl.search(site.output, "morning")[0].time < 4
    assert mediacrawl.search(site.output, "harbour")[0].time is not None
    assert mediacrawl.search(site.output, "ferry")[0].source.endswith("sign.png")
    assert len(site.asked("/talk.mp4")) == 1
    assert not (site.output / ".pending").exists()


def test_a_long_recording_is_heard_in_pieces_and_silence_gives_no_words(model):
    [record] = mediacrawl.extract(wav(speech_after(250) * 0.02), settings=Settings(transcribe=True))
    assert record.text.startswith("Good morning")
    assert 249 < record.segments[0].time < 251


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts"])
def test_sound_keeps_its_time_in_any_piece_and_in_a_copy(container, tmp_path):
    samples = np.zeros(12 * RATE, np.float32)
    samples[8 * RATE : 9 * RATE] = np.sin(np.arange(RATE) / 5)
    original = Source("", film(samples, container))
    copy_sound(original, tmp_path / "sound", lambda seconds: None)
    for source, is_rebased in ((original, False), (Source("", (tmp_path / "sound").read_bytes()), True)):
        piece, has_more = read_piece(source, 6, 4, is_rebased)
        assert has_more
        assert np.argmax(piece > 0.5) / RATE == pytest.approx(2, abs=0.15)


@pytest.fixture
def steps(monkeypatch):
    """Stands in for the model with one that says where it listened, in three pieces, and notes its jobs."""
    jobs = []

    async def listen(self, job):
        jobs.append(job)
        if "broken" in job.source.name:
            return StageResult(problem=Problem("crash", "it fell over"))
        start = job.request.arguments["start"]
        return StageResult([[[start, start + 1, f"Piece {start:g}", "en"]], start + 1 if start < 2 else None])

    monkeypatch.setattr(StageRunner, "run", listen)
    monkeypatch.setattr("mediacrawl.api.runs.prepare_stages", lambda settings: None)
    return jobs


@pytest.mark.parametrize("kept", [False, True])
@pytest.mark.embedded_only
def test_added_to_a_finished_crawl_it_fetches_only_what_was_not_kept(serve, steps, kept):
    body = '<audio src="/captioned.opus"><track src="/c.vtt"></audio>'
    site = serve({"/": page("Home", "/a.opus", "/twin.opus", body=body), "*": Answer(SPOKEN)})
    site.routes["/c.vtt"] = text("WEBVTT\n\n00:00.000 --> 00:02.000\nAs captioned", "text/vtt")
    site.crawl(keep_files=kept)
    for _ in range(2):
        records = site.crawl(transcribe=True)
    assert records["/a.opus"].text == records["/twin.opus"].text == "Piece 0\n\nPiece 1\n\nPiece 2"
    assert (records["/captioned.opus"].text, records["/captioned.opus"].transcript.origin) == (
        "As captioned",
        "captions",
    )
    assert (len(steps), len(site.asked("/a.opus")), len(site.asked("/captioned.opus"))) == (3, 2 - kept, 1)
    assert site.crawl(refresh=True, keep_files=True)["/a.opus"].text
    assert site.changes() == {}


@pytest.mark.embedded_only
def test_a_run_that_is_stopped_goes_on_where_it_was(serve, steps, monkeypatch):
    listen = StageRunner.run

    async def stop_at_the_last(self, job):
        if job.request.arguments["start"] == 2:
            raise StorageError("stopped")
        await asyncio.sleep(0.25)  # Long enough for the step before to be committed.
        return await listen(self, job)

    site = serve({"/": Answer(SPOKEN)})
    monkeypatch.setattr(StageRunner, "run", stop_at_the_last)
    with pytest.raises(mediacrawl.Error):
        site.crawl(transcribe=True)
    assert site.records()["/"].error.code == "unfinished"
    monkeypatch.setattr(StageRunner, "run", listen)
    assert site.crawl(transcribe=True)["/"].text == "Piece 0\n\nPiece 1\n\nPiece 2"
    assert ([job.request.arguments["start"] for job in steps].count(0), len(site.asked("/"))) == (1, 1)


@pytest.mark.parametrize("is_added_later", [False, True])
def test_what_waits_after_an_early_break_is_unfinished_until_its_own_option_finishes_it(
    tmp_path, steps, monkeypatch, is_added_later
):
    (files := tmp_path / "in").mkdir()
    (files / "a.mp4").write_bytes(film(speech_after(0)))
    out, both = tmp_path / "out", Settings(transcribe=True, picture_text=True, workers=1)
    if is_added_later:
        mediacrawl.extract(files, out).wait()
    (files / "z.txt").write_text("Some words")
    with monkeypatch.context() as stalled:
        stalled.setattr(StageRunner, "run", lambda self, job: asyncio.sleep(60))
        with mediacrawl.extract(files, out, both) as records:
            assert next(iter(records)).kind == "text"
    assert "--picture-text --transcribe continues it" in snapshot(out)[0]["error"]["message"]
    [film_record] = mediacrawl.extract(files, out, Settings(transcribe=True))
    assert (film_record.status, film_record.text) == ("partial", "Piece 0\n\nPiece 1\n\nPiece 2")
    assert "with --picture-text continues it" in film_record.error.message


def test_a_layer_is_marked_with_its_version_and_options():
    stages = stages_of(Settings(transcribe=True, picture_text=True, speech_model="a/b", ocr_languages=["eng", "deu"]))
    marks = {stage.layer.__name__: stage.blank().made_with for stage in stages}
    assert marks == {"Speech": "2 a/b", "PictureText": "2 eng deu"}


def test_a_file_that_breaks_a_stage_keeps_its_record(tmp_path, steps):
    (file := tmp_path / "broken.opus").write_bytes(SPOKEN)
    [record] = mediacrawl.extract(file, tmp_path / "out", Settings(transcribe=True))
    assert (record.status, record.error.code, record.audio.codec) == ("partial", "crash", "opus")
    assert "fell over" in run("status", tmp_path / "out").stdout
    for retry_failed, tries in ((False, 1), (True, 2)):
        mediacrawl.extract(file, tmp_path / "out", Settings(transcribe=True, retry_failed=retry_failed)).wait()
        assert len(steps) == tries


@pytest.mark.parametrize("failing_start", [0, 1])
def test_a_transcript_stays_until_another_model_has_made_a_whole_one(tmp_path, steps, monkeypatch, failing_start):
    (file := tmp_path / "a.opus").write_bytes(SPOKEN)
    [old] = mediacrawl.extract(file, tmp_path / "out", Settings(transcribe=True))
    listen, other = StageRunner.run, Settings(transcribe=True, speech_model="a/b", retry_failed=True)

    async def fail(self, job):
        is_failing = job.request.arguments["start"] == failing_start
        return StageResult(problem=Problem("crash", "it fell over")) if is_failing else await listen(self, job)

    monkeypatch.setattr(StageRunner, "run", fail)
    [record] = mediacrawl.extract(file, tmp_path / "out", other)
    assert (record.status, record.text, record.transcript) == ("partial", old.text, old.transcript)
    monkeypatch.setattr(StageRunner, "run", listen)
    [record] = mediacrawl.extract(file, tmp_path / "out", other)
    assert (record.status, record.text, record.transcript.model) == ("ok", old.text, "a/b")


@pytest.mark.embedded_only
def test_the_hook_sees_each_transcript(serve, steps):
    class Redacting(Hooks):
        def finish_record(self, record):
            record.text = (record.text or "").replace("Piece", "X")
            assert record.status == "ok" or not record.text
            return record

    site = serve({"/": page("Home", "/a.opus", body='<audio src="/b.opus"><track src="/c.vtt"></audio>')})
    site.routes["*"] = Answer(SPOKEN)
    for word in ("one", "two"):
        site.routes["/c.vtt"] = text(f"WEBVTT\n\n00:00.000 --> 00:02.000\nPiece {word}", "text/vtt")
        records = site.crawl(transcribe=True, hooks=Redacting(), refresh=True)
        assert (records["/a.opus"].markdown(), records["/b.opus"].text) == ("X 0\n\nX 1\n\nX 2", f"X {word}")


def test_without_a_model_the_run_stops_at_once(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    said = run("extract", sys.executable, "-o", tmp_path / "out", "--transcribe", status=1, env=offline).stderr
    assert "--speech-model" in said
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("is_added_later", [False, True])
def test_a_stream_is_heard_and_read(serve, is_added_later):
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:6,\n0.ts\n#EXT-X-ENDLIST"
    site = serve({"/": text(playlist, "application/x-mpegurl"), "/0.ts": Answer(film(speech_after(3), "mpegts"))})
    if is_added_later:
        site.crawl()
    site.crawl(transcribe=True, picture_text=True)
    [record] = mediacrawl.read(site.output)
    assert (record.status, record.transcript.origin) == ("ok", "speech")
    assert record.segments[0].time == pytest.approx(3, abs=1)
    assert record.video.keyframes[0].text == "Harbour news"
