"""The web page, served on loopback from a thread of the test's process."""

import asyncio
import http.client
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

from aiohttp import web

from mediacrawl import Folder
from mediacrawl.web.app import make_app


class Client:
    def __init__(self, port, host="127.0.0.1"):
        self.host, self.port, self.url = host, port, f"http://{host}:{port}"

    def get(self, path, **headers):
        return self.ask("GET", path, None, headers)

    def post(self, path, **form):
        headers = {"Origin": self.url, "Content-Type": "application/x-www-form-urlencoded"}
        return self.ask("POST", path, urlencode(form), headers)

    def ask(self, method, path, body, headers):
        with closing(http.client.HTTPConnection(self.host, self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            content = answer.read()
        text = content.decode(errors="replace")
        return SimpleNamespace(status=answer.status, headers=answer.headers, body=content, text=text)


@contextmanager
def showing(path, token=None, host="127.0.0.1", **options):
    folder = Folder(path)
    with closing(asyncio.new_event_loop()) as loop, closing(folder.steering):

        def run(coroutine):
            return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

        runner = web.AppRunner(make_app(folder, token, **options), shutdown_timeout=0.2)
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        run(runner.setup())
        run(web.TCPSite(runner, host, 0).start())
        try:
            yield Client(runner.addresses[0][1], host)
        finally:
            run(runner.cleanup())
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
