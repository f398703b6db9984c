"""Scores the main text of web pages against a labelled folder, by F1 over runs of four words.

The folder holds NAME.html or NAME.html.gz, in UTF-8, for each entry of its truth.json: {"NAME": {"text": "..."}}.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import harmonic_mean, mean

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source

# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
RUN = 4


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = WORD.findall(text)
    return Counter(tuple(words[at : at + RUN]) for at in range(max(1, len(words) - RUN + 1)) if words)


def load(folder: Path, name: str) -> Source:
    page = folder / f"{name}.html"
    data = page.read_bytes() if page.exists() else gzip.decompress((folder / f"{name}.html.gz").read_bytes())
    return Source(name, data=data, filename=page.name, declared_type="text/html; charset=utf-8")


def score(folder: Path, part: slice) -> str:
    truth = json.loads((folder / "truth.json").read_bytes())
    precisions, recalls, seconds = [], [], []
    for name in sorted(truth)[part]:
        source = load(folder, name)
        started = time.process_time()
        text = extract(source)[0].text or ""
        seconds.append(time.process_time() - started)
        wanted, found = shingles(truth[name]["text"]), shingles(text)
        common = (wanted & found).total()
        if found:
            precisions.append(common / found.total())
        if wanted:
            recalls.append(common / wanted.total())
    precision, recall = mean(precisions or [0]), mean(recalls or [0])
    return (
        f"F1 {harmonic_mean([precision, recall]):.3f} (precision {precision:.3f}, recall {recall:.3f}) "
        f"on {len(seconds)} pages, {1000 * mean(seconds):.1f} ms of CPU a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--held-out", action="store_true", help="only every third page; tune on the others")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print(f"{folder.name}: {score(folder, slice(2, None, 3) if arguments.held_out else slice(None))}")


if __name__ == "__main__":
    main()
