"""A real Dask scheduler and workers on loopback, for benchmarks and tests."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"tcp://127.0.0.1:{self.port}"
        self._nodes: list[subprocess.Popen[bytes]] = []
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self._nodes:
            self.kill(node)
        self._home.cleanup()

    def start_scheduler(self) -> subprocess.Popen[bytes]:
        return self._start([*DASK, "scheduler", "--port", str(self.port)], {})

    def start_worker(
        self, name: str, prefix: Sequence[str] = (), variables: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        """A worker with one core. `prefix` is a command to run it under, such as taskset."""
        options = ["--no-nanny", "--nthreads", "1", "--name", name, "--local-directory", self._home.name]
        return self._start([*prefix, *DASK, "worker", self.address, *options], variables or {})

    def wait_for_workers(self, count: int) -> None:
        import distributed

        with distributed.Client(self.address, timeout=60, set_as_default=False) as client:
            give_up = time.monotonic() + 60
            while len(client.nthreads()) != count:
                if time.monotonic() > give_up:
                    raise TimeoutError(f"the cluster never had {count} workers")
                time.sleep(0.05)

    def kill(self, node: subprocess.Popen[bytes]) -> None:
        if node.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(node.pid, signal.SIGKILL)
        node.wait()

    def _start(self, command: list[str], variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
        environment = {**os.environ, **variables}
        self._nodes.append(
            subprocess.Popen(
                [*command, *LOOPBACK],
                env=environment,
                cwd=self._home.name,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )
        return self._nodes[-1]
