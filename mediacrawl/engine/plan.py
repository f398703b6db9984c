"""What the engine's loop asks of a crawl or of a batch of files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from mediacrawl.jobs import Job, Outcome
from mediacrawl.settings import Settings
from mediacrawl.store.frontier import Entry
from mediacrawl.store.inbox import AddSeeds, RetryFailures
from mediacrawl_extractors import Record


@dataclass(eq=False)
class Claim:
    """A job that is under way, and the entry that it serves."""

    job: Job
    entry: Entry


class Plan(Protocol):
    """No method waits for anything, and each leaves the store fit to be committed."""

    # As the user typed them, with any secrets. A file of seeds gives only its origins. Their hosts may be private.
    seeds: Sequence[str]
    settings: Settings
    # Whether it only completes the last run, so that its changes are added to that one's.
    follows_up: bool

    def prepare(self) -> Iterator[list[Record] | None]:
        """Fills the frontier. It yields now and then, so that it can be stopped, with any records that it stored."""

    def obey(self, order: AddSeeds | RetryFailures) -> None:
        """Takes up more work during the run."""

    def counted(self) -> int | None:
        """The records that count against --limit; None while jobs can only replace records."""

    def twin(self, sha256: str) -> list[Record]:
        """The stored records of a resource with this content, if they can be used again."""

    def claim(self) -> Claim | None:
        """The next job that may start now."""

    def pause(self) -> float | None:
        """Seconds until `claim` may have more, or None if only an outcome can bring more."""

    def release(self, claim: Claim) -> None:
        """The job needs its host no longer. Called once for each claim that has one."""

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        """Stores all that follows from the outcome, and returns the new records."""

    def settle_held(self) -> list[Record]:
        """The same for the outcomes that it has held back, and can now decide on."""

    def wind_up(self) -> Iterator[list[Record]]:
        """When the work has run out: stores what could only be known then. It yields as `prepare` does."""

    def conclude(self) -> None:
        """Raises Error if the finished run could not do its job."""
