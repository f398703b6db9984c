"""Reads an on-demand HLS or DASH stream as one recording."""

from mediacrawl.streams.playable import Playable, fetch_stream
from mediacrawl.streams.reader import read_stream

__all__ = ["Playable", "fetch_stream", "read_stream"]
