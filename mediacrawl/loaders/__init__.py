"""Loaders bring a resource here, by HTTP or through a browser."""

from mediacrawl.loaders.access import check_access

__all__ = ["check_access"]
