"""Skimming is for HD. Here small films are skimmed, and must give what they give with every frame decoded."""

import av
import cv2
import numpy as np
import pytest

from mediacrawl_extractors.formats.video.shots import coefficient, playback, skimming
from scripts.benchmarks.clips import drawn_scene, encode, filmed
from tests.extractors.formats.video.test_shots import edited, read, still

# No key frame comes at a cut, and B-frames lie across it.
REGULAR = {"preset": "veryfast", "x264-params": "scenecut=0:b-adapt=0:keyint=40"}
HEVC = {"preset": "ultrafast", "x265-params": "log-level=none:keyint=40:pools=none"}
SIZE = 160, 90


@pytest.fixture(autouse=True)
def skim_everything(monkeypatch):
    monkeypatch.setattr(playback, "SKIM_PIXELS", 0)
    # No cut is foreseen from the size of its packet.
    monkeypatch.setattr(skimming, "SURGE", 1e9)


def starts(path):
    record = read(path)
    assert record.status == "ok"
    return [shot.start for shot in record.video.shots[1:]]


@pytest.mark.parametrize(
    ("name", "encoder", "options"),
    [("a.mp4", "libx264", REGULAR), ("a.ts", "libx264", REGULAR), ("a.mkv", "libx265", HEVC)],
)
def test_a_cut_is_found_at_its_frame_wherever_it_falls(tmp_path, monkeypatch, name, encoder, options):
    # A stretch ends inside a group of pictures, so frames are fetched from one group twice.
    monkeypatch.setattr(coefficient, "STRETCH", 9)
    monkeypatch.setattr(coefficient, "CONTEXT", 8)
    pictures = [picture for seed in range(7) for picture in [still(seed)] * 17]
    encode(tmp_path / name, pictures, 25, SIZE, encoder, options)
    assert starts(tmp_path / name) == [round(17 * cut / 25, 2) for cut in range(1, 7)]


def test_a_slide_is_turned_at_its_frame(tmp_path):
    def slide(words):
        return cv2.putText(np.full((180, 320, 3), 255, np.uint8), words, (20, 80), 0, 0.7, (0, 0, 0), 2)

    titles = ("High tide at noon", "Boats leave early", "Mind the ropes")
    encode(tmp_path / "a.mp4", [each for words in titles for each in [slide(words)] * 45], 25, options=REGULAR)
    assert starts(tmp_path / "a.mp4") == [1.8, 3.6]


def test_gradual_changes_are_found_and_a_flash_is_none(tmp_path):
    pictures, truth = edited(["flash", "still", "pan"], ["fade", "dissolve"])
    encode(tmp_path / "a.mp4", pictures, 25, SIZE, options=REGULAR)
    assert all(each["start"] < at < each["end"] for at, each in zip(starts(tmp_path / "a.mp4"), truth, strict=True))


@pytest.mark.parametrize("preset", ["veryfast", "medium"])
def test_each_frame_is_either_exact_or_known_to_be_skipped(tmp_path, monkeypatch, preset):
    monkeypatch.setattr(playback, "SHORTCUTS", {})
    random = np.random.default_rng(2)
    scene = filmed(drawn_scene(random), "pan", random)
    encode(tmp_path / "a.mp4", (scene(n / 25) for n in range(75)), 25, options={"preset": preset})

    def played(skim):
        frames, skipped = {}, []
        with av.open(tmp_path / "a.mp4") as container:
            player = playback.Playback(container, container.streams.video[0], lambda: None, skim=skim)
            for time, frame in player.frames():
                frames[time] = frame.to_ndarray().tobytes()
                skipped += [each.time for each in player.skipped]
        assert player.frame_count == 75
        return frames, skipped

    (some, skipped), (every, _) = played(True), played(False)
    assert some.items() < every.items()
    assert sorted([*some, *skipped]) == list(every)
