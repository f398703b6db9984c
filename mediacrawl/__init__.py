"""Crawl a site or read a folder, and get one record for each resource."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Error", "Hooks", "Link", "Progress", "Record", "Request", "Response", "Run", "Settings", "SiteRule", "UsageError",
    "crawl", "extract", "load_settings", "read",
]  # fmt: skip

if TYPE_CHECKING:
    from mediacrawl.api import crawl, extract, read
    from mediacrawl.config import Settings
    from mediacrawl.config_file import load_settings
    from mediacrawl.engine.progress import Progress
    from mediacrawl.engine.run import Run
    from mediacrawl.errors import Error, UsageError
    from mediacrawl.hooks import Hooks, Request, Response
    from mediacrawl.sites import SiteRule
    from mediacrawl_extractors.model import Link, Record
else:
    # Imported on first use, so that `--help` and worker processes start without the engine.
    _HOMES = {
        "Error": "errors", "UsageError": "errors", "Settings": "config", "load_settings": "config_file",
        "Progress": "engine.progress", "SiteRule": "sites",
        **dict.fromkeys(("Hooks", "Link", "Record", "Request", "Response"), "hooks"),
    }  # fmt: skip

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mediacrawl' has no attribute {name!r}")
        return getattr(import_module(f"mediacrawl.{_HOMES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
