from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.shots import coefficient
from mediacrawl_extractors.formats.video.shots.clock import Clock, Pace
from mediacrawl_extractors.formats.video.shots.picks import Pick, Picker, ration
from mediacrawl_extractors.formats.video.shots.samples import Sampler
from mediacrawl_extractors.model.media import Scene
from mediacrawl_extractors.source import ReadOptions, Source
from scripts.benchmarks.clips import drawn_scene, edit, encode, filmed

BLACK = np.zeros((180, 320, 3), np.uint8)


def still(seed):
    return drawn_scene(np.random.default_rng(seed))(0)


def edited(moves, kinds, rate=25):
    random = np.random.default_rng(7)
    return edit([filmed(drawn_scene(random), move, random) for move in moves], kinds, rate, random)


def watch(pictures, rate=25, limit=50):
    """The transitions and the picks, with no codec in between."""
    sampler, picker, transitions = Sampler(), Picker(), []
    samples = (sampler.sample(n / rate, av.VideoFrame.from_ndarray(each, "rgb24")) for n, each in enumerate(pictures))
    for sample, change in coefficient.mark_changes(samples):
        picker.see(sample, change)
        transitions += [change.transition] if change else []
    return transitions, ration(picker.finish(), [Scene(0, 0, list(range(len(transitions) + 1)))], limit)


def times(picks):
    return [pick.time for pick in picks]


def read(path, **options):
    return extract(Source("clip", path=bytes(path), filename=path.name), ReadOptions(**options))[0]


@pytest.mark.parametrize("rate", [12, 30])
@pytest.mark.parametrize("kind", ["cut", "dissolve", "fade", "wipe"])
def test_a_transition_is_found_and_the_keyframe_lies_past_it(kind, rate):
    pictures, [truth] = edited(["still", "still"], [kind], rate)
    [found], picks = watch(pictures, rate)
    assert found.kind == ("cut" if kind == "cut" else "gradual")
    assert (found.start, found.end) == pytest.approx((truth["start"], truth["end"]), abs=0 if kind == "cut" else 0.2)
    span = truth["end"] - truth["start"]
    assert truth["end"] + span / 4 <= picks[1].time <= truth["end"] + 2 * span


@pytest.mark.parametrize("move", ["flash", "pan", "zoom", "shake"])
def test_what_the_camera_does_is_no_boundary(move):
    random = np.random.default_rng(3)
    scene = filmed(drawn_scene(random), move, random)
    transitions, picks = watch(scene(n / 25) for n in range(75))
    assert (transitions, len(picks)) == ([], 1)


def test_flashes_neither_feign_a_cut_nor_move_one():
    pictures = [np.roll(still(1 if at < 25 else 2), 3 * at, axis=1) // 2 for at in range(50)]
    # A rolling shutter spreads one flash over parts of two frames.
    for at, rows in {10: slice(90, None), 11: slice(90), 23: slice(None), 24: slice(None), 40: slice(None)}.items():
        pictures[at][rows] = cv2.convertScaleAbs(pictures[at][rows], alpha=2, beta=40)
    assert [each.start for each in watch(pictures)[0]] == [1]


def test_a_whip_pan_is_no_boundary():
    wide = np.hstack([still(seed) for seed in range(1, 5)])
    lefts = np.cumsum([1] * 15 + [70, 110, 110, 70] + [1] * 15)
    assert watch(wide[:, left : left + 320].copy() for left in lefts)[0] == []


@pytest.mark.parametrize("is_upright", [False, True])
def test_a_smeared_whip_pan_is_no_boundary(is_upright):
    wide, speeds = np.hstack([still(seed) for seed in range(1, 5)]), [1] * 15 + [90, 190, 90] + [1] * 15
    views = (
        cv2.blur(wide, (speed, 1))[:, left : left + 320] for left, speed in zip(np.cumsum(speeds), speeds, strict=True)
    )
    assert watch(np.ascontiguousarray(np.rot90(view, is_upright)) for view in views)[0] == []


def test_a_dissolve_between_drawings_that_share_their_sky():
    old, new = still(1).copy(), still(2).copy()
    old[:95] = new[:95] = (120, 190, 240)
    [found], _ = watch(
        cv2.addWeighted(old, 1 - share, new, share, 0) for share in np.clip(np.arange(-20, 45) / 25, 0, 1)
    )
    assert (found.kind, (found.start, found.end)) == ("gradual", pytest.approx((0.8, 1.8), abs=0.2))


def test_repeated_frames_do_not_make_movement_a_cut():
    random = np.random.default_rng(3)
    scene = filmed(drawn_scene(random), "pan", random)
    assert watch((scene(n // 6 / 5) for n in range(90)), rate=30)[0] == []


def test_the_keyframe_steps_past_black_and_blur():
    focusing = [cv2.GaussianBlur(still(1), (0, 0), blur) for blur in np.linspace(4, 0.1, 11)]
    [pick] = watch([BLACK] * 25 + focusing + [still(1)] * 25)[1]
    assert 1.2 < pick.time <= 1.4


def test_a_black_video_still_has_a_keyframe():
    assert times(watch([BLACK] * 10)[1]) == [0]


@pytest.mark.parametrize(("limit", "shots"), [(0, []), (1, [0]), (2, [0, 2]), (9, [0, 1, 2])])
def test_the_limit_keeps_the_opening_and_the_strongest_boundaries(limit, shots):
    altered = still(1)
    altered[:, :110] = still(2)[:, :110]
    picks = watch([still(1)] * 20 + [altered] * 20 + [still(3)] * 20, limit=limit)[1]
    assert [pick.shot for pick in picks] == shots


def test_a_board_that_fills_slowly_gets_more_keyframes_and_a_still_one_does_not():
    def board(lines):
        picture = still(1)
        picture[20 : 20 + lines, 40:200] = 255
        return picture

    transitions, picks = watch((board(n // 2) for n in range(70)), rate=2)
    assert transitions == []
    assert [pick.shot for pick in picks] == [0] * 4
    assert len(watch([board(0)] * 70, rate=2)[1]) == 1


def scenes_of(tmp_path, views, **options):
    encode(tmp_path / "a.mp4", [view for view in views for _ in range(6)], 6)
    return read(tmp_path / "a.mp4", **options).video


def test_a_dialogue_is_one_scene_and_so_are_the_views_of_one_place(tmp_path):
    left, right = (cv2.resize(half, (320, 180)) for half in (still(4)[:, :220], still(4)[:, :99:-1]))
    video = scenes_of(tmp_path, [still(1), still(2), still(1), still(2), BLACK, left, right, still(5)])
    assert [(scene.start, scene.end, scene.shots) for scene in video.scenes] == [
        (0, 5, [0, 1, 2, 3, 4]),
        (5, 7, [5, 6]),
        (7, 8, [7]),
    ]


def test_every_scene_gets_a_keyframe_before_any_gets_a_second():
    picks = [Pick(time, None, shot, score) for time, shot, score in ((0, 0, 1), (1, 1, 0.9), (2, 1, 0.5), (3, 2, 0.6))]
    scenes = [Scene(0, 3, [0, 1]), Scene(3, 4, [2])]
    assert [times(ration(picks, scenes, limit)) for limit in (1, 2, 3)] == [[0], [0, 3], [0, 1, 3]]


def test_the_length_of_a_stretch_changes_nothing(monkeypatch):
    pictures = list(edited(["still"] * 4, ["cut", "fade", "cut"], 12)[0])
    whole = watch(pictures, 12)
    monkeypatch.setattr(coefficient, "STRETCH", 31)
    monkeypatch.setattr(coefficient, "CONTEXT", 30)
    assert len(whole[0]) == 3
    assert watch(pictures, 12) == whole


@pytest.mark.parametrize("detector", ["coefficient", "content", "adaptive"])
def test_each_detector_finds_a_cut(tmp_path, detector):
    encode(tmp_path / "a.mp4", [still(1)] * 25 + [still(2)] * 25, 25)
    video = read(tmp_path / "a.mp4", detector=detector).video
    assert [(shot.start, shot.end) for shot in video.shots] == [(0, 1), (1, 2)]
    assert times(video.keyframes) == [0, 1]


def test_joined_segments_may_restart_their_clock_and_change_size(tmp_path):
    encode(tmp_path / "a.ts", [still(1)] * 25, 25)
    encode(tmp_path / "b.ts", [still(2)] * 25, 25, (160, 90))
    (tmp_path / "both.ts").write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    record = read(tmp_path / "both.ts")
    assert record.status == "ok"
    assert [(shot.start, shot.end) for shot in record.video.shots] == [(0, 1), (1, 2)]


@settings(max_examples=50)
@given(st.lists(st.none() | st.floats(-1e5, 1e5), min_size=1), st.booleans())
def test_time_starts_at_zero_and_always_rises(stamps, joinable):
    clock = Clock(0.04, joinable)
    told = [clock.tell(stamp, 0) for stamp in stamps]
    assert told[0] == 0
    assert all(earlier < later for earlier, later in pairwise([*told, clock.end]))


@pytest.mark.parametrize(("gaps", "uneven"), [([33, 34] * 50, False), ([40] * 50 + [100] * 20, True)])
def test_pace(gaps, uneven):
    pace = Pace()
    for stamp in np.cumsum(gaps) / 1000:
        pace.note(stamp)
    assert pace.is_uneven() == uneven
