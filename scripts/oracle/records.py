"""The records that one revision of mediacrawl makes of some files."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scripts.oracle.cache import cached
from scripts.oracle.families import Record
from scripts.regression import ROOT, environment_of

BATCH = 200
# It uses only the documented API, so that every release can run it. Oracles show a whole page, not its main text.
PROGRAM = """
import json, sys, mediacrawl, msgspec
for record in mediacrawl.extract(json.load(sys.stdin), workers=1, whole_page=True):
    print(json.dumps(msgspec.to_builtins(record) | {"markdown": record.markdown()}))
"""


def records_of(paths: list[Path], revision: str | None, cache: Path) -> Iterator[Record | None]:
    """Without a revision, those of the working tree."""
    return cached(cache / "records" / _code_id(revision), paths, partial(_extract, revision))


def _code_id(revision: str | None) -> str:
    if revision:
        return subprocess.check_output(["git", "rev-parse", f"{revision}:extractors"], cwd=ROOT, text=True).strip()
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(ROOT.glob("extractors/**/*.py"))))).hexdigest()


def _extract(revision: str | None, paths: list[Path]) -> Iterator[Record | None]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = environment_of(revision, Path(scratch))
        for start in range(0, len(paths), BATCH):
            names = list(map(os.fspath, paths[start : start + BATCH]))
            command = [sys.executable, "-P", "-c", PROGRAM]
            lines = subprocess.check_output(command, input=json.dumps(names).encode(), env=environment).splitlines()
            records = list(map(json.loads, lines))
            by_source = {record["source"]: record for record in records}
            for record in records:
                record["children"] = [child for child in records if child["parent"] == record["id"]]
            yield from map(by_source.get, names)
