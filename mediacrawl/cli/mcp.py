"""The `mcp` command."""

from argparse import Namespace
from contextlib import ExitStack, closing
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from mediacrawl.api.folder import Folder
from mediacrawl.api.session import Session
from mediacrawl.errors import Error, UsageError
from mediacrawl.programs import install_advice


def mcp(arguments: Namespace) -> None:
    if not find_spec("mcp"):
        raise Error(f"this command needs the mcp extra: {install_advice('mcp')}")
    from mediacrawl.mcp import make_server
    from mediacrawl.mcp.tools import Tools

    # An agent starts this command without a shell, so nothing has expanded the ~ yet.
    allowed = [path.expanduser() for path in arguments.allow]
    for path in allowed:
        if not path.is_dir():
            raise UsageError(f"--allow takes a folder, and {path} is none")
    with ExitStack() as stack:
        given = arguments.folder and arguments.folder.expanduser()
        folder = Folder(given or stack.enter_context(TemporaryDirectory(prefix="mediacrawl-")), create=True)
        stack.enter_context(closing(folder.steering))
        make_server(Tools(folder, stack.enter_context(Session()), allowed, arguments.allow_private)).run()
