import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from scripts.benchmarks.clips import drawn_scene
from scripts.benchmarks.talks import Talk
from tests.extractors.formats.video.test_shots import times, watch


def slide(*lines, ground="white", figure=None):
    picture = Image.new("RGB", (640, 360), ground)
    pen = ImageDraw.Draw(picture)
    for number, line in enumerate(lines):
        pen.text((60, 40 + 50 * number), line, "black", ImageFont.load_default(28))
    if figure is not None:
        picture.paste(Image.fromarray(figure), (300, 160))
    return np.array(picture)


def starts(pictures, rate):
    return [transition.start for transition in watch(pictures, rate)[0]]


@pytest.mark.parametrize(
    ("extras", "pace", "rate"),
    [
        ([], 0.4, 10),
        ([], 1, 1),
        (["one title", "photograph"], 1, 5),
        (["speaker", "pointer", "clock"], 2, 10),
        (["dissolves"], 2, 10),
        (["builds", "speaker"], 1, 5),
    ],
)
def test_each_slide_is_a_shot_whose_keyframe_shows_all_of_it(extras, pace, rate):
    talk = Talk(np.random.default_rng(5), extras, pace, slides=3)
    transitions, picks = watch(talk.pictures(rate), rate)
    truth = talk.truth()
    assert [each.start for each in transitions] == pytest.approx(
        [each["start"] for each in truth["boundaries"]], abs=0.25
    )
    assert all(start <= time < end for time, (start, end) in zip(times(picks), truth["complete"], strict=True))


def test_one_changed_digit_is_a_boundary_unless_it_ticks():
    pictures = [slide("Harbour dues", f"Table {number}") for number in range(1, 5)]
    assert starts([each for each in pictures for _ in range(10)], 5) == [2, 4, 6]
    assert starts([each for each in pictures for _ in range(5)], 5) == []


def test_a_figure_that_appears_completes_its_slide_and_another_in_its_place_is_a_new_one():
    first, second = (drawn_scene(np.random.default_rng(seed))(0) for seed in (1, 2))
    pictures = [slide("Harbour dues", "Two views", figure=figure) for figure in (None, first, second)]
    transitions, picks = watch([each for each in pictures for _ in range(10)], 5)
    assert [each.start for each in transitions] == [4]
    assert 2 <= picks[0].time < 4


def test_subtitles_under_a_living_picture_are_no_boundaries():
    speaker = drawn_scene(np.random.default_rng(1))
    lines = ("We left the harbour at six", "and the fog came down", "before we had passed the light")
    pictures = [slide(*[""] * 5, lines[n // 20]) for n in range(60)]
    for n, picture in enumerate(pictures):
        picture[20:200, 160:480] = speaker(n / 10)
    assert starts(pictures, 10) == []


def test_a_speaker_beside_one_slide_earns_no_more_keyframes():
    speaker, pictures = drawn_scene(np.random.default_rng(1)), []
    for n in range(120):
        pictures.append(slide("Harbour dues", figure=speaker(n // 8 + min(n % 8, 3) / 3)))
    assert len(watch(pictures, 4)[1]) == 1
