"""Commands for the user to type next."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def command_line(*arguments: str | Path) -> str:
    words = [*_program(), *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _program() -> list[str]:
    """This program, as it can be typed in the working folder."""
    if shutil.which("mediacrawl"):
        return ["mediacrawl"]
    script = CHECKOUT / "scripts" / "run"
    if os.name == "posix" and script.is_file():
        return [str(script.relative_to(Path.cwd()) if CHECKOUT.is_relative_to(Path.cwd()) else script)]
    return [sys.argv[0]] if Path(sys.argv[0]).stem == "mediacrawl" else [sys.executable, "-m", "mediacrawl"]
