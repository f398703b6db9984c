"""Lets a user's own code step into a run."""

import inspect
import sys
import traceback
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import ModuleType

from mediacrawl.errors import UsageError
from mediacrawl_extractors import Link, Record, Source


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
        """False has the resource fetched again, as after a transient fault."""
        return True

    def follow_link(self, link: Link, page: Record) -> bool:
        """False leaves the link unfetched."""
        return True

    def finish_record(self, record: Record) -> Record | None:
        """The record to keep, changed or not, or None to drop it."""
        return record


HOOK_NAMES = tuple(name for name in vars(Hooks) if not name.startswith("_"))


def edits_records(hooks: Hooks) -> bool:
    return _overrides(hooks, "finish_record")


def steers_requests(hooks: Hooks) -> bool:
    return _overrides(hooks, "prepare_request") or _overrides(hooks, "accept_response")


def _overrides(hooks: Hooks, name: str) -> bool:
    return getattr(getattr(hooks, name), "__func__", None) is not getattr(Hooks, name)


class HookError(Exception):
    pass


@contextmanager
def blaming_hook() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise HookError(f"a hook raised {error!r}") from error


def load_hooks(given: Hooks | str | Path | None) -> Hooks:
    """A file is run again only when it has changed, so all who ask for it share one object and its state."""
    if given is None:
        return Hooks()
    hooks = given if isinstance(given, Hooks) else _from_file(Path(given).resolve())
    _check_methods(hooks)
    return hooks


def _from_file(path: Path) -> Hooks:
    try:
        code = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read the hooks in {path}: {error.strerror}") from None
    return _from_code(path, code)


@cache
def _from_code(path: Path, code: bytes) -> Hooks:
    # Registered, since dataclasses look their module up, under a name that shadows no other.
    module = ModuleType(f"mediacrawl_hooks_{zlib.crc32(bytes(path))}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        exec(compile(code, path, "exec"), vars(module))
        return _hooks_in(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        cause = error if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"
        raise UsageError(f"cannot load the hooks in {place}: {cause}") from error


def _hooks_in(module: ModuleType) -> Hooks:
    """Its one instance, or else one made from the subclass that no other builds on."""
    values = {id(value): value for value in vars(module).values()}.values()
    instances = [value for value in values if isinstance(value, Hooks)]
    classes = [value for value in values if isinstance(value, type) and issubclass(value, Hooks) and value is not Hooks]
    leaves = [each for each in classes if not any(each in other.__mro__[1:] for other in classes)]
    if (count := len(instances or leaves)) != 1:
        raise UsageError(f"it must hold one subclass or instance of mediacrawl.Hooks, and holds {count or 'none'}")
    return instances[0] if instances else leaves[0]()


def _check_methods(hooks: Hooks) -> None:
    """These mistakes would have a hook do nothing, in silence."""
    own = [name for name in dir(type(hooks)) if name not in HOOK_NAMES and not name.startswith("_")]
    for name in HOOK_NAMES:
        if inspect.iscoroutinefunction(getattr(hooks, name)):
            raise UsageError(f"the hook {name} must be a plain function, not an async one")
        is_unused = getattr(type(hooks), name) is getattr(Hooks, name)
        if is_unused and (alike := get_close_matches(name, own, n=1, cutoff=0.9)):
            raise UsageError(f"{alike[0]} is not a hook; the nearest is {name}")
