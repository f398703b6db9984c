"""The `serve` command."""

import secrets
import socket
import sys
from argparse import Namespace
from contextlib import closing, suppress

from aiohttp import web

from mediacrawl.api.folder import Folder
from mediacrawl.cli.terminal import say, show
from mediacrawl.errors import Error, UsageError
from mediacrawl.web.app import make_app
from mediacrawl.web.guard import is_loopback

USUAL_PORT, LAST_PORT = 8765, 65535


def serve(arguments: Namespace) -> None:
    folder = Folder(arguments.folder, create=True)
    token = None if is_loopback(arguments.host) else secrets.token_urlsafe(24)
    with _listen(arguments.host, arguments.port) as listener, closing(folder.steering):
        say(f"Showing {arguments.folder}. Open this address in a browser; Ctrl-C stops.")
        show(address_of(arguments.host, listener.getsockname()[1], token))
        sys.stdout.flush()
        if token:
            say("Whoever has the token can read the folder and start crawls. The connection is not encrypted.")
        app = make_app(folder, token, arguments.max_upload)
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1, handle_signals=False)
    raise KeyboardInterrupt  # Nothing else ends run_app, which swallows it.


def address_of(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    elif not 0 <= port <= LAST_PORT:
        raise UsageError(f"--port must be between 0 and {LAST_PORT}")
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise Error(f"cannot listen there: {error.strerror}; choose another --host or --port") from error
