"""The commands that fill a folder: those that are stored with its sources, and those for new sources."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mediacrawl.engine.commands import OF_THE_MACHINE, SECRET_SEEDS, Command, are_known, commands_of, options_of
from mediacrawl.errors import UsageError
from mediacrawl.settings import LOCAL_GROUPS, OPTIONS, Settings, flag_of
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import file_url, name_of
from mediacrawl.urls.seed_lists import file_of, is_list
from mediacrawl.urls.seeds import has_secrets, parse_seed, parse_seeds
from mediacrawl_extractors import Record

__all__ = ["Command"]


class Login(NamedTuple):
    user: str
    password: str


def chosen_in(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in vars(settings).items() if value != getattr(Settings, name)}


def flags_of(options: Mapping[str, Any], command: str) -> list[str]:
    """The options as command-line flags, without those that this command does not take."""
    return [
        flag_of(name) + ("" if each is True else f"={each}")
        for name, value in options.items()
        if name == "verbose" or (name in OPTIONS and (command == "crawl" or OPTIONS[name].group in LOCAL_GROUPS))
        for each in (value if isinstance(value, tuple) else [value])
    ]


def latest_command(store: Store, name: Literal["crawl", "extract"]) -> Command:
    """The last command of this name, or one with no addresses if there was none."""
    commands = [command for command in commands_of(store.sources.all()) if command.name == name]
    return commands[-1] if commands else Command(name, [], Settings(), [])


def options_for_new(store: Store) -> dict[str, Any]:
    """What to suggest for a source that is being added."""
    crawl = latest_command(store, "crawl")
    return vars((crawl if crawl.addresses else latest_command(store, "extract")).settings)


def reached_limit(store: Store) -> int | None:
    """The lowest --limit of any source that the folder's records have reached."""
    limits = filter(None, (command.settings.limit for command in commands_of(store.sources.all())))
    return min((limit for limit in limits if store.records.roots >= limit), default=None)


def commands_behind(store: Store, records: Iterable[Record]) -> Iterator[Command]:
    """For each record, the command that would read it again."""
    commands = {url: command for command in commands_of(store.sources.all()) for url in command.addresses}
    for record in records:
        is_crawled = record.source.startswith(("http://", "https://"))
        command = commands.get(store.sources.of_record(record.id) or "") or latest_command(
            store, "crawl" if is_crawled else "extract"
        )
        own_file = [file_url(Path(record.source.partition("!/")[0]))]
        yield command if command.addresses else command._replace(name="extract", addresses=own_file)


def commands_to_add(store: Store, seeds: Sequence[str], roots: Sequence[Path], **choices: Any) -> Iterator[Command]:
    """Beside `choices`, a known source keeps its settings, and a new one takes those of the latest command."""
    given: dict[Literal["crawl", "extract"], Iterable[str]] = {"crawl": seeds, "extract": map(file_url, roots)}
    for name, addresses in given.items():
        last = latest_command(store, name)
        last = last._replace(lacks=[flag for flag in last.lacks if flag in map(flag_of, (*OF_THE_MACHINE, "hooks"))])
        own = choices if name == "crawl" else choices | {"login": None, "login_password": None}
        commands: list[Command] = []
        for address in addresses:
            known = store.sources.get(parse_seed(address) if name == "crawl" else address)
            [earlier] = commands_of([known]) if known else [last]
            supplied = {flag_of("login"): own.get("login"), SECRET_SEEDS: name == "crawl" and has_secrets(address)}
            _check_complete([flag for flag in earlier.lacks if not supplied.get(flag)])
            # These limits were set for an agent's crawl, so a user's next source does not inherit them.
            unbound: dict[str, Any] = {"public_only": False, "limit": None} if earlier.settings.public_only else {}
            settings = replace(earlier.settings, **unbound | own)
            if not (alike := [command for command in commands if command.settings == settings]):
                commands += (alike := [Command(name, [], settings, [])])
            alike[0].addresses.append(address)
        yield from commands


def remember(store: Store, commands: Sequence[Command]) -> None:
    """Stores the sources before work starts, so that a stop loses none. The first command's become active."""
    for command in commands:
        is_crawl = command.name == "crawl"
        addresses = parse_seeds(command.addresses) if is_crawl else command.addresses
        options = options_of(command.settings, is_crawl and any(map(has_secrets, command.addresses)))
        if not are_known(store, addresses, options):
            store.history.begin()
            store.sources.name(addresses, options)
        if command is commands[0]:
            store.sources.activate(addresses, only=True)
    store.commit()


def can_join(store: Store, choices: Mapping[str, Any]) -> bool:
    """Whether the current run already has these settings, so that new seeds can join it."""
    idle = store.sources.idle_ones()
    active = commands_of(source for source in store.sources.all() if source.id not in idle)
    return all(replace(command.settings, **choices) == command.settings for command in active)


def commands_to_carry_on(
    store: Store, logins: Mapping[str, Login], only: Container[str] | None, **changes: Any
) -> tuple[list[Command], list[str]]:
    """The commands that can run, and a sentence for each that lacks a secret."""
    ready, left = [], []
    for command in commands_of(source for source in store.sources.all() if only is None or source.address in only):
        settings, rest = replace(command.settings, **changes), []
        for url in command.addresses:
            if url in logins and command.lacks == [flag_of("login")]:
                signed_in = replace(settings, login=logins[url].user, login_password=logins[url].password)
                ready.append(Command("crawl", [url], signed_in, []))
            else:
                rest.append(url)
        if rest and command.lacks:
            name = display_name(rest[0]) + (f", with {len(rest) - 1:,} more," if rest[1:] else "")
            left.append(_lacking(name, command.lacks))
        elif rest:
            ready.append(Command(command.name, rest, settings, []))
    return ready, left


def _check_complete(lacks: list[str]) -> None:
    if lacks:
        raise UsageError(_lacking("This work", lacks))


def _lacking(name: str, lacks: list[str]) -> str:
    is_login = lacks == [flag_of("login")]
    step = "Add it again with its login." if is_login else "Only the command line can give that."
    return f"{name} needs {', '.join(lacks)}, which is not stored. {step}"


def display_name(address: str) -> str:
    return file_of(address) if is_list(address) else name_of(address) if address.startswith("file:") else address
