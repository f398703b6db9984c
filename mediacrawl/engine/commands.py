"""The options that each source was given, so that its work can be carried on without the command that gave them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from mediacrawl.settings import OPTIONS, Settings, flag_of
from mediacrawl.settings.site_rules import SiteRule
from mediacrawl.store.folder import Store
from mediacrawl.store.sources import StoredSource

# Secrets are never stored, and a folder from someone else must not be able to name code, files or machines to use.
# These say how this machine works, so they hold for every source that a run touches.
OF_THE_MACHINE = ("proxy", "ca_file", "cluster", "assets")
# A run lends these to another source that was given them too.
LENT = ("password", "cookies")
# A header or a login goes only where the user sends it. Another source's hook or model would rewrite its records.
NEVER_LENT = ("header", "login", "login_password", "like", "hooks", "speech_model", "embed_model")
NOT_REMEMBERED = (*NEVER_LENT, *OF_THE_MACHINE, *LENT)
ONE_RUN_ONLY = ("refresh", "retry_failed")
SECRET_SEEDS = "the credentials in its seeds"


class Options(Struct):
    # Those that differ from the default.
    settings: dict[str, Any]
    # What the command had that is not remembered. Without it, the work would not be the same.
    lacks: list[str]


class Command(NamedTuple):
    """Sources that were given the same options."""

    name: Literal["crawl", "extract"]
    # Seeds, or "file:" URLs.
    addresses: list[str]
    settings: Settings
    lacks: list[str]


def options_of(settings: Settings, has_secret_seeds: bool = False) -> str:
    given = {name: value for name, value in vars(settings).items() if value != getattr(Settings, name)}
    kept = {name: value for name, value in given.items() if name not in NOT_REMEMBERED + ONE_RUN_ONLY}
    if settings.sites:
        kept["sites"] = [asdict(rule) for rule in settings.sites]
    lacks = [flag_of(name) for name in NOT_REMEMBERED if name in given and name in OPTIONS]
    lacks += [SECRET_SEEDS] * has_secret_seeds
    return json.encode(Options(kept, lacks)).decode()


def commands_of(sources: Iterable[StoredSource]) -> list[Command]:
    """In the order in which they were last given."""
    groups: dict[tuple[bool, str], list[StoredSource]] = {}
    for source in sorted(sources, key=lambda source: source.turn):
        key = source.is_local, source.options
        groups[key] = groups.pop(key, [])
        groups[key].append(source)
    return [_command(group) for group in groups.values()]


def are_known(store: Store, addresses: Sequence[str], options: str) -> bool:
    return all((source := store.sources.get(address)) and source.options == options for address in addresses)


def lend(settings: Settings, command: Command) -> Command:
    """The command, with what a run under these settings can supply of what it lacks."""
    given = [name for name in OF_THE_MACHINE + LENT if getattr(settings, name) != getattr(Settings, name)]
    names = [name for name in given if name in OF_THE_MACHINE or flag_of(name) in command.lacks]
    lacks = [flag for flag in command.lacks if flag not in map(flag_of, names)]
    lent = {name: getattr(settings, name) for name in (*names, *ONE_RUN_ONLY)}
    if lent.get("cluster") and not lent.get("assets") and (command.settings.keep_files or command.settings.warc):
        del lent["cluster"]  # Its files must reach this machine.
    return command._replace(settings=Settings(**vars(command.settings) | lent), lacks=lacks)


def _command(sources: list[StoredSource]) -> Command:
    options = json.decode(sources[0].options, type=Options)
    kept = {name: value for name, value in options.settings.items() if name not in NOT_REMEMBERED}
    kept["sites"] = [SiteRule(**rule) for rule in kept.get("sites", ())]
    addresses = [source.address for source in sources]
    return Command("extract" if sources[0].is_local else "crawl", addresses, Settings(**kept), options.lacks)
