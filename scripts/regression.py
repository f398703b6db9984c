"""Extracts a folder with two versions of mediacrawl, and lists the files that got worse.

python -m scripts.regression FOLDER OLD [NEW]

OLD and NEW are git revisions. Without NEW, the working tree is used. Both run on this environment's packages.
The exit status is 1 if anything is listed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RANKS = {"ok": 0, "partial": 1}
# Scripts that are written without spaces count by the character.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
SHOWN_WORDS = 8


class Reading(NamedTuple):
    status: str
    cause: str
    words: set[str]
    tables: int


def environment_of(revision: str | None, scratch: Path) -> dict[str, str]:
    """For a Python that runs this revision, which is unpacked into `scratch`, or else the working tree."""
    code = scratch if revision else ROOT
    if revision:
        archive = subprocess.check_output(["git", "archive", revision, "mediacrawl", "extractors"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", code], input=archive, check=True)
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(code), str(code / "extractors")])}


def read_with(revision: str | None, folder: Path) -> dict[str, Reading]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = environment_of(revision, Path(scratch))
        command = [sys.executable, "-P", "-m", "mediacrawl", "extract", str(folder), "-o", f"{scratch}/out"]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        with Path(scratch, "out", "records.jsonl").open("rb") as lines:
            return dict(map(reading_of, lines))


def reading_of(line: bytes) -> tuple[str, Reading]:
    record = json.loads(line)
    # A heading that became the title is not lost.
    text = unicodedata.normalize("NFKC", f"{record['title'] or ''} {record['text'] or ''}").casefold()
    tables = sum(block["kind"] == "table" for block in record.get("blocks") or ())
    cause = record["error"]["message"] if record["error"] else ""
    return record["source"], Reading(record["status"], cause, set(WORD.findall(text)), tables)


def losses(old: Reading, new: Reading | None, tolerance: float) -> Iterator[tuple[str, str]]:
    if new is None:
        yield "record", "it has none now"
        return
    if RANKS.get(new.status, 2) > RANKS.get(old.status, 2):
        yield "status", f"{old.status} became {new.status}: {new.cause}"
    if len(lost := old.words - new.words) > tolerance * len(old.words):
        examples = " ".join(sorted(lost, key=lambda word: (-len(word), word))[:SHOWN_WORDS])
        yield "words", f"{len(lost)} of {len(old.words)} different words are gone, such as {examples}"
    if new.tables < old.tables:
        yield "tables", f"{old.tables} became {new.tables}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--tolerance", type=float, default=0.02, help="the share of words that may go (default: 0.02)")
    arguments = parser.parse_args()
    before, after = (read_with(revision, arguments.folder.resolve()) for revision in (arguments.old, arguments.new))
    counts = Counter[str]()
    for source, old in sorted(before.items()):
        for kind, detail in losses(old, after.get(source), arguments.tolerance):
            counts[kind] += 1
            print("".join(filter(str.isprintable, f"{source}: {kind}: {detail}")))
    print(f"{len(before)} records compared. Worse: {dict(counts) or 'none'}")
    sys.exit(bool(counts))


if __name__ == "__main__":
    main()
