"""Starts worker processes. It imports little, so that the first can start while the engine is still being imported."""

import gc
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # Its pipes are the kind that an event loop can wait on.
else:
    from subprocess import Popen

log = logging.getLogger(__name__)

# The pool is the parallelism. Thread pools in numeric libraries would only fight it for the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# Imports leave no garbage to speak of, so a process starts without the collector.
PROGRAM = "import gc; gc.disable(); import {} as module; module.main()"
PR_SET_PDEATHSIG = 1
# Readers and records make many objects and few cycles, so the usual 700 mostly wastes time.
OBJECTS_PER_COLLECTION = 100_000

_started_early: list[Popen[bytes]] = []


def launch(ending: str = "") -> Popen[bytes]:
    """The worker gets ready for a file with this ending."""
    if _started_early:
        return _started_early.pop()
    return start_module("mediacrawl.pool.worker", ending, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def start_module(name: str, *arguments: str, stdin: int, stdout: int = subprocess.DEVNULL) -> Popen[bytes]:
    """Its first argument is this process's id, for `die_with`."""
    # A new interpreter, unlike multiprocessing's, does not import the user's script again.
    return Popen(
        [sys.executable, "-P", "-c", PROGRAM.format(name), str(os.getpid()), *arguments],
        bufsize=0,
        stdin=stdin,
        stdout=stdout,
        stderr=None if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL,
        env=ONE_THREAD | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        # Either keeps Ctrl-C from the worker, whose death would be blamed on its file.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def die_with(parent: int) -> None:
    """Elsewhere than on Linux, a worker ends when it next uses its pipes."""
    if sys.platform == "linux":
        import ctypes

        # A watchdog thread would not do: it cannot run while native code holds the GIL.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            sys.exit()


def start_collecting() -> None:
    """For a process of `start_module`, once it has done its imports."""
    gc.freeze()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    gc.enable()


@contextmanager
def head_start(ending: str) -> Iterator[None]:
    """Starts a worker now, for the next `launch`."""
    _started_early.append(launch(ending))
    try:
        yield
    finally:
        while _started_early:
            with _started_early.pop() as unused:
                unused.kill()
