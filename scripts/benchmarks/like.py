"""How many pages on a subject `crawl --like` finds in the first tenth of a site, beside breadth first.

python -m scripts.benchmarks.like [FIRST_SEED]
"""

import random
import sys
import tempfile
from pathlib import Path

import mediacrawl
from scripts.benchmarks.server import Reply, serve
from tests.crawler.subjects import SUBJECTS, article, mixed_site

PAGES, EXAMPLES = 1000, 2


def measure(seed: int, subject: str, folder: Path) -> tuple[int, int]:
    pages, subjects = mixed_site(seed, PAGES)
    chance = random.Random(f"examples {seed}")
    for number in range(EXAMPLES):
        (folder / f"{number}.txt").write_text("\n\n".join(article(subject, chance)))
    with serve(lambda path: Reply(pages[path].encode()) if path in pages else Reply(status=404)) as origin:

        def relevant(like: list[str]) -> int:
            run = mediacrawl.crawl(origin, settings=mediacrawl.Settings(like=like, delay=0, limit=PAGES // 10))
            return sum(subjects.get(record.source.removeprefix(origin)) == subject for record in run)

        return relevant([str(folder)]), relevant([])


def main() -> None:
    results = []
    for seed, subject in enumerate(SUBJECTS, int(sys.argv[1]) if sys.argv[1:] else 0):
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(seed, subject, Path(folder)))
        print(f"{subject}: {results[-1][0]} with --like, {results[-1][1]} breadth first")
    steered, plain = map(sum, zip(*results, strict=True))
    print(f"In all: {steered} and {plain}, {steered / plain:.1f} times as many")


if __name__ == "__main__":
    main()
