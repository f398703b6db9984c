"""Times `extract` beside PySceneDetect's command, each finding shots and saving a picture of each.

Without a file, one drawn film is encoded with each codec in SD and in HD, and the shots are scored too.
"""

import argparse
import csv
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import mediacrawl
from scripts.benchmarks.clips import Picture, drawn_scene, edit, encode, filmed
from scripts.benchmarks.measure import MEDIACRAWL, measure
from scripts.benchmarks.shots import count_hits

RATE, FULL_HD = 25, (1920, 1080)
# The encoder, and its settings. x264's are its defaults; the others' are quick, since their defaults take minutes.
CODECS = {
    "H.264": ("libx264", {"preset": "medium"}),
    "HEVC": ("libx265", {"preset": "ultrafast", "x265-params": "log-level=none"}),
    "VP9": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "33", "b": "0"}),
    "AV1": ("libsvtav1", {"preset": "11"}),
}
KINDS = ("cut", "cut", "dissolve", "cut", "cut", "fade", "cut", "cut", "wipe", "cut")


def film(shots: int, size: tuple[int, int]) -> tuple[Iterator[Picture], list[Any]]:
    random = np.random.default_rng(1)
    scenes = [filmed(drawn_scene(random), move, random) for move in random.choice(("still", "pan", "zoom"), shots)]
    pictures, boundaries = edit(scenes, [KINDS[at % len(KINDS)] for at in range(shots - 1)], RATE, random)
    # Grain gives the decoder as much to do as camera footage does.
    grains = random.integers(0, 10, (7, size[1], size[0], 3), np.uint8)
    return (cv2.add(cv2.resize(each, size), grains[n % 7]) for n, each in enumerate(pictures)), boundaries


def full_hd_clip(path: Path, shots: int) -> Path:
    encode(path, film(shots, FULL_HD)[0], RATE, FULL_HD)
    return path


def cpu_seconds(*command: object) -> float:
    """On one core, with the processes that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    measure(*command, cores=1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def score(starts: list[float], boundaries: list[Any]) -> str:
    hits, cuts = count_hits(starts, boundaries), [each["start"] for each in boundaries if each["type"] == "cut"]
    exact = sum(any(abs(start - cut) < 0.5 / RATE for start in starts) for cut in cuts)
    return f"{hits} of {len(boundaries)} found, {len(starts) - hits} false, {exact} of {len(cuts)} cuts to the frame"


def compare(video: Path, boundaries: list[Any] | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        own, peer = Path(scratch, "own"), Path(scratch, "peer")
        steps = "detect-content", "list-scenes", "-s", "-f", "shots.csv", "save-images", "-n", 1
        theirs = cpu_seconds(sys.executable, "-m", "scenedetect", "-q", "-i", video, "-o", peer, *steps)
        ours = cpu_seconds(*MEDIACRAWL, "extract", video, "-o", own)
        lines = [f"{ours:.1f} s of CPU time against PySceneDetect's {theirs:.1f} s: {theirs / ours:.2f} times as fast"]
        if boundaries:
            shots = [shot for record in mediacrawl.read(own) if record.video for shot in record.video.shots]
            rows = list(csv.DictReader((peer / "shots.csv").read_text().splitlines()))
            lines.append("ours: " + score([shot.start for shot in shots[1:]], boundaries))
            lines.append("theirs: " + score([float(row["Start Time (seconds)"]) for row in rows[1:]], boundaries))
    return "\n    ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path)
    parser.add_argument("--shots", type=int, default=11, help="how many shots the drawn film has")
    parser.add_argument("--heights", type=int, nargs="+", default=[360, 720])
    parser.add_argument("--keep", type=Path, help="a folder in which the films are kept for the next run")
    arguments = parser.parse_args()
    if arguments.video:
        print(compare(arguments.video))
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name, (encoder, options) in CODECS.items():
            for height in arguments.heights:
                size = height * 16 // 9 // 2 * 2, height
                pictures, boundaries = film(arguments.shots, size)
                video = Path(arguments.keep or scratch, f"{encoder}-{height}-{arguments.shots}.mp4")
                if not video.exists():
                    encode(unfinished := video.with_stem("unfinished"), pictures, RATE, size, encoder, options)
                    unfinished.rename(video)
                print(f"{name} {height}p: {compare(video, boundaries)}", flush=True)


if __name__ == "__main__":
    main()
