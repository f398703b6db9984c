"""A folder of files that an export is filling."""

import shutil
from pathlib import Path, PurePosixPath

from mediacrawl.dataset.export.tree import Tree
from mediacrawl.store.assets import asset_file
from mediacrawl.store.folder import Store
from mediacrawl.store.queries import local_root


class ExportFolder:
    def __init__(self, path: Path, store: Store) -> None:
        self.path, self.tree, self._origin = path, Tree(local_root(store)), store.folder
        path.mkdir()

    def file(self, place: PurePosixPath) -> Path:
        """Makes the folders above it."""
        (self.path / place.parent).mkdir(parents=True, exist_ok=True)
        return self.path / place

    def asset(self, path: str | None) -> Path | None:
        return asset_file(self._origin, path)

    def copy(self, asset: Path, place: PurePosixPath) -> None:
        shutil.copyfile(asset, self.file(place))
