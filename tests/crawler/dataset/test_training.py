"""Shards, clips, tables of things and folders of Markdown."""

import csv
import io
import json
import tarfile
from collections import defaultdict
from fractions import Fraction

import av
import numpy as np
import pandas
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import mediacrawl
from mediacrawl.cli import main
from mediacrawl.dataset import VIEWS
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.views import view_named
from mediacrawl_extractors import Audio, Entity, Segment, Video
from mediacrawl_extractors.model.media import Shot
from tests.crawler.sites import Answer, moved, page, text
from tests.crawler.stored import fill, record

COLOURS, FRAMES, RATE = [(200, 30, 30), (30, 200, 30), (30, 30, 200)], [31, 47, 40], Fraction(30000, 1001)
CUES = "WEBVTT\n\n00:00.200 --> 00:00.900\nRed\n\n00:01.100 --> 00:01.400\nGreen\n\n00:02.800 --> 00:03.500\nBlue"


def picture(format, size, headers=None):
    Image.new("RGB", size, "teal").save(content := io.BytesIO(), format)
    return Answer(content.getvalue(), headers=headers or {})


def film(format, codec=None):
    """Three shots of one colour each. Only the second has sound."""
    with av.open(content := io.BytesIO(), "w", format) as file:
        sound = file.add_stream("aac" if codec else "flac", 16000, layout="mono")
        if codec:
            stream = file.add_stream(codec, RATE, width=96, height=64)
            for colour in (colour for colour, count in zip(COLOURS, FRAMES, strict=True) for _ in range(count)):
                file.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (96, 64), colour))))
            file.mux(stream.encode(None))
        times = np.arange(63_000, dtype=np.float32) / 16000
        frame = av.AudioFrame.from_ndarray((np.sin(times * 3000) * (abs(times - 1.8) < 0.6) / 2)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = 16000, 0
        file.mux(sound.encode(frame) + sound.encode(None))
    return Answer(content.getvalue())


def samples_in(*shards):
    samples = defaultdict(dict)
    for shard in shards:
        with tarfile.open(shard) as archive:
            for member in archive:
                key, _, ending = member.name.partition(".")
                samples[key][ending] = archive.extractfile(member).read()
    return list(samples.values())


def rows_in(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def sound_of(file):
    with av.open(file) as clip:
        frames = list(clip.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return len(samples) / frames[0].rate, bool(np.abs(samples).max() > 0.1)


def test_pictures_become_shards_with_their_best_caption(serve, tmp_path, caplog):
    body = '<figure><img src="/a.png" alt="Alt"><figcaption>The pier</figcaption></figure>'
    routes = {
        "/a.png": picture("PNG", (300, 150)),
        "/b.jpg": picture("JPEG", (90, 80)),
        "/c.jpg": picture("JPEG", (70, 70)),
        "/tiny.jpg": picture("JPEG", (200, 20)),
        "/shy.jpg": picture("JPEG", (80, 80), {"X-Robots-Tag": "noai"}),
    }
    site = serve({"/": page("Home", "/tiny.jpg", "/shy.jpg", body=body + '<img src="/b.jpg" alt="A gull">'), **routes})
    (seeds := tmp_path / "seeds.csv").write_text(f"url,Caption\n{site.url}/,\n{site.url}/c.jpg,As given\n")
    assert main(["crawl", "--seeds", str(seeds), "-o", str(site.output), "--delay", "0", "--keep-files"]) == 0
    options = {"view": "files", "kinds": ["image"], "min_side": 50, "max_side": 100}
    assert mediacrawl.export(site.output, tmp_path / "set.tar", shard_size=2, **options) == 3
    samples = {it["txt"]: it for it in samples_in(tmp_path / "set-00000.tar", tmp_path / "set-00001.tar")}
    assert samples.keys() == {b"The pier", b"A gull", b"As given"}
    assert samples[b"A gull"]["jpg"] == routes["/b.jpg"].body
    facts = json.loads(samples[b"The pier"]["json"])
    assert Image.open(io.BytesIO(samples[b"The pier"]["png"])).size == (facts["width"], facts["height"]) == (100, 50)
    assert "keep includes: 1" in caplog.text and "--min-side: 1" in caplog.text and "--jpeg" in caplog.text
    mediacrawl.export(site.output, tmp_path / "folder", jpeg=True, **options)
    rows = {row["file_name"].rpartition("/")[2]: row for row in rows_in(tmp_path / "folder" / "metadata.jsonl")}
    assert (rows["a.jpg"]["alt"], rows["a.jpg"]["mime"], rows["shy.jpg"]["opt_out"]) == ("Alt", "image/jpeg", "noai")


def test_an_export_without_originals_says_why_it_is_empty(tmp_path, caplog):
    out = fill(tmp_path / "out", record("a.mp4", kind="video", sha256="0"))
    for view in ("files", "clips"):
        caplog.clear()
        assert mediacrawl.export(out, tmp_path / "set.tar", view=view) == 0
        assert "--keep-files" in caplog.text and "empty" in caplog.text


@pytest.mark.parametrize(("format", "codec"), [("mp4", "libx264"), ("mpegts", "mpeg2video")])
def test_clips_have_exactly_the_frames_and_the_sound_of_their_shot(serve, tmp_path, format, codec):
    site = serve({"/": page("Home", body='<video src="/film"><track src="/c.vtt"></video>')})
    site.routes |= {"/film": film(format, codec), "/c.vtt": text(CUES, "text/vtt")}
    site.crawl(keep_files=True)
    mediacrawl.export(site.output, tmp_path / "clips", view="clips", max_side=48)
    rows = rows_in(tmp_path / "clips" / "metadata.jsonl")
    assert [row["text"] for row in rows] == ["Red", "Green", "Blue"]
    for row, colour, count in zip(rows, COLOURS, FRAMES, strict=True):
        with av.open(file := tmp_path / "clips" / row["file_name"]) as clip:
            frames = np.array([frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)])
        assert frames.shape == (count, 32, 48, 3) and np.abs(frames - np.array(colour)).max() < 10
        assert sound_of(file) == (pytest.approx(row["duration"], abs=0.05), row["text"] == "Green")
    assert mediacrawl.export(site.output, tmp_path / "frames.tar", view="keyframes", max_side=48) >= 3
    assert Image.open(io.BytesIO(samples_in(tmp_path / "frames.tar")[0]["jpg"])).size == (48, 32)


def test_a_recording_is_cut_at_its_pauses_and_goes_to_s3(serve, tmp_path, s3):
    site = serve({"/": page("Home", body='<audio src="/talk"><track src="/c.vtt"></audio>')})
    site.routes |= {"/talk": film("flac"), "/c.vtt": text(CUES, "text/vtt")}
    site.crawl(keep_files=True)
    mediacrawl.export(site.output, tmp_path / "speech.tar", view="clips")
    clips = [(it["txt"], *sound_of(io.BytesIO(it["flac"]))) for it in samples_in(tmp_path / "speech.tar")]
    assert clips == [(b"Red Green", 1.2, True), (b"Blue", 0.7, False)]
    for name in ("speech.tar", "clips"):
        mediacrawl.export(site.output, f"{s3.url}/{name}", view="clips")
    found = {name.rpartition("/")[2]: content for name, (_, content) in s3.objects(s3.url).items()}
    assert found.pop("speech.tar") == (tmp_path / "speech.tar").read_bytes()
    assert found.keys() == {"README.md", "metadata.jsonl", "talk-00001.flac", "talk-00002.flac"}


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 30)), max_size=12), st.integers(3, 20), st.booleans())
def test_clips_are_in_order_within_their_length_and_lose_no_word(timings, longest, is_video):
    segments, time = [], 0.0
    for number, (gap, length) in enumerate(timings):
        start, time = time + gap / 10, time + gap / 10 + length / 10
        segments.append(Segment("caption", 2 * number, 2 * number + 1, time=round(start, 1), end_time=round(time, 1)))
    talk = record("a", kind="audio", audio=Audio(time + 1), text="w " * len(timings), segments=segments)
    talk.video = Video(fps=25, shots=[Shot(0, round(time + 1, 1))]) if is_video else None
    clips = list(view_named("clips").rows_of(talk, ViewOptions(max_length=longest)))
    edges = [edge for clip in clips for edge in (clip.time, clip.end_time)]
    assert edges == sorted(edges) and all(0 < clip.duration <= longest for clip in clips)
    assert sum(clip.text.count("w") for clip in clips) == len(timings)
    assert not is_video or sum(clip.duration for clip in clips) == pytest.approx(time + 1)


def test_things_get_a_column_for_each_simple_property(tmp_path):
    terms = {"price": ["7.50"], "priceCurrency": ["EUR"], "availability": ["http://schema.org/InStock"]}
    properties = {"offers": [Entity("Offer", None, terms)], "brand": [Entity("Brand", "Knot", {})], "=x": ["y"]}
    rope, gig = Entity("Product", "Rope", properties), Entity("MusicEvent", "Gig", {"startDate": ["2026-05-01"]})
    out = fill(tmp_path / "out", record("a", entities=[Entity("WebPage", "Shop", {"mainEntity": [rope]}), gig]))
    assert mediacrawl.export(out, tmp_path / "things.csv", view="entities", types="product, Event") == 2
    with (tmp_path / "things.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    wanted = {"name": "Rope", "price": "7.50", "currency": "EUR", "brand": "Knot", "offers.availability": "InStock"}
    assert wanted.items() <= first.items() and second["date"] == "2026-05-01" and "'=x" not in first
    mediacrawl.export(out, tmp_path / "all.parquet")
    assert json.loads(pandas.read_parquet(tmp_path / "all.parquet").entities[0][1]["properties"]) == gig.properties


def test_every_view_and_the_card_show_opt_outs(tmp_path):
    assert all("opt_out" in view.columns for view in map(view_named, VIEWS) if view.row)
    out = fill(tmp_path / "out", record("a", opt_out=["noai"]), record("b"))
    assert mediacrawl.export(out, tmp_path / "some.csv", opted_out="drop") == 1
    assert mediacrawl.export(out, tmp_path / "all.csv", card=True) == 2
    assert "| `noai` | 1 |" in (tmp_path / "all.csv.card.md").read_text()


def test_markdown_files_say_where_they_are_from_and_link_to_each_other(serve, tmp_path):
    body = '<p>See <a href="/old#fees">the fees</a> and <a href="/lost">what is lost</a>, before you sail.</p>'
    site = serve({"/docs/a": page('A: "one"', body=body), "/old": moved("/b%20c"), "/b%20c": page("B")})
    site.crawl("/docs/a")
    mediacrawl.export(site.output, tmp_path / "pages", view="markdown")
    _, head, rest = next((tmp_path / "pages").rglob("a.md")).read_text().split("---\n")
    assert yaml.safe_load(head) == {"source": site.url + "/docs/a", "title": 'A: "one"'}
    assert "[the fees](../b%20c.md#fees)" in rest and f"({site.url}/lost)" in rest


@pytest.mark.parametrize("options", [{"max_side": 9}, {"types": ["Event"]}, {"min_length": 1}, {"opted_out": "yes"}])
def test_an_option_that_would_do_nothing_is_refused(tmp_path, options):
    with pytest.raises(mediacrawl.UsageError):
        mediacrawl.export(fill(tmp_path / "out"), tmp_path / "rows.csv", **options)
