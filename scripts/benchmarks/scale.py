"""Whether the time per page and the coordinator's memory hold as a crawl grows.

python -m scripts.benchmarks.scale [PAGES ...]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from scripts.benchmarks.measure import MEDIACRAWL, measure
from scripts.benchmarks.server import Reply, page, serve

SIZES = (10_000, 100_000)
BRANCHES = 10


def site(size: int, path: str) -> Reply:
    """A tree of pages. Each also links to the root and to five pages from all over the site."""
    if not path.startswith("/pages/"):
        return Reply(status=404)
    number = int(path.removeprefix("/pages/"))
    children = range(number * BRANCHES + 1, min((number + 1) * BRANCHES + 1, size))
    others = [(number * 7919 + step * 104_729) % size for step in range(5)]
    return page(f"Page {number}", (f"/pages/{target}" for target in (0, *children, *others)))


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    for size in map(int, sys.argv[1:] or SIZES):
        with serve(partial(site, size)) as origin, tempfile.TemporaryDirectory() as folder:
            before = children_cpu()
            options = ("-o", folder, "--delay", 0, "--per-host", 8, "--workers", 1)
            run = measure(*MEDIACRAWL, "crawl", f"{origin}/pages/0", *options)
            cpu = children_cpu() - before
            with Path(folder, "records.jsonl").open("rb") as records:
                count = sum(1 for _ in records)
        if count != size:
            raise SystemExit(f"{count} records of {size} pages")
        print(f"{size} pages: {run.seconds / size * 1e3:.2f} ms a page, {cpu / size * 1e3:.2f} ms of CPU; {run}")


if __name__ == "__main__":
    main()
