"""The time that a claim takes from a million queued URLs on 10,000 hosts, beside a small frontier. No network.

python -m scripts.benchmarks.frontier
"""

import os
import tempfile
import time
from pathlib import Path

from mediacrawl import Settings
from mediacrawl.engine.crawl import Crawl
from mediacrawl.engine.plan import Claim
from mediacrawl.jobs import Extracted, Outcome, ReadRobots, RobotsRead
from mediacrawl.store.folder import Store, open_to_write
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.links import Link
from scripts.benchmarks.measure import peak_memory
from scripts.benchmarks.server import prose

HOST_COUNTS = (100, 10_000)
URLS_PER_HOST = 100
CLAIMS = 5000
CLAIMS_PER_COMMIT = 100


def answer(claim: Claim) -> Outcome:
    """Each host's front page links to its other pages."""
    if isinstance(claim.job, ReadRobots):
        return RobotsRead("")
    url = claim.entry.url
    record = new_record(url)
    record.kind, record.text = "html", prose(url)
    if url.endswith("/"):
        record.links = [Link(f"{url}pages/{number}", None, "link") for number in range(URLS_PER_HOST)]
    return Extracted([record])


def work(crawl: Crawl, store: Store, count: int) -> tuple[float, float]:
    """CPU seconds for each claim: alone, and with settling and committing it."""
    claiming, began = 0.0, time.process_time()
    for number in range(count):
        before = time.process_time()
        claim = crawl.claim()
        claiming += time.process_time() - before
        if claim is None:
            raise SystemExit("the frontier ran dry")
        crawl.settle(claim, answer(claim))
        crawl.release(claim)
        if number % CLAIMS_PER_COMMIT == 0:
            store.commit()
    return claiming / count, (time.process_time() - began) / count


def main() -> None:
    for hosts in HOST_COUNTS:
        with tempfile.TemporaryDirectory() as folder, open_to_write(Path(folder)) as store:
            store.frontier.resume()
            crawl = Crawl([f"http://host{number}.test/" for number in range(hosts)], store, Settings(delay=0))
            list(crawl.prepare())
            # Hosts take turns, so this reads each one's robots.txt, tdmrep.json and front page.
            work(crawl, store, 3 * hosts)
            queued = store.frontier.queued
            claim, whole = work(crawl, store, CLAIMS)
        print(
            f"{queued} URLs on {hosts} hosts: {claim * 1e6:.0f} µs a claim, "
            f"{whole * 1e6:.0f} µs with settling and committing; {peak_memory(os.getpid()):.0f} MB"
        )


if __name__ == "__main__":
    main()
