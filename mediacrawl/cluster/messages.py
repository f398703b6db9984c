"""What travels with a job and with its outcome."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from mediacrawl.jobs import Job, Outcome
from mediacrawl.loaders.jar import Cookie
from mediacrawl.settings import Settings

FILE_SETTINGS = ("cookies", "ca_file", "hooks")


@dataclass
class Setup:
    """What a worker needs once for a whole run. No shared disk is assumed, so the settings' files come along."""

    settings: Settings
    seeds: list[str]
    has_folder: bool
    files: dict[str, bytes]

    @classmethod
    def pack(cls, settings: Settings, seeds: list[str], has_folder: bool) -> "Setup":
        paths = {name: path for name in FILE_SETTINGS if isinstance(path := getattr(settings, name), str | Path)}
        files = {name: Path(path).expanduser().read_bytes() for name, path in paths.items()}
        return cls(settings, seeds, has_folder, files)

    def unpack(self, scratch: Path, cores: int) -> Settings:
        changes: dict[str, Any] = {"workers": self.settings.workers or cores}
        for name, content in self.files.items():
            changes[name] = scratch / name
            changes[name].write_bytes(content)
        return replace(self.settings, **changes)


class JobMessage(Struct):
    number: int
    # None only has the worker get ready.
    job: Job | None
    # The site's cookies, each with its place in the order in which they were set.
    cookies: list[tuple[int, Cookie]] = []


class ResultMessage(Struct):
    worker: str
    outcome: Outcome | None = None
    # Small assets, by their paths in the output folder.
    assets: dict[str, bytes] = {}
    # What the slow stages will need, by its name in the folder of pending inputs.
    stage_inputs: dict[str, bytes] = {}
    cookies: list[Cookie] = []
    # Why the run cannot go on.
    failure: str | None = None
