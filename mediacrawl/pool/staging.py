"""A folder of its own for the assets of a job, where they are not to stay on this machine."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Each job is an asyncio task, and so has a value of its own.
_staged: ContextVar[str | None] = ContextVar("staged", default=None)


@contextmanager
def staging(scratch: str) -> Iterator[str]:
    """Gives the current job a folder of its own for its assets, which are not to stay on this machine."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        token = _staged.set(folder)
        try:
            yield folder
        finally:
            _staged.reset(token)


def staged_folder() -> str | None:
    return _staged.get()
