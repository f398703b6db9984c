"""Scores each detector by the F1 of its shot starts: on clips made on the spot, or on a labelled folder of yours.

Such a folder holds truth.jsonl, with a line a clip: {"file": "a.mp4", "boundaries": [{"start": 2.8, "end": 3.6}]}.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any, Literal

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source
from scripts.benchmarks.clips import make_clips

Detector = Literal["coefficient", "content", "adaptive"]
DETECTORS: tuple[Detector, ...] = ("coefficient", "content", "adaptive")
# Seconds by which a shot's start may lie outside the true transition.
TOLERANCE = 0.101


def count_hits(starts: list[float], boundaries: list[Any]) -> int:
    unclaimed = list(starts)
    for boundary in boundaries:
        if near := [at for at in unclaimed if boundary["start"] - TOLERANCE <= at <= boundary["end"] + TOLERANCE]:
            unclaimed.remove(near[0])
    return len(starts) - len(unclaimed)


def score(folder: Path, prefix: str, detector: Detector) -> str:
    hits = labelled = found = 0
    for clip in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        if clip["file"].startswith(prefix):
            source = Source(clip["file"], path=bytes(folder / clip["file"]), filename=clip["file"])
            video = extract(source, ReadOptions(detector=detector, max_keyframes=0))[0].video
            starts = [shot.start for shot in video.shots[1:]] if video else []
            hits += count_hits(starts, clip["boundaries"])
            labelled += len(clip["boundaries"])
            found += len(starts)
    return f"F1 {2 * hits / max(1, labelled + found):.3f}: {hits} of {labelled} boundaries, {found - hits} false"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--prefix", default="", help="score only the clips whose names start with this")
    parser.add_argument("--clips", type=int, default=10, help="how many clips to make")
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.folder:
            make_clips(Path(scratch), arguments.clips, arguments.seed)
        for detector in DETECTORS:
            print(f"{detector:12}", score(arguments.folder or Path(scratch), arguments.prefix, detector))


if __name__ == "__main__":
    main()
