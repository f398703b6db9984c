"""Edits clips whose shot boundaries are known by construction, from drawn scenes or any other footage."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

WIDTH, HEIGHT = 320, 180
Picture = NDArray[Any]
# What is seen at a time, in seconds from the start of the shot.
Scene = Callable[[float], Picture]
MOVES = ("still", "still", "still", "pan", "zoom", "shake", "flash")
TRANSITIONS = ("cut", "cut", "cut", "dissolve", "dissolve", "fade", "wipe")
RATES = (12, 24, 25, 30, 60)


def drawn_scene(random: Generator) -> Scene:
    """Clouds of colour, with boxes that stand and balls that move."""
    backdrop: Picture = np.zeros((HEIGHT, WIDTH, 3)) + random.uniform(60, 190, 3)
    for cells in (3, 7, 20, 60):
        noise = random.normal(0, 50, (cells, cells, 1)) + random.normal(0, 20, (cells, cells, 3))
        backdrop += cv2.resize(noise, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) / cells**0.35
    for left, top, side in random.integers((0, 0, 8), (WIDTH, HEIGHT, 50), (10, 3)):
        backdrop[top : top + side, left : left + side] += random.normal(0, 45) + random.normal(0, 20, 3)
    still = backdrop.clip(0, 255).astype(np.uint8)
    balls = [(random.uniform(0, 6, 2), random.uniform(0.2, 1.2, 2), random.uniform(0, 255, 3)) for _ in range(3)]

    def scene(time: float) -> Picture:
        picture = still.copy()
        for phase, speed, colour in balls:
            x, y = (0.5 + 0.4 * np.sin(phase + speed * time)) * (WIDTH, HEIGHT)
            cv2.circle(picture, (int(x), int(y)), 16, colour.tolist(), -1, cv2.LINE_AA)
        return picture

    return scene


def filmed(scene: Scene, move: str, random: Generator) -> Scene:
    """The scene through a camera that does something which is no boundary."""
    pace, flash_at, flash_length = random.uniform(0.3, 1), random.uniform(1.6, 2), random.uniform(0.04, 0.16)

    def view(time: float) -> Picture:
        scale, shift = 1.0, np.zeros(2)
        if move == "pan":
            scale, shift = 2.2, np.array([0.58 * WIDTH * np.sin(1.5 * pace * time - 1), 0])
        elif move == "zoom":
            scale = 1 + pace * time * 0.7
        elif move == "shake":
            scale, shift = 1.2, random.normal(0, 5 * pace, 2)
        matrix = np.column_stack([np.eye(2) * scale, shift + (1 - scale) * np.array([WIDTH, HEIGHT]) / 2])
        picture = cv2.warpAffine(scene(time), matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        lit = move == "flash" and 0 <= time - flash_at < flash_length
        return cv2.convertScaleAbs(picture, alpha=1.3, beta=170 * pace) if lit else picture

    return view


def mixed(old: Picture, new: Picture, kind: str, progress: float, style: int) -> Picture:
    if kind == "dissolve":
        return cv2.addWeighted(old, 1 - progress, new, progress, 0)
    if kind == "fade":
        strength, blank = abs(2 * progress - 1), 255 if style == 0 else 0
        return cv2.convertScaleAbs(old if progress < 0.5 else new, alpha=strength, beta=blank * (1 - strength))
    y, x = np.ogrid[0 : 1 : HEIGHT * 1j, 0 : 1 : WIDTH * 1j]
    reached = (x, 1 - x, y, np.hypot(x - 0.5, y - 0.5) * 2**0.5)[style] < progress
    return np.where(reached[..., None], new, old)


def encode(
    path: Path,
    pictures: Iterable[Picture],
    rate: int,
    size: tuple[int, int] = (WIDTH, HEIGHT),
    encoder: str = "libx264",
    options: dict[str, str] | None = None,
) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream(encoder, rate=rate, options=dict(options or {"preset": "veryfast"}))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def edit(scenes: list[Scene], kinds: list[str], rate: int, random: Generator) -> tuple[Iterator[Picture], list[Any]]:
    """The scenes joined by these kinds of transition, and where each of those starts and ends."""
    spans = [(0, 0)]
    for kind in kinds:
        start = spans[-1][1] + round(random.uniform(1.5, 3) * rate)
        spans.append((start, start + (0 if kind == "cut" else round(random.uniform(0.35, 1.5) * rate))))
    styles = random.integers(4, size=len(spans))

    def pictures() -> Iterator[Picture]:
        for frame in range(spans[-1][1] + 2 * rate):
            shot = sum(start <= frame for start, _ in spans) - 1
            start, end = spans[shot]
            picture = scenes[shot]((frame - start) / rate)
            if frame < end:
                old = scenes[shot - 1]((frame - spans[shot - 1][0]) / rate)
                picture = mixed(old, picture, kinds[shot - 1], (frame - start) / (end - start), styles[shot])
            yield picture

    joins = zip(kinds, spans[1:], strict=True)
    return pictures(), [{"type": kind, "start": start / rate, "end": end / rate} for kind, (start, end) in joins]


def framed(scene: Scene, random: Generator) -> Scene:
    """Another view of the same place: nearer, from one side, and in slightly other light."""
    zoom, light = random.uniform(1.1, 2.2), random.uniform(0.9, 1.1)
    corner = random.uniform(0, zoom - 1, 2) * (WIDTH, HEIGHT)
    matrix = np.column_stack([np.eye(2) * zoom, -corner])
    return lambda time: cv2.convertScaleAbs(cv2.warpAffine(scene(time), matrix, (WIDTH, HEIGHT)), alpha=light)


def make_films(folder: Path, count: int, seed: int, footage: Callable[[Generator], Scene] = drawn_scene) -> None:
    """Writes films of five scenes, and to truth.jsonl the boundaries of their shots and of their scenes.

    A scene is several views of one place, a dialogue between two views that have nothing in common, or a single shot.
    """
    random = np.random.default_rng(seed)
    with (folder / "truth.jsonl").open("w") as truth:
        for number in range(count):
            shots: list[Scene] = []
            openers = []
            for kind in random.choice(("place", "place", "dialogue", "dialogue", "single"), 5):
                openers.append(len(shots))
                sets = [footage(random) for _ in range(2 if kind == "dialogue" else 1)]
                views = [framed(sets[at % len(sets)], random) for at in range(2 if kind == "dialogue" else 4)]
                length = 1 if kind == "single" else random.integers(4, 7) - (kind == "place") * 2
                shots += [_later(views[at % len(views)], 2.5 * at) for at in range(length)]
            kinds = [str(random.choice(TRANSITIONS)) if at in openers else "cut" for at in range(1, len(shots))]
            pictures, boundaries = edit(shots, kinds, 12, random)
            encode(folder / f"{number}.mp4", pictures, 12)
            scenes = [boundaries[at - 1] for at in openers[1:]]
            print(json.dumps({"file": f"{number}.mp4", "boundaries": boundaries, "scenes": scenes}), file=truth)


def _later(scene: Scene, seconds: float) -> Scene:
    return lambda time: scene(time + seconds)


def make_clips(folder: Path, count: int, seed: int, footage: Callable[[Generator], Scene] = drawn_scene) -> None:
    """Writes the clips, and their boundaries to truth.jsonl."""
    random = np.random.default_rng(seed)
    with (folder / "truth.jsonl").open("w") as truth:
        for number in range(count):
            name, rate = f"{number}.mp4", RATES[number % len(RATES)]
            scenes = [filmed(footage(random), move, random) for move in random.choice(MOVES, 8)]
            pictures, boundaries = edit(scenes, random.choice(TRANSITIONS, 7).tolist(), rate, random)
            encode(folder / name, pictures, rate)
            print(json.dumps({"file": name, "boundaries": boundaries}), file=truth)
