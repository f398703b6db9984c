"""The share of generated sites' known items that a crawl finds under default options, and the requests it wastes.

python -m scripts.benchmarks.whole_sites [FIRST_SEED [STATIC_SITES [SCRIPTED_SITES [APPLICATIONS]]]]
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tests.crawler.generated import GeneratedSite, audit, generate
from tests.crawler.generated_apps import SHAPES, generate_apps
from tests.crawler.sites import Site

# One section is longer than any patience with traps.
STATIC_SIZES, SCRIPTED_SIZES = (260, *[12] * 9), (11, 6, 6, 6)
GENERATORS: dict[str, Callable[[int], GeneratedSite]] = {
    "static": lambda seed: generate(seed, STATIC_SIZES),
    "scripted": lambda seed: generate(seed, SCRIPTED_SIZES, scripts=True),
    "application": lambda seed: generate_apps(seed, dict.fromkeys(SHAPES, 10)),
}
DEFAULTS = (0, 10, 10, 3)


def crawl(seed: int, generated: GeneratedSite) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder, Site(generated.routes, Path(folder)) as site:
        site.crawl()
        fates = audit(generated, site)
        site.shutdown()
    misses = Counter((fate, item.ways) for item, fate in fates.items() if fate != "found")
    for (fate, ways), count in misses.items():
        print(f"  seed {seed}: {count} {fate}: {', '.join(ways)}", flush=True)
    totals = Counter(fates.values())
    totals["requests"], totals["wasted"] = len(site.paths), generated.wasted(site.paths)
    totals["in the calendar"] = sum(path.startswith("/calendar") for path in site.paths)
    return totals


def main() -> None:
    first, *counts = (*map(int, sys.argv[1:]), *DEFAULTS[len(sys.argv) - 1 :])
    for name, count in zip(GENERATORS, counts, strict=True):
        totals = sum((crawl(seed, GENERATORS[name](seed)) for seed in range(first, first + count)), Counter[str]())
        if items := totals["found"] + totals["named"] + totals["lost"]:
            print(
                f"{count} {name} sites, {items} items: {totals['found'] / items:.2%} found, {totals['named']} named as "
                f"missed, {totals['lost']} lost; {totals['wasted']} of {totals['requests']} requests wasted, "
                f"{totals['in the calendar']} of them in empty calendars",
                flush=True,
            )


if __name__ == "__main__":
    main()
