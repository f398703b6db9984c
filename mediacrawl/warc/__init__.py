"""Writes and reads WARC files. Modules that need warcio are imported only when a run has a WARC."""

# Marks a conversion record as a page that our browser rendered.
RENDERED = "Mediacrawl-Rendered"
