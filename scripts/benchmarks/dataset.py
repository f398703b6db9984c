"""The time and peak memory of analyze, search and export on a large folder. No network.

python -m scripts.benchmarks.dataset [COUNT]
"""

import sys
import tempfile
from pathlib import Path

from mediacrawl.dataset.export.formats import FORMATS
from scripts.benchmarks.large_folder import WORDS, make_folder
from scripts.benchmarks.measure import MEDIACRAWL, measure

RECORDS = 100_000


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "folder")
        make_folder(folder, count)
        print(f"{count:,} records, {(folder / 'records.jsonl').stat().st_size / 1e6:.0f} MB as JSON Lines")
        steps = {
            "analyze": ("analyze", folder),
            "first search, which makes the index": ("search", folder, WORDS[5000]),
            "search for a rare word": ("search", folder, WORDS[6000]),
            "search for the two commonest words": ("search", folder, *WORDS[:2]),
            **{f"export to {ending}": ("export", folder, Path(scratch, f"all{ending}")) for ending in FORMATS},
        }
        for name, arguments in steps.items():
            print(f"{name}: {measure(*MEDIACRAWL, *arguments)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RECORDS)
