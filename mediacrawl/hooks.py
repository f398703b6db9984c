"""Lets a user's own code step into a crawl."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from mediacrawl_extractors.model import Link, Record
from mediacrawl_extractors.source import Source


@dataclass
class Request:
    url: str
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    # `body.read(count)` gives its bytes.
    body: Source


class Hooks:
    """Subclass this and override what you need. An exception in a hook costs one record."""

    def prepare_request(self, request: Request) -> None:
        """Changes a resource's request before it is sent."""

    def accept_response(self, response: Response) -> bool:
        """False has the resource fetched again, as after a passing fault."""
        return True

    def follow_link(self, link: Link, page: Record) -> bool:
        """False leaves the link unfetched."""
        return True

    def finish_record(self, record: Record) -> Record | None:
        """The record to keep, changed or not, or None to drop it."""
        return record


class HookError(Exception):
    pass


@contextmanager
def blaming_hook() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise HookError(f"a hook raised {error!r}") from error


def load_hooks(given: "Hooks | str | None") -> Hooks:
    return given if isinstance(given, Hooks) else Hooks()
