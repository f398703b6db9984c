"""Draws talks whose slides are known by construction: with bullets that build up, a pointer, a speaker and a clock."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from scripts.benchmarks.clips import Picture, Scene, drawn_scene, encode

SIZE = WIDTH, HEIGHT = 1280, 720
WORDS = "tide lamp harbour mirror winter a of the rope signal granite ferry north count meteor glass keeper fog in"
ARROW = np.array([(0, 0), (0, 30), (7, 23), (13, 35), (18, 32), (12, 21), (21, 21)])
EXTRAS = ("builds", "pointer", "speaker", "clock", "dissolves", "photograph", "one title", "grain")


@dataclass
class Talk:
    random: Generator
    extras: Sequence[str] = ()
    # Seconds for which each state of a slide stays.
    pace: float = 2.0
    slides: int = 5
    footage: Callable[[Generator], Scene] = drawn_scene
    # When each state of each slide appears.
    times: list[list[float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        random = self.random
        self._speaker, self._states, self.duration = self.footage(random), [], 0.0
        self._blend = min(0.6, self.pace / 3) if "dissolves" in self.extras else 0
        is_dark = random.random() < 0.4 or "photograph" in self.extras
        ground = Image.new("RGB", SIZE, tuple(random.integers(*((0, 60) if is_dark else (225, 256)), 3).tolist()))
        if "photograph" in self.extras:
            ground = Image.fromarray(cv2.resize(self.footage(random)(0), SIZE) // 2)
        ImageDraw.Draw(ground).rectangle((0, 0, WIDTH, 120), tuple(random.integers(20, 120, 3).tolist()))
        font, title = ImageFont.load_default(int(random.integers(22, 48))), self._words(3)
        for _ in range(self.slides):
            slide = ground.copy()
            pen = ImageDraw.Draw(slide)
            title = title if "one title" in self.extras else self._words(3)
            pen.text((70, 30), title, "white", ImageFont.load_default(52))
            self.times.append([])
            for line in range(3):
                pen.text((100, 190 + 80 * line), "- " + self._words(5), "white" if is_dark else "#222222", font)
                if line == 2 or "builds" in self.extras:
                    self._states.append((self.duration, np.array(slide)))
                    self.times[-1].append(self.duration)
                    self.duration += self.pace
        self._stops = random.uniform((60, 140), (WIDTH - 60, HEIGHT - 60), (int(self.duration) + 2, 2))
        self._grain = random.integers(0, 9, (5, HEIGHT, WIDTH, 3), np.uint8) if "grain" in self.extras else None

    def pictures(self, rate: int) -> Iterator[Picture]:
        for frame in range(round(self.duration * rate)):
            time = frame / rate
            at = sum(start <= time + 1e-6 for start, _ in self._states) - 1
            start, picture = self._states[at]
            if at and time - start < self._blend:
                share = (time - start) / self._blend
                picture = cv2.addWeighted(picture, share, self._states[at - 1][1], 1 - share, 0)
            picture = self._overlaid(picture.copy(), time)
            yield picture if self._grain is None else cv2.add(picture, self._grain[frame % 5])

    def truth(self) -> dict[str, Any]:
        """The boundaries, and the span in which each slide is complete."""
        starts = [times[0] for times in self.times[1:]]
        wholes = [times[-1] + (self._blend if times[-1] else 0) for times in self.times]
        return {
            "boundaries": [{"start": start, "end": start + self._blend} for start in starts],
            "complete": list(zip(wholes, [*starts, self.duration], strict=True)),
        }

    def _words(self, most: int) -> str:
        return " ".join(self.random.choice(WORDS.split(), self.random.integers(2, most + 1))).capitalize()

    def _overlaid(self, picture: Picture, time: float) -> Picture:
        if "speaker" in self.extras:
            picture[-250:-20, -420:-20] = cv2.resize(self._speaker(time), (400, 230))
        if "clock" in self.extras:
            cv2.putText(picture, f"10:{time // 60:02.0f}:{time % 60 // 1:02.0f}", (1080, 70), 0, 1, (255, 255, 255), 2)
        if "pointer" in self.extras:
            # It moves for half of each second, and rests for the other half.
            here, there = self._stops[int(time)], self._stops[int(time) + 1]
            outline = (ARROW + here + (there - here) * min(1, 2 * (time % 1))).astype(np.int32)
            cv2.fillPoly(picture, [outline], (255, 255, 255))
            cv2.polylines(picture, [outline], True, (0, 0, 0), 2)
        return picture


def make_talks(folder: Path, count: int, seed: int, footage: Callable[[Generator], Scene] = drawn_scene) -> None:
    """Writes the talks, and what is known of them to truth.jsonl."""
    random = np.random.default_rng(seed)
    with (folder / "truth.jsonl").open("w") as truth:
        for number in range(count):
            extras = [extra for extra in EXTRAS if random.random() < 0.35]
            talk = Talk(random, extras, float(random.choice((0.6, 1, 2, 3))), footage=footage)
            rate, size = int(random.choice((5, 10, 25))), (SIZE, (640, 360), (854, 480))[number % 3]
            pictures = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in talk.pictures(rate))
            encode(folder / f"{number}.mp4", pictures, rate, size)
            about = {"file": f"{number}.mp4", "extras": extras, "pace": talk.pace, "rate": rate}
            print(json.dumps(about | talk.truth()), file=truth)
