"""How long `serve` takes to answer on a large folder: the median of five requests for each page.

python -m scripts.benchmarks.web_page [COUNT]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from mediacrawl_extractors.model import new_record
from scripts.benchmarks.large_folder import make_folder, url_of
from scripts.benchmarks.measure import MEDIACRAWL

RECORDS = 100_000


def seconds_for(url: str) -> float:
    began = time.monotonic()
    with urlopen(url) as answer:
        answer.read()
    return time.monotonic() - began


def time_pages(folder: Path, count: int) -> None:
    pages = {
        "overview": "",
        "gallery": "browse",
        "gallery of pictures, page 100": "browse?kind=image&page=100",
        "record": f"records/{new_record(url_of(count // 2)).id}",
        "not ok": "problems",
        "changes": "changes",
    }
    with subprocess.Popen([*MEDIACRAWL, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            origin = server.stdout.readline().strip()
            for name, path in pages.items():
                print(f"{name}: {statistics.median(seconds_for(origin + path) for _ in range(5)):.3f} s", flush=True)
        finally:
            server.terminate()


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        make_folder(Path(scratch), count)
        time_pages(Path(scratch), count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RECORDS)
