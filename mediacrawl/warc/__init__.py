"""Writes and reads WARC files. warcio is imported only by the modules that a WARC's presence calls for."""

# Marks a conversion record as a page that our browser rendered.
RENDERED = "Mediacrawl-Rendered"
