"""The system's Firefox, driven over WebDriver BiDi. Playwright can drive only its own build."""

import asyncio
import itertools
import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import aiohttp
import pytest

from tests.crawler.sites import wait_until

PREFERENCES = {
    "media.autoplay.default": 0,
    # Whatever it asks of other hosts goes to a proxy that takes no connection.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    # These spare it processes.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Tab:
    """Has the two calls of a Playwright page that tests of both browsers use."""

    def __init__(self, run, connection):
        self._run, self._connection, self._numbers = run, connection, itertools.count()
        self._call("session.new", capabilities={})
        # The first tab may still be loading its blank page, which would then replace ours.
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, function):
        script = f"(async () => JSON.stringify(await ({function})() ?? null))()"
        answer = self._call("script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def _call(self, method, **params):
        self._run(self._connection.send_json({"id": next(self._numbers), "method": method, "params": params}))
        answer = self._run(self._connection.receive_json(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox_tab(profile):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not installed")

    async def connect(address):
        session = aiohttp.ClientSession()
        return session, await session.ws_connect(f"ws://{address['ws_host']}:{address['ws_port']}/session")

    with ExitStack() as stack:
        proxy = stack.enter_context(socket.socket())
        proxy.bind(("127.0.0.1", 0))
        ports = {f"network.proxy.{scheme}_port": proxy.getsockname()[1] for scheme in ("http", "ssl")}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in (PREFERENCES | ports).items())
        (profile / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = stack.enter_context(subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet))
        stack.callback(process.terminate)
        announced = profile / "WebDriverBiDiServer.json"
        wait_until(lambda: announced.exists() and announced.stat().st_size, seconds=120)
        run = stack.enter_context(asyncio.Runner()).run
        session, connection = run(connect(json.loads(announced.read_text())))
        stack.callback(lambda: run(session.close()))
        yield Tab(run, connection)
