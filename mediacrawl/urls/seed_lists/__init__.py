"""A file of seeds: a list with one on each line, or a table. Its rows wait on the disk, however many they are."""

import hashlib
import logging
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec import json

from mediacrawl.errors import UsageError
from mediacrawl.urls.files import file_url, name_of
from mediacrawl.urls.seeds import is_https_a_guess, split_seed

log = logging.getLogger(__name__)

# As a source, a list goes by "list:DIGEST:PATH". So one that was edited is a new source, with options of its own.
LISTED = "list:"
STANDARD_INPUT = "-"
MOST_NAMED = 5


class SeedRow(NamedTuple):
    url: str
    # Whether its https is only our guess.
    is_guess: bool
    # As a JSON object. None in a bare list.
    cells: str | None


class SeedList:
    def __init__(self, path: Path, column: str | None) -> None:
        """Reads the whole file at once, so that a mistake in it is reported before anything is fetched."""
        self.count = 0
        # As they were typed. These alone are held in memory, since a secret is never written.
        self.with_secrets: list[str] = []
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._rows.close)
        is_piped = str(path) == STANDARD_INPUT
        try:
            with ExitStack() as stack:
                file = sys.stdin.buffer if is_piped else stack.enter_context(path.open("rb"))
                if not file.seekable():
                    shutil.copyfileobj(file, file := stack.enter_context(tempfile.TemporaryFile()))
                digest = self._take(file, path, column)
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror or error}") from error
        self.address = f"{LISTED}{digest}:{STANDARD_INPUT if is_piped else name_of(file_url(path.absolute()))}"

    def __iter__(self) -> Iterator[SeedRow]:
        self._rows.seek(0)
        yield from map(json.Decoder(SeedRow).decode, self._rows)

    def _take(self, file: BinaryIO, path: Path, column: str | None) -> str:
        from mediacrawl.urls.seed_lists.formats import rows_in

        digest, blank, first_blanks = hashlib.sha256(), 0, list[str]()
        for place, typed, cells in rows_in(file, path, column):
            try:
                seed = split_seed(typed)
            except UsageError as error:
                if cells is None:
                    raise UsageError(f"{path}, {place}: {error}") from None
                blank += 1
                first_blanks += [place] * (blank <= MOST_NAMED)
                continue
            if seed.tokens or seed.login:
                self.with_secrets.append(typed)
                cells = cells and {name: seed.url if typed in str(cell) else cell for name, cell in cells.items()}
            is_guess = is_https_a_guess(typed, seed)
            line = (
                json.encode(SeedRow(seed.url, is_guess, json.encode(cells, enc_hook=str).decode() if cells else None))
                + b"\n"
            )
            digest.update(line)
            self._rows.write(line)
            self.count += 1
        if not self.count:
            raise UsageError(f"{path} holds no URL")
        if blank:
            more = f" and {blank - MOST_NAMED:,} more" if blank > MOST_NAMED else ""
            log.warning("%s has no URL in %s%s; those rows are left out", path, ", ".join(first_blanks), more)
        return digest.hexdigest()[:16]


def is_list(address: str) -> bool:
    return address.startswith(LISTED)


def file_of(address: str) -> str:
    return address.split(":", 2)[2]
