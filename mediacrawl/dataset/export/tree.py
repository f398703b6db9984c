"""Places records in a folder as their site has them, under names that are valid anywhere and lead nowhere else."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from mediacrawl_extractors import Record, saved_name

# Bytes of one name, and the most folders. Together they keep a path within what any system takes.
LONGEST_FOLDER, LONGEST_STEM, DEEPEST = 60, 120, 12
WEB_ADDRESS = re.compile(r"https?://([^?#]*)(.*)", re.DOTALL)
# Names that the export needs for its own files.
RESERVED = ("metadata.jsonl", "metadata.csv", "metadata.parquet", "readme.md", "assets")


class Tree:
    """`root` is the start that all local sources share, which is left out."""

    def __init__(self, root: str) -> None:
        self._root = root
        # Many file systems take two names for one that differ in case alone.
        self._files = {hash(name) for name in RESERVED}
        self._folders: set[int] = set()

    def place(self, record: Record, ending: str = "", keeps_own: bool = True) -> PurePosixPath:
        """`ending` is added to the file's own. It replaces that for a web page, or without `keeps_own`."""
        *folders, name = self._names(record.source)
        path = PurePosixPath()
        for folder in folders[:DEEPEST]:
            path /= _shortened(saved_name(folder, None), LONGEST_FOLDER)
            while _key(path) in self._files:
                path = path.with_name(path.name + "_")
            self._folders.add(_key(path))
        whole = PurePosixPath(saved_name(record.filename or name, record.mime))
        stem, suffix = (whole.stem, whole.suffix) if len(whole.suffix) < 12 else (whole.name, "")
        is_replaced = ending and (record.kind == "html" or not keeps_own)
        stem, suffix = _shortened(stem, LONGEST_STEM), ending if is_replaced else suffix + ending
        path /= stem + suffix
        while _key(path) in self._files or _key(path) in self._folders or path.name.lower() in RESERVED[:3]:
            stem = f"{stem} ({record.id[:8]})"
            path = path.with_name(saved_name(stem, None) + suffix)
        self._files.add(_key(path))
        return path

    def _names(self, source: str) -> list[str]:
        """What a container holds goes into a folder beside it."""
        outer, *members = source.split("!/")
        if found := WEB_ADDRESS.match(outer):
            names = [unquote(name, errors="replace").replace("/", "_") for name in found[1].split("/")]
        else:
            names = re.split(r"[/\\]", outer.removeprefix(self._root))
        for member in members:
            names[-1] += ".contents"
            names += re.split(r"[/\\]", member)
        return [name for name in names[:-1] if name.strip(". ")] + names[-1:]


def _shortened(name: str, most_bytes: int) -> str:
    return name.encode()[:most_bytes].decode(errors="ignore").rstrip(". ") or "_"


def _key(path: PurePosixPath) -> int:
    return hash(str(path).casefold())
