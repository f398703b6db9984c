"""What can stop a whole run. A fault of one resource is never raised: it goes into that resource's record."""

import re
from typing import ClassVar

# An option as the command line has it. In backticks it is part of a command, and stays.
FLAG = re.compile(r"`[^`]*`|(?<![^\s(])(--[a-z][a-z-]*|-o)\b")


class Error(Exception):
    """The run could not do its job. The message is meant for the user."""

    # Messages are written with the command line's options. In a program they name Python's arguments instead.
    on_command_line: ClassVar[bool] = False

    def __str__(self) -> str:
        return super().__str__() if Error.on_command_line else FLAG.sub(_as_argument, super().__str__())


class Unfinished(Error):
    """A host was down, or a disk away. The work is kept, and the same run again continues it."""


class NoSeedFetched(Error):
    pass


class UsageError(Error, ValueError):
    """An argument or a setting is wrong."""


def _as_argument(found: re.Match[str]) -> str:
    return "output" if found[1] == "-o" else found[1][2:].replace("-", "_") if found[1] else found[0]
