"""Times `extract` beside PySceneDetect's command, each finding shots and saving a picture of each."""

import argparse
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from scripts.benchmarks.clips import TRANSITIONS, drawn_scene, edit, encode, filmed
from scripts.benchmarks.measure import MEDIACRAWL, measure

SIZE = 1920, 1080


def full_hd_clip(path: Path, shots: int) -> Path:
    random = np.random.default_rng(1)
    scenes = [filmed(drawn_scene(random), move, random) for move in random.choice(("still", "pan", "zoom"), shots)]
    pictures, _ = edit(scenes, random.choice(TRANSITIONS, shots - 1).tolist(), 25, random)
    # Grain gives the decoder as much to do as camera footage does.
    grains = random.integers(0, 10, (7, SIZE[1], SIZE[0], 3), np.uint8)
    encode(path, (cv2.add(cv2.resize(each, SIZE), grains[n % 7]) for n, each in enumerate(pictures)), 25, SIZE)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path, help="without one, a 1080p clip is made")
    parser.add_argument("--shots", type=int, default=20, help="how many shots that clip has")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        video = arguments.video or full_hd_clip(folder / "clip.mp4", arguments.shots)
        steps = "detect-content", "list-scenes", "save-images", "-n", 1
        peer = measure(sys.executable, "-m", "scenedetect", "-q", "-i", video, "-o", folder / "peer", *steps, cores=1)
        print(f"PySceneDetect, one core: {peer}")
        ours = measure(*MEDIACRAWL, "extract", video, "-o", folder / "one", cores=1)
        print(f"mediacrawl, one core: {ours}, {peer.seconds / ours.seconds:.2f} times as fast")
        print(f"mediacrawl, all cores: {measure(*MEDIACRAWL, 'extract', video, '-o', folder / 'all')}")


if __name__ == "__main__":
    main()
