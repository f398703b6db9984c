"""Caches the overview's counts, so that watching a run does not slow it."""

import threading
import time

from mediacrawl.api.folder import Folder
from mediacrawl.api.status import Figures
from mediacrawl.api.steering import State

# During a run, figures are reused for this many times as long as they took, so that watching barely slows it.
REUSE = 10


class Overview:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._counting = folder, threading.Lock()
        self._figures: Figures | None = None
        self._expiry = 0.0

    def now(self) -> tuple[State, Figures]:
        state = self._folder.steering.state()
        with self._counting:
            if self._figures is None or state == "idle" or time.monotonic() >= self._expiry:
                began = time.monotonic()
                self._figures = self._folder.figures()
                self._expiry = began + (time.monotonic() - began) * REUSE
            return state, self._figures
