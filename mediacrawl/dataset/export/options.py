"""The options of an export that its views see."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from mediacrawl.errors import UsageError
from mediacrawl_extractors import CHUNK_SIZE, SMALLEST_CHUNK

if TYPE_CHECKING:
    from mediacrawl.dataset.export.chunk_vectors import ChunkVectors


class ViewOptions(NamedTuple):
    chunk_size: int = CHUNK_SIZE
    # The schema.org types to keep, in lower case.
    types: Collection[str] = ()
    max_side: int | None = None
    jpeg: bool = False
    # The length of a clip, in seconds.
    min_length: float = 0
    max_length: float | None = None
    vectors: "ChunkVectors | None" = None

    def check(self, view: str, has_samples: bool) -> None:
        """An option that would do nothing is refused too."""
        for flag, value, least in (
            ("chunk-size", self.chunk_size, SMALLEST_CHUNK),
            ("max-side", self.max_side, 2),
            ("min-length", self.min_length, 0),
            ("max-length", self.max_length, max(self.min_length, 0.1)),
        ):
            if value is not None and not value >= least:
                raise UsageError(f"--{flag} must be at least {least:g}")
        if self.types and view != "entities":
            raise UsageError("--types is for --view entities")
        if (self.min_length or self.max_length) and view != "clips":
            raise UsageError("--min-length and --max-length are for --view clips")
        if (self.max_side or self.jpeg) and not has_samples:
            raise UsageError("--max-side and --jpeg are for files, keyframes and clips that go to a folder or a .tar")
