"""What each origin has said of AI training and text mining. Most say nothing, and have no row."""

import sqlite3
from functools import lru_cache

from msgspec import json

from mediacrawl.urls.opt_outs import SiteSignals

_decode = json.Decoder(SiteSignals).decode


class SignalsBySite:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.get = lru_cache(1000)(self._read)

    def put(self, origin: str, signals: SiteSignals) -> bool:
        """Returns whether that is news."""
        if is_news := signals != self.get(origin):
            self._database.execute("REPLACE INTO site_signals VALUES (?, ?)", (origin, json.encode(signals)))
            self.get.cache_clear()
        return is_news

    def _read(self, origin: str) -> SiteSignals:
        row = self._database.execute("SELECT json FROM site_signals WHERE origin = ?", (origin,)).fetchone()
        return _decode(row[0]) if row else SiteSignals()
