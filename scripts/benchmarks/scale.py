"""Whether the time per page and the coordinator's memory hold as a crawl grows.

python -m scripts.benchmarks.scale [--hosts N] [PAGES ...]

The pages are shared out among the hosts, and the crawl may have 1,024 files open, as is usual.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from scripts.benchmarks.measure import MEDIACRAWL, measure
from scripts.benchmarks.server import Reply, page, serve_hosts

SIZES = (10_000, 100_000)
BRANCHES = 10
USUAL_LIMIT = ("sh", "-c", 'ulimit -n 1024; exec "$@"', "sh")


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
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES)
    parser.add_argument("--hosts", type=int, default=1)
    hosts = (arguments := parser.parse_args()).hosts
    for size in (size - size % hosts for size in arguments.sizes):
        with serve_hosts(partial(site, size // hosts), hosts) as origins, tempfile.TemporaryDirectory() as scratch:
            folder, seeds = Path(scratch, "out"), Path(scratch, "seeds.txt")
            seeds.write_text("".join(f"{origin}/pages/0\n" for origin in origins))
            before = children_cpu()
            options = ("-o", folder, "--delay", 0, "--per-host", 8, "--workers", 1)
            run = measure(*USUAL_LIMIT, *MEDIACRAWL, "crawl", "--seeds", seeds, *options)
            cpu = children_cpu() - before
            with (folder / "records.jsonl").open("rb") as records:
                count = sum(1 for _ in records)
        if count != size:
            raise SystemExit(f"{count} records of {size} pages")
        times = f"{run.seconds / size * 1e3:.2f} ms a page, {cpu / size * 1e3:.2f} ms of CPU"
        print(f"{size} pages on {hosts} host(s): {times}; {run}")


if __name__ == "__main__":
    main()
