"""A format for tests. A file holds "UNRULY", an order, and where to write the ids of the processes involved."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from mediacrawl_extractors.registry import Format

FORMAT = Format("application/x-unruly", "other", "unruly:read", signature=b"UNRULY")


def read(source, draft):
    _, order, *report = source.read().decode().split("\n")
    pids = [os.getpid()]
    if order == "spawn":
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"]).pid)
    if report:
        Path(report[0]).write_text(" ".join(map(str, pids)))
    match order:
        case "hang" | "spawn":
            re.match("(a+)+b", "a" * 99)  # Native code, holding the GIL.
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "eat":
            hoard = [b"x" * 20_000_000 for _ in range(30)]
            time.sleep(300 + len(hoard))
        case "print":
            os.write(1, b"noise on standard output")
        case "plod":
            for _ in range(8):
                time.sleep(0.25)
                draft.allow()
        case "stumble":
            draft.write("the first half")
            raise ValueError("the second half is missing")
    draft.write(order)
