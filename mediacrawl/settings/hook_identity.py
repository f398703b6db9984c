"""Identifies a user's record hook by its code and all that the code can reach, alike in every process."""

import copyreg
import dis
import hashlib
import importlib
import os
import re
import sys
import sysconfig
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from mediacrawl.hooks import Hooks, edits_records, load_hooks
from mediacrawl_extractors import sha256_of

OUR_PACKAGES = ("mediacrawl", "mediacrawl_extractors")
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
# Attributes that Python fills with file positions and caches. They do not change what the code does.
BOOKKEEPING = re.compile(
    r"__(dict|weakref|module|doc|firstlineno|slotnames|builtins|spec|loader|cached|name|warningregistry)__|_abc_impl"
)
READING = re.compile(r"read(lines?|_\w+)?|load|safe_load|loadtxt")
WRITING_MODES = ("w", "a", "x", "wb", "ab", "xb", "wt", "at")
LONGEST_PATH = 1000


def hook_identity(given: Hooks | str | Path | None) -> str:
    """Empty if no hook edits records. Ask before the hook runs, since its state counts."""
    if not edits_records(hooks := load_hooks(given)):
        return ""
    hasher = _Hasher(type(hooks).__module__)
    try:
        own = hasher.digest([hooks, Path(given).read_bytes() if isinstance(given, str | Path) else None])
    except RecursionError:
        return uuid.uuid4().hex[:8]  # In doubt, records are made again.
    return _hashed(repr([own, *hasher.outside_inputs()]))[:8]


class _Hasher:
    """Hashes all that a hook can reach: the user's own code in full, and library code only by its name."""

    def __init__(self, hook_module: str) -> None:
        self._hook_package = hook_module.partition(".")[0]
        # By id. Each value is held too, so that its id is not used again.
        self._digests: dict[int, tuple[object, str]] = {}
        self._strings: set[str] = set()
        self._folders = {Path.cwd()}
        self._reads_files = self._reads_environment = False

    def digest(self, value: Any) -> str:
        if isinstance(value, str | PurePath) and len(str(value)) < LONGEST_PATH:
            self._strings.add(str(value))
        if value is None or type(value) in (str, bytes, int, float, bool, complex):
            return repr(value)
        if id(value) not in self._digests:
            self._digests[id(value)] = value, "itself"
            parts = [self.digest(part) for part in self._parts(value)]
            parts = sorted(parts) if isinstance(value, set | frozenset) else parts
            self._digests[id(value)] = value, _hashed(repr([type(value).__qualname__, *parts]))
        return self._digests[id(value)][1]

    def outside_inputs(self) -> Iterator[str]:
        """The files and environment variables that the hook names, if its code reads any."""
        for name in sorted(self._strings):
            if self._reads_environment and name.isidentifier():
                yield os.environ.get(name, "")
            for folder in sorted(self._folders) if self._reads_files else ():
                with suppress(OSError, ValueError, RuntimeError):
                    if (path := folder / Path(name).expanduser()).is_file():
                        with path.open("rb") as content:
                            yield sha256_of(content)

    def _parts(self, value: Any) -> list[object]:
        if type(value) in (list, tuple, set, frozenset):
            return list(value)
        if isinstance(value, Mapping) and type(value).__module__ == "builtins":
            return [part for pair in value.items() for part in pair]
        match value:
            case CodeType():
                return self._code_parts(value)
            case FunctionType():
                return self._function_parts(value)
            case MethodType():
                return [value.__func__, value.__self__]
            case property():
                return [value.fget]
            case ModuleType():
                return [_members(value)] if self._is_users(value.__name__) else [value.__name__]
            case type() if self._is_users(value.__module__):
                return [value.__bases__, _members(value)]
            case type():
                return [value.__module__, value.__qualname__]
        return [type(value), *_state(value)]

    def _code_parts(self, code: CodeType) -> list[object]:
        """Line numbers are left out, so that moving the code changes nothing."""
        names = code.co_names
        # A file that the hook only writes, such as its log, changes with each run.
        used = [step.argval for step in dis.get_instructions(code) if isinstance(step.argval, str)]
        opens_to_read = used.count("open") > sum(each in WRITING_MODES for each in used)
        self._reads_files |= opens_to_read or any(map(READING.fullmatch, names))
        self._reads_environment |= "environ" in names or "getenv" in names
        return [code.co_code, code.co_exceptiontable, code.co_consts, names, code.co_varnames]

    def _function_parts(self, function: FunctionType) -> list[object]:
        # A library's decorator holds the user's function.
        parts: list[object] = [function.__qualname__, vars(function)]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is still empty.
                parts.append(cell.cell_contents)
        known = function.__globals__
        if not self._is_users(known.get("__name__", "")):
            return [*parts, function.__module__]
        self._folders.add(Path(known.get("__file__") or "").absolute().parent)
        for step in _instructions(function.__code__):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in known:
                parts.append(known[step.argval])
            elif step.opname == "IMPORT_NAME":
                with suppress(Exception):  # The hook will meet the same fault, and report it.
                    parts.append(importlib.import_module(step.argval))
        return [*parts, function.__code__, function.__defaults__, function.__kwdefaults__]

    def _is_users(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package in OUR_PACKAGES:
            return False
        if package in (self._hook_package, "__main__") or module not in sys.modules:
            return True
        file = Path(getattr(sys.modules[module], "__file__", None) or sysconfig.get_path("stdlib"))
        return not (file.is_relative_to(sysconfig.get_path("stdlib")) or set(LIBRARY_FOLDERS) & set(file.parts))


def _members(holder: type | ModuleType) -> dict[str, object]:
    return {name: member for name, member in vars(holder).items() if not BOOKKEEPING.fullmatch(name)}


def _state(value: Any) -> list[object]:
    """What pickle would keep of it. A lock or a connection has nothing to keep."""
    with suppress(Exception):
        reduce = copyreg.dispatch_table.get(type(value))
        if not isinstance(reduced := reduce(value) if reduce else value.__reduce_ex__(4), str):
            # A subclass of set lists its members in an order that differs between processes.
            arguments = set(value) if isinstance(value, set | frozenset) else reduced[1]
            return [arguments, *reduced[2:3], *(list(items or ()) for items in reduced[3:5])]
    return [getattr(value, name, None) for name in ("__name__", "__wrapped__", "__dict__")]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
