"""Turns what the user asked for into plans: one for each group of sources that have the same options."""

import logging
from collections.abc import Iterator
from os import fsdecode
from pathlib import Path

from mediacrawl.engine.commands import Command, commands_of, lend
from mediacrawl.engine.plan import Plan
from mediacrawl.runner.s3 import is_s3
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import name_of, path_of
from mediacrawl.urls.seed_lists import file_of, is_list

log = logging.getLogger(__name__)


def with_other_sources(plan: Plan, store: Store) -> Iterator[Plan]:
    """The plan, and then the work that is left on the folder's other sources of its kind, under their own options."""
    yield plan
    settings, is_crawl = plan.settings, bool(plan.seeds)
    wants_all = settings.retry_failed or (settings.refresh and is_crawl)
    idle, with_work_left = store.sources.idle_ones(), store.sources.with_work_left()
    others = [source for source in store.sources.all() if source.id in idle and source.is_local != is_crawl]
    for command in commands_of(others):
        if not (wants_all or (settings.limit is None and with_work_left.intersection(command.addresses))):
            continue
        if lacks := (command := lend(settings, command)).lacks:
            first = command.addresses[0]
            name = first if is_crawl else name_of(first)
            name = file_of(first) if is_list(first) else name
            log.warning("%s is left as it is: its own command has %s", name, ", ".join(lacks))
        else:
            yield plan_of(command, store, is_named=False, walks=False)


def plan_of(command: Command, store: Store, is_named: bool, walks: bool = True) -> Plan:
    if command.name == "crawl":
        from mediacrawl.engine.crawl import Crawl

        return Crawl(command.addresses, store, command.settings, is_named)
    from mediacrawl.engine.files import Batch

    inputs = [url if is_s3(url) else Path(fsdecode(path_of(url))) for url in command.addresses]
    return Batch(inputs, store, command.settings, is_named, walks)
