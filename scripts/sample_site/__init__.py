"""Builds samples/site, the site of an invented island observatory: `python -m scripts.sample_site`."""
