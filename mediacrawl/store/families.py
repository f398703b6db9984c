"""What a crawl has learnt about families of URLs."""

import sqlite3


class Families:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
