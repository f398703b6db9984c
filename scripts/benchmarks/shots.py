"""Scores each detector by the F1 of its shot starts: on clips made on the spot, or on a labelled folder of yours.

Such a folder holds truth.jsonl, with a line a clip: {"file": "a.mp4", "boundaries": [{"start": 2.8, "end": 3.6}]}.
A line may also list the boundaries of "scenes", and the spans in which slides are "complete".
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any, Literal

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.shots import playback
from mediacrawl_extractors.model.media import Video
from mediacrawl_extractors.source import ReadOptions, Source
from scripts.benchmarks.clips import make_clips, make_films
from scripts.benchmarks.talks import make_talks

Detector = Literal["coefficient", "content", "adaptive"]
DETECTORS: tuple[Detector, ...] = ("coefficient", "content", "adaptive")
MAKERS = {"edits": make_clips, "talks": make_talks, "films": make_films}
# Seconds by which a shot's start may lie outside the true transition.
TOLERANCE = 0.101


def count_hits(starts: list[float], boundaries: list[Any]) -> int:
    unclaimed = list(starts)
    for boundary in boundaries:
        if near := [at for at in unclaimed if boundary["start"] - TOLERANCE <= at <= boundary["end"] + TOLERANCE]:
            unclaimed.remove(near[0])
    return len(starts) - len(unclaimed)


def f1(name: str, clips: list[tuple[list[float], list[Any]]]) -> str:
    hits = sum(count_hits(*clip) for clip in clips)
    found, labelled = (sum(len(clip[side]) for clip in clips) for side in (0, 1))
    return f"{name} F1 {2 * hits / max(1, labelled + found):.3f} ({hits} of {labelled}, {found - hits} false)"


def score(folder: Path, prefix: str, detector: Detector) -> str:
    shots, scenes, pictured, blended = [], [], [], 0
    for clip in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        if clip["file"].startswith(prefix):
            source = Source(clip["file"], path=bytes(folder / clip["file"]), filename=clip["file"])
            video = extract(source, ReadOptions(detector=detector))[0].video or Video()
            times = [keyframe.time for keyframe in video.keyframes]
            shots.append(([shot.start for shot in video.shots[1:]], clip["boundaries"]))
            if "scenes" in clip:
                scenes.append(([scene.start for scene in video.scenes[1:]], clip["scenes"]))
            pictured += [
                any(start - 1e-3 <= at < end - 1e-3 for at in times) for start, end in clip.get("complete", [])
            ]
            blended += sum(each["start"] < at < each["end"] - 1e-3 for each in clip["boundaries"] for at in times)
    figures = [f1("shots", shots), f"{blended} keyframes inside transitions"]
    figures += [f1("scenes", scenes)] if scenes else []
    figures += [f"{sum(pictured)} of {len(pictured)} slides pictured complete"] if pictured else []
    return "; ".join(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--prefix", default="", help="score only the clips whose names start with this")
    parser.add_argument("--kind", choices=MAKERS, default="edits", help="what kind of clips to make")
    parser.add_argument("--clips", type=int, default=10, help="how many clips to make")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--skim", action="store_true", help="skim small clips too, as if they were HD")
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=DETECTORS)
    arguments = parser.parse_args()
    if arguments.skim:
        playback.SKIM_PIXELS = 0
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.folder:
            MAKERS[arguments.kind](Path(scratch), arguments.clips, arguments.seed)
        for detector in arguments.detectors:
            print(f"{detector:12}", score(arguments.folder or Path(scratch), arguments.prefix, detector))


if __name__ == "__main__":
    main()
