"""What a worker is sent once for a whole run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mediacrawl.settings import Settings

FILE_SETTINGS = ("cookies", "ca_file", "hooks")


@dataclass
class Setup:
    """No shared disk is assumed, so the settings' files come along."""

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
