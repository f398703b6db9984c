"""The share of generated lists' items that a crawl finds, and the requests that their filters cost.

python -m scripts.benchmarks.filtered_lists [FIRST_SEED [LISTS]]
"""

import statistics
import sys
import tempfile
from pathlib import Path

from tests.crawler.engine.crawl.test_filters import crawl, lost_from
from tests.crawler.generated_lists import FilteredList

DEFAULTS = (0, 40)


def main() -> None:
    first, count = (*map(int, sys.argv[1:]), *DEFAULTS[len(sys.argv) - 1 :])
    items, lost, costs = 0, 0, []
    for seed in range(first, first + count):
        shop = FilteredList(seed)
        with tempfile.TemporaryDirectory() as folder:
            paths, records, _ = crawl(Path(folder), shop, "/list")
        if missing := lost_from(shop, records):
            print(f"  seed {seed}: {len(missing)} missed: {shop}", flush=True)
        items, lost = items + len(shop.phrases), lost + len(missing)
        costs.append(len(paths) - len(shop.items) * shop.has_pages)
    print(f"{count} lists, {items} items, {lost} missed")
    print(f"requests beside those for items: median {statistics.median(costs):g}, most {max(costs)}")


if __name__ == "__main__":
    main()
