"""Reads settings and site rules from a TOML file."""

import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mediacrawl.errors import UsageError
from mediacrawl.settings import OPTIONS, Settings, parse_size
from mediacrawl.settings.site_rules import RULE_KEYS, SiteRule

# What a command takes beside its settings.
COMMAND_KEYS = ("seeds", "paths", "output", "log_file", "verbose")
KEYS = (*OPTIONS, *COMMAND_KEYS, "site")
PATH_KEYS = ("output", "log_file", *(name for name, how in OPTIONS.items() if how.metavar == "FILE"))
SIZE_KEYS = tuple(name for name, how in OPTIONS.items() if how.parse is parse_size)


@dataclass
class Config:
    """Only what the file names, checked."""

    # By the names of the fields of Settings.
    settings: dict[str, Any]
    # By the names of the command line's arguments.
    arguments: dict[str, Any]


def load_settings(path: str | os.PathLike[str], **overrides: Any) -> Settings:
    """The settings and site rules in a TOML file. Keyword arguments win over it."""
    return Settings(**read_config(Path(path)).settings | overrides)


def read_config(path: Path) -> Config:
    try:
        return _interpret(_parse(path), path.absolute().parent)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError("it is not in UTF-8, which TOML requires; save it as UTF-8") from None
    except RecursionError:
        raise UsageError("it is nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"it is not valid TOML: {error}{_advice(str(error))}") from None


def _advice(complaint: str) -> str:
    if "Unescaped" in complaint or "hex value" in complaint:
        return "; put patterns and paths with backslashes in 'single quotes'"
    if "Invalid value" in complaint or "Expected newline" in complaint:
        return '; text and sizes go in straight quotes, like "5MB", and true and false in lower case'
    return ""


def _interpret(table: dict[str, Any], folder: Path) -> Config:
    values = _known(table, KEYS, RULE_KEYS, "it belongs in a [[site]] rule")
    for key in PATH_KEYS:
        if key in values:
            values[key] = _path(key, values[key], folder)
    for key in SIZE_KEYS:
        if isinstance(values.get(key), str):
            values[key] = parse_size(values[key])
    if "site" in values:
        values["sites"] = _rules(values.pop("site"))
    arguments = {key: values.pop(key) for key in COMMAND_KEYS if key in values}
    Settings(**values)
    if not isinstance(arguments.get("verbose", False), bool):
        raise UsageError("verbose takes true or false")
    if "paths" in arguments:
        arguments["paths"] = [
            path if path.startswith("s3://") else _path("paths", path, folder)
            for path in _texts("paths", arguments["paths"])
        ]
    if "seeds" in arguments:
        arguments |= _seeds(arguments.pop("seeds"), folder)
    return Config(values, arguments)


def _known(table: dict[str, Any], keys: Collection[str], misplaced: Collection[str], advice: str) -> dict[str, Any]:
    """The table with its keys spelled as `keys` are."""
    values = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        if key not in keys:
            nearest = get_close_matches(key, keys, n=1, cutoff=0)[0]
            hint = advice if key in misplaced else f"the nearest is {nearest!r}"
            raise UsageError(f"unknown key {typed!r}; {hint}")
        if key in values:
            raise UsageError(f"{key} is given twice")
        values[key] = value
    return values


def _rules(tables: object) -> list[SiteRule]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError("each site rule begins with [[site]], in double brackets")
    rules = []
    for number, table in enumerate(tables, 1):
        try:
            rules.append(SiteRule(**_known(table, RULE_KEYS, KEYS, "it belongs above the first [[site]]")))
        except UsageError as error:
            raise UsageError(f"[[site]] number {number}: {error}") from None
    return rules


def _seeds(given: object, folder: Path) -> dict[str, Any]:
    """One text without a scheme names a file of URLs, as --seeds does."""
    if isinstance(given, str) and "://" not in given:
        return {"seeds": _path("seeds", given, folder)}
    return {"urls": _texts("seeds", given)}


def _texts(key: str, given: object) -> list[str]:
    texts: list[Any] = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{key} takes text, or a list of texts")
    return texts


def _path(key: str, given: object, folder: Path) -> Path:
    if not isinstance(given, str) or not given or "\0" in given:
        raise UsageError(f"{key} takes a path, in quotes")
    return folder / os.path.expanduser(given)  # noqa: PTH111 (Path's own raises for an unknown user)
