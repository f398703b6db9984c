"""Many runs on the same worker processes."""

from collections.abc import Iterable
from typing import IO, Any, Self

from mediacrawl.api import runs
from mediacrawl.api.runs import DEFAULTS, Run, StrPath
from mediacrawl.engine.threads import EngineThreads
from mediacrawl.settings import Settings


class Session:
    """Keeps workers, models and the browser warm between runs. Its runs may overlap, and come from any thread."""

    def __init__(self) -> None:
        self._threads = EngineThreads()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def crawl(
        self,
        seeds: StrPath | Iterable[StrPath],
        output: StrPath | None = None,
        settings: Settings = DEFAULTS,
        **options: Any,
    ) -> Run:
        """As `mediacrawl.crawl`."""
        return runs.crawl(seeds, output, settings, **options).on_threads(self._threads)

    def extract(
        self,
        what: StrPath | Iterable[StrPath | IO[bytes]] | bytes | IO[bytes],
        output: StrPath | None = None,
        settings: Settings = DEFAULTS,
        *,
        name: str | None = None,
        **options: Any,
    ) -> Run:
        """As `mediacrawl.extract`."""
        return runs.extract(what, output, settings, name=name, **options).on_threads(self._threads)

    def close(self) -> None:
        """Stops any run that is under way, ready to resume, and ends the processes."""
        self._threads.close()
