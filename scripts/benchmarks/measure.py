"""Times a whole command and watches its memory. Linux only."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MEDIACRAWL = (sys.executable, "-m", "mediacrawl")
SAMPLE_SECONDS = 0.05


@dataclass
class Measured:
    seconds: float
    # Peak resident megabytes of the command's own process, and of the largest process that it started.
    own_memory: float
    child_memory: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.own_memory:.0f} MB (largest worker {self.child_memory:.0f} MB)"


def measure(*command: object, cores: int | None = None) -> Measured:
    """With `cores`, the command is held to that many."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[-(cores or 0) :]))
    began, own, child = time.monotonic(), 0.0, 0.0
    process = psutil.Popen(
        ["taskset", "-c", allowed, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            own = max(own, peak_memory(process.pid))
            child = max([child, *(peak_memory(each.pid) for each in process.children(recursive=True))])
        time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
    return Measured(time.monotonic() - began, own, child)


def peak_memory(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1.024e-3 for line in lines if line.startswith("VmHWM")), 0.0)
