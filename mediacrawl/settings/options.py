"""How a setting is declared, and how a value for it is checked."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mediacrawl.errors import UsageError
from mediacrawl.settings.site_rules import check_number, check_pattern


def parse_size(text: str) -> int:
    """Bytes from "500", "5MB", "1.5 g" or "64KiB"."""
    found = re.fullmatch(r"(\d{1,20}(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", text.strip().lower())
    if not found:
        raise UsageError(f"{text!r} is not a size; write it like 500kB, 5MB or 1.5GB")
    number, unit, binary = found.groups()
    factor: int = (1024 if binary else 1000) ** " kmgt".index(unit or " ")
    return round(float(number) * factor)


@dataclass(frozen=True)
class Option:
    """How a setting is given on the command line, and which values it takes."""

    group: str
    help: str
    metavar: str | None = None
    parse: Callable[[str], Any] = str
    least: float | None = None
    choices: tuple[str, ...] | None = None
    # For a setting that holds several values: what may separate them in one argument. It can always be repeated.
    separators: str | None = None


def option(default: Any, *how: Any, secret: bool = False, **more: Any) -> Any:
    return field(default=default, repr=not secret, metadata={"option": Option(*how, **more)})


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def checked(flag: str, value: Any, default: Any, how: Option) -> Any:
    """The value in its usual form. Text of the wrong type is never quoted, since it may be a secret."""
    if value is None and default is None:
        return None
    if default is False:
        if not isinstance(value, bool):
            raise UsageError(f"{flag} takes true or false")
    elif how.least is not None:
        if isinstance(value, str) and how.parse is parse_size:
            value = parse_size(value)
        if value is None:
            raise UsageError(f"{flag} takes a number")
        check_number(flag, value, how.least, whole=how.parse is not float)
    elif how.metavar == "FILE":
        if not isinstance(value, str | os.PathLike) and not (flag == "--hooks" and _is_hooks(value)):
            raise UsageError(f"{flag} takes a file's path{' or a Hooks object' if flag == '--hooks' else ''}")
    elif default == ():
        return tuple(_text(flag, each, how) for each in _several(flag, value, how))
    else:
        return _text(flag, value, how)
    return value


def _text(flag: str, value: object, how: Option) -> str:
    if how.choices and value not in how.choices:
        raise UsageError(f"{flag} takes {', '.join(how.choices)}, not {value!r}")
    if not isinstance(value, str):
        raise UsageError(f"{flag} takes text, in quotes")
    if how.metavar == "REGEX":
        check_pattern(flag, value)
    return value


def _several(flag: str, given: object, how: Option) -> list[str]:
    """One string counts as one argument, never as its letters."""
    values: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    if not all(isinstance(value, str) for value in values):
        raise UsageError(f"{flag} takes text in quotes, or a list of texts")
    if how.separators:
        return [how.parse(part.strip()) for value in values for part in re.split(how.separators, value) if part.strip()]
    return values


def _is_hooks(value: object) -> bool:
    from mediacrawl.hooks import Hooks

    return isinstance(value, Hooks)
