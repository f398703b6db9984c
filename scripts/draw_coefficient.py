"""Draws docs/internals/coefficient.png: a made-up clip's boundary coefficient, and the keyframes chosen from it."""

from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mediacrawl_extractors.formats.video.shots.coefficient import THRESHOLD, candidates, mark_changes
from mediacrawl_extractors.formats.video.shots.picks import Picker
from mediacrawl_extractors.formats.video.shots.samples import Sampler, distance
from scripts.benchmarks.clips import drawn_scene, edit, filmed

TARGET = Path(__file__).parents[1] / "docs" / "internals" / "coefficient.png"
RATE = 25
MOVES = ["flash", "pan", "still", "shake", "zoom"]
KINDS = ["cut", "dissolve", "fade", "wipe"]
LEFT, RIGHT, TOP, BOTTOM = 50, 980, 60, 240
THUMBNAIL = 144, 81
INK, GREY, BLUE, ORANGE = "#222222", "#b4b4b4", "#1f5fbf", "#c85a00"


def main() -> None:
    random = np.random.default_rng(4)
    film, joins = edit([filmed(drawn_scene(random), move, random) for move in MOVES], KINDS, RATE, random)
    pictures, sampler, picker = list(film), Sampler(), Picker()
    samples = [sampler.sample(n / RATE, av.VideoFrame.from_ndarray(each, "rgb24")) for n, each in enumerate(pictures)]
    for sample, change in mark_changes(samples):
        picker.see(sample, change)
    curve = np.zeros(len(samples))
    for first, last, coefficient in candidates(samples, {}):
        curve[first : last + 1] = np.maximum(curve[first : last + 1], coefficient)
    steps = np.array([distance(samples[max(0, n - 1)].pixels, each.pixels) for n, each in enumerate(samples)])

    def point(time: float, value: float) -> tuple[float, float]:
        return LEFT + (RIGHT - LEFT) * time / samples[-1].time, BOTTOM - (BOTTOM - TOP) * value

    image = Image.new("RGB", (RIGHT + 30, BOTTOM + 135), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    legend = ("boundary coefficient", BLUE), ("plain change between frames", "#777777"), ("keyframes", ORANGE)
    for left, (text, colour) in zip((0, 170, 390), legend, strict=True):
        draw.text((LEFT + left, 8), text, colour, font)
    for level in (0, THRESHOLD, 1):
        draw.line([point(0, level), point(samples[-1].time, level)], "#e4e4e4")
        draw.text((LEFT - 8, point(0, level)[1]), f"{level:g}", INK, font, "rm")
    for values, colour in ((steps / steps.max(), GREY), (curve, BLUE)):
        draw.line([point(n / RATE, value) for n, value in enumerate(values)], colour, 2)
    for join in joins:
        draw.text(point((join["start"] + join["end"]) / 2, 1.04), join["type"], INK, font, "ms")
    for pick in picker.finish():
        x, y = point(pick.time, 0)
        left = min(round(x), image.width - THUMBNAIL[0] - 4)
        draw.line([(x, y), (x, y + 20)], ORANGE, 3)
        image.paste(Image.fromarray(pictures[round(pick.time * RATE)]).resize(THUMBNAIL), (left, BOTTOM + 20))
        draw.text((left, BOTTOM + 106), f"{pick.time:.2f} s, {MOVES[pick.shot]}", INK, font)
    image.save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
