"""Tells a host that is down from a URL that is broken, so that an outage is not blamed on the URLs that met it."""

import time
from dataclasses import dataclass, field

# So many failures in a row raise the question, whichever URLs they were of.
SUSPICIOUS_STREAK = 8


@dataclass
class Health:
    # A URL that the host has served, a page if possible: files may come from a front server while the site is down.
    canary: str | None = None
    streak: int = 0
    # The URLs that failed in that streak.
    struck: set[str] = field(default_factory=set)
    # Those that have had their tries back. Once is enough: a URL may be what brings the host down.
    excused: set[str] = field(default_factory=set)
    down_since: float | None = None
    failed_probes: int = 0

    def needs_probe(self, is_last_try: bool) -> bool:
        """A URL's last try is made only on a host that is known to be up."""
        return self.down_since is not None or self.streak >= (1 if is_last_try else SUSPICIOUS_STREAK)

    def served(self, url: str, is_page: bool) -> None:
        self.canary = url if is_page or self.canary is None else self.canary

    def failed(self, url: str) -> None:
        self.streak += 1
        self.struck.add(url)

    def probe_failed(self) -> float:
        """Returns for how many seconds the host has been down."""
        self.down_since = self.down_since or time.monotonic()
        self.failed_probes += 1
        return time.monotonic() - self.down_since

    def answered(self) -> set[str]:
        """Returns the URLs whose failures were an outage's."""
        innocent = self.struck - self.excused if self.down_since else set()
        self.excused |= innocent
        self.streak, self.struck, self.down_since, self.failed_probes = 0, set(), None, 0
        return innocent
