"""Crawl a site or read a folder, and get one record for each resource."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "Error", "Folder", "Hit", "Hooks", "Link", "Progress", "Record", "Request", "Response", "Run", "Session",
    "Settings", "SiteRule", "Summary", "UsageError", "analyze", "crawl", "export", "extract", "load_settings",
    "prune", "read", "search",
]  # fmt: skip

if TYPE_CHECKING:
    from mediacrawl.api.folder import Folder
    from mediacrawl.api.runs import Progress, Run, crawl, extract, prune, read
    from mediacrawl.api.search import search
    from mediacrawl.api.session import Session
    from mediacrawl.dataset.analysis import Summary, analyze
    from mediacrawl.dataset.export import export
    from mediacrawl.dataset.search import Hit
    from mediacrawl.errors import Error, UsageError
    from mediacrawl.hooks import Hooks, Request, Response
    from mediacrawl.settings import Settings
    from mediacrawl.settings.site_rules import SiteRule
    from mediacrawl.settings.toml_file import load_settings
    from mediacrawl_extractors import Link, Record
else:
    # The same again, imported on first use, so that `--help` and worker processes start without the engine.
    _EXPORTS = {
        "mediacrawl.api.folder": ("Folder",),
        "mediacrawl.api.runs": ("Progress", "Run", "crawl", "extract", "prune", "read"),
        "mediacrawl.api.session": ("Session",),
        "mediacrawl.settings": ("Settings",),
        "mediacrawl.settings.toml_file": ("load_settings",),
        "mediacrawl.dataset.analysis": ("Summary", "analyze"),
        "mediacrawl.dataset.export": ("export",),
        "mediacrawl.dataset.search": ("Hit",),
        "mediacrawl.api.search": ("search",),
        "mediacrawl.errors": ("Error", "UsageError"),
        "mediacrawl.hooks": ("Hooks", "Request", "Response"),
        "mediacrawl.settings.site_rules": ("SiteRule",),
        "mediacrawl_extractors": ("Link", "Record"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'mediacrawl' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
