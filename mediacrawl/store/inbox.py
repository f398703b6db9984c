"""Orders for whichever run holds the folder. They are files, so that any process can leave one without the lock."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

INBOX = ".inbox"


class AddSeeds(Struct, tag=True):
    urls: list[str]


class RetryFailures(Struct, tag=True):
    pass


class SetPaused(Struct, tag=True):
    paused: bool


Order = AddSeeds | RetryFailures | SetPaused


def post(folder: Path, order: Order) -> None:
    (folder / INBOX).mkdir(exist_ok=True)
    unfinished = folder / INBOX / f"{time.time_ns()}-{os.getpid()}"
    unfinished.write_bytes(msgspec.json.encode(order))
    unfinished.replace(unfinished.with_suffix(".json"))


def waiting(folder: Path) -> list[Path]:
    # A run asks several times a second, and most folders have none.
    return sorted((folder / INBOX).glob("*.json")) if os.access(f"{folder}/{INBOX}", os.F_OK) else []


def peek(folder: Path) -> Iterator[Order]:
    for path in waiting(folder):
        with suppress(msgspec.DecodeError, FileNotFoundError):
            yield msgspec.json.decode(path.read_bytes(), type=Order)


def take(folder: Path) -> Iterator[Order]:
    """Oldest first. Each is removed once the caller comes back for the next, so commit in between."""
    for path in waiting(folder):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(path.read_bytes(), type=Order)
        path.unlink()


def discard(folder: Path) -> None:
    for path in waiting(folder):
        path.unlink()
