"""Loaders bring a resource here, by HTTP or through a browser."""
