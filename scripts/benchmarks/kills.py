"""Whether a crawl that is killed fifty times ends with the records of one that is left alone.

python -m scripts.benchmarks.kills [SEED]
"""

import json
import multiprocessing
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from io import BytesIO
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from scripts.benchmarks.measure import MEDIACRAWL
from scripts.benchmarks.server import Reply, page, prose, serve

KILLS = 50
PAGES = 2000
# Every fifth page also links to one of these.
EXTRAS = ("moved", "moved-twice", "missing", "notes", "archive", "broken")
# A run is killed after up to so many requests, and then up to so many seconds.
MOST_REQUESTS, MOST_SECONDS = 70, 0.03
COMPARED = ("id", "source", "parent", "kind", "status", "error", "sha256", "title", "text", "links")


def site(requests: "Synchronized[int]", path: str) -> Reply:
    requests.value += 1
    section, _, name = path[1:].partition("/")
    match section:
        case "pages":
            number = int(name)
            links = [f"/pages/{target % PAGES}" for target in (2 * number + 1, 2 * number + 2, 31 * number)]
            if number % 5 == 0:
                links.append(f"/{EXTRAS[number // 5 % len(EXTRAS)]}/{number}")
            return page(path, links)
        case "moved-twice":
            return Reply(status=302, headers={"Location": f"/moved/{name}"})
        case "moved":
            return Reply(status=301, headers={"Location": f"/arrived/{name}"})
        case "arrived":
            return page(path, [])
        case "notes":
            return Reply(prose(path).encode(), "text/plain")
        case "archive":
            return Reply(archive(path), "application/zip")
        case "broken":
            return Reply(f"%PDF-1.7\n{prose(path)}".encode(), "application/pdf")
    return Reply(status=404)


def archive(seed: str) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w") as members:
        for name in ("first.txt", "second.txt"):
            members.writestr(ZipInfo(name), prose(seed + name))
    return content.getvalue()


def start(origin: str, folder: Path) -> "subprocess.Popen[bytes]":
    command = [*MEDIACRAWL, "crawl", f"{origin}/pages/0", "-o", str(folder), "--delay", "0", "--per-host", "8"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finish(origin: str, folder: Path) -> Counter[str]:
    if status := start(origin, folder).wait():
        raise SystemExit(f"the crawl ended with status {status}")
    records = map(json.loads, (folder / "records.jsonl").read_bytes().splitlines())
    return Counter(json.dumps([record[name] for name in COMPARED]) for record in records)


def kill_midway(process: "subprocess.Popen[bytes]", requests: "Synchronized[int]", chance: random.Random) -> None:
    """Counting requests puts the kills amid the work on a machine of any speed."""
    goal = requests.value + chance.randrange(MOST_REQUESTS)
    while requests.value < goal and process.poll() is None:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, MOST_SECONDS))
    if process.poll() is not None:
        raise SystemExit(f"the crawl ended with status {process.returncode} before it could be killed")
    process.kill()
    process.wait()


def main() -> None:
    chance = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0)
    requests = multiprocessing.Value("q", 0)
    with serve(partial(site, requests)) as origin, tempfile.TemporaryDirectory() as folder:
        expected = finish(origin, Path(folder, "undisturbed"))
        print(f"undisturbed: {expected.total()} records from {requests.value} requests")
        requests.value = 0
        for _ in range(KILLS):
            kill_midway(start(origin, Path(folder, "killed")), requests, chance)
        before_last = requests.value
        found = finish(origin, Path(folder, "killed"))
    print(f"{KILLS} kills: {found.total()} records from {requests.value} requests, {before_last} before the last kill")
    lost, extra = expected - found, found - expected
    print(f"{lost.total()} lost, {extra.total()} extra or repeated")
    if lost or extra:
        raise SystemExit("\n".join([*lost, *extra][:10]))


if __name__ == "__main__":
    main()
