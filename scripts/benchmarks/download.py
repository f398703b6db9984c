"""How much memory a 2 GB download takes, beside a small one.

python -m scripts.benchmarks.download
"""

import json
import random
import tempfile
from pathlib import Path

from scripts.benchmarks.measure import MEDIACRAWL, Measured, measure
from scripts.benchmarks.server import Reply, serve

MEGABYTE = random.Random(0).randbytes(1_000_000)


def site(path: str) -> Reply:
    """At /N.bin, N megabytes of no known format."""
    if not path.endswith(".bin"):
        return Reply(status=404)
    return Reply(MEGABYTE, "application/octet-stream", copies=int(Path(path).stem))


def download(origin: str, megabytes: int) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        run = measure(*MEDIACRAWL, "crawl", f"{origin}/{megabytes}.bin", "-o", folder, "--keep-files")
        record = json.loads(Path(folder, "records.jsonl").read_bytes())
    if record["size"] != megabytes * len(MEGABYTE):
        raise SystemExit(f"the download is not whole: {record['error']}")
    print(f"{megabytes} MB: {run}")
    return run


def main() -> None:
    with serve(site) as origin:
        small, large = download(origin, 1), download(origin, 2000)
    own, child = large.own_memory - small.own_memory, large.child_memory - small.child_memory
    print(f"added: {own:.0f} MB in the coordinator, {child:.0f} MB in a worker")


if __name__ == "__main__":
    main()
