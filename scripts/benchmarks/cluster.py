"""A batch of videos on one and on two single-core workers, and the most that one coordinator can take in."""

import argparse
import os
import resource
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

import mediacrawl
from scripts.benchmarks.dask_nodes import Cluster
from scripts.benchmarks.measure import MEDIACRAWL, measure
from scripts.benchmarks.server import Reply, page, serve
from scripts.benchmarks.video import full_hd_clip

VIDEOS, PAGES = 16, 4000


def time_videos(folder: Path, workers: int) -> float:
    with Cluster() as cluster, tempfile.TemporaryDirectory() as output:
        cluster.start_scheduler()
        for core in sorted(os.sched_getaffinity(0))[:workers]:
            cluster.start_worker(f"core{core}", prefix=("taskset", "-c", str(core)))
        cluster.wait_for_workers(workers)
        return measure(*MEDIACRAWL, "extract", folder, "-o", output, "--cluster", cluster.address).seconds


def videos(given: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        video, folder = given or full_hd_clip(Path(scratch, "clip.mp4"), 6), Path(scratch, "videos")
        folder.mkdir()
        for number in range(VIDEOS):
            (folder / f"{number}{video.suffix}").symlink_to(video.absolute())
        one, two = time_videos(folder, 1), time_videos(folder, 2)
    print(f"{VIDEOS} videos: {one:.1f} s on one worker, {two:.1f} s on two; {one / two:.2f} times as fast")


def tree(size: int, path: str) -> Reply:
    number = int(path[1:]) if path[1:].isdigit() else 0
    return page(path, (f"/{child}" for child in range(10 * number + 1, 10 * number + 11) if child < size))


def own_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def ceiling() -> None:
    """The workers share this machine, so the ceiling is worked out from the CPU time of the two serial parts."""
    with serve(partial(tree, PAGES)) as origin, Cluster() as cluster, tempfile.TemporaryDirectory() as output:
        scheduler = psutil.Process(cluster.start_scheduler().pid)
        for name in ("one", "two"):
            cluster.start_worker(name)
        cluster.wait_for_workers(2)
        began = time.monotonic(), own_cpu(), sum(scheduler.cpu_times()[:2])
        settings = mediacrawl.Settings(delay=0, per_host=16, cluster=cluster.address)
        done = mediacrawl.crawl(origin, output, settings).wait().done
        ended = time.monotonic(), own_cpu(), sum(scheduler.cpu_times()[:2])
    wall, coordinator, dask = (done / (end - start) for start, end in zip(began, ended, strict=True))
    print(f"{done} resources, {wall:.0f} a second on this machine")
    print(f"For each second of CPU time: coordinator {coordinator:.0f}, scheduler {dask:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path, help="without one, a 1080p clip is made")
    parser.add_argument("--pages-only", action="store_true", help="leave the videos out")
    arguments = parser.parse_args()
    if not arguments.pages_only:
        videos(arguments.video)
    ceiling()


if __name__ == "__main__":
    main()
