"""Lists a mailbox page by page and opens one message of it, so that no size of mailbox is too large."""

from importlib import import_module
from itertools import islice
from types import ModuleType

from mediacrawl_extractors.detect import detect_type
from mediacrawl_extractors.draft import Member
from mediacrawl_extractors.errors import Moved
from mediacrawl_extractors.registry import MAILBOXES
from mediacrawl_extractors.source import Slot, Source

SLOTS_PER_PAGE = 1000


def list_slots(source: Source, after: list[int] | None) -> list[Slot]:
    """Those that follow the slot at this place. None are left when the list is empty."""
    return list(islice(_format_of(source).slots(source, after), SLOTS_PER_PAGE))


def member_at(source: Source, slot: Slot) -> Member:
    member: Member = _format_of(source).member_at(source, slot)
    return member


def _format_of(source: Source) -> ModuleType:
    if (module := MAILBOXES.get(detect_type(Source("", source.data, source.path)))) is None:
        raise Moved
    return import_module(f"mediacrawl_extractors.formats.{module}")
