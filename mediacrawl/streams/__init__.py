"""Reads an on-demand HLS stream as one recording."""

from mediacrawl.streams.reader import read_stream

__all__ = ["read_stream"]
