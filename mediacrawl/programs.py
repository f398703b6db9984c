"""Find the outside programs that mediacrawl uses, and say how to get what is missing.

Standard library only: scripts/prepare.py asks these questions before anything is installed.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

BROWSER_VARIABLE = "MEDIACRAWL_BROWSER"
BROWSER_ADVICE = (
    f"To get a browser, run `{shlex.quote(sys.executable)} -m playwright install --with-deps --only-shell chromium`"
    " (on Debian: `sudo apt-get install chromium-headless-shell`),"
    f" or set {BROWSER_VARIABLE} to the path of Chromium, Chrome or Edge."
)

# The headless shell comes first because it renders a page for a third of the CPU time.
_BROWSER_COMMANDS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_MACOS_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_APPS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_LAYOUTS = (
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/chrome-headless-shell.exe",
    "chromium_headless_shell-*/*/headless_shell",
    "chromium-*/*/chrome",
    "chromium-*/*/chrome.exe",
    "chromium-*/*/*.app/Contents/MacOS/*",
)


def install_advice(*packages: str) -> str:
    """How to add an extra's packages to this very environment, with or without a checkout at hand."""
    # An environment made by uv has no pip.
    pip = (
        [sys.executable, "-m", "pip", "install"] if find_spec("pip") else ["uv", "pip", "install", "-p", sys.executable]
    )
    return f"run `{shlex.join([*pip, *packages])}`"


def find_browser() -> str | None:
    """The path of a Chromium. If $MEDIACRAWL_BROWSER is set, no other browser is considered."""
    if chosen := os.environ.get(BROWSER_VARIABLE):
        return _executable(chosen)
    return next(filter(None, map(_executable, _browser_candidates())), None)


def _executable(command: str | Path) -> str | None:
    found = shutil.which(command)
    return str(Path(found).absolute()) if found else None


def _browser_candidates() -> Iterator[str | Path]:
    yield from _BROWSER_COMMANDS
    yield from _desktop_browsers(sys.platform)
    yield from _playwright_browsers(_playwright_folder(sys.platform))


def _desktop_browsers(platform: str) -> list[Path]:
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [folder / f"{app}.app/Contents/MacOS/{app}" for app in _MACOS_APPS for folder in folders]
    if platform == "win32":
        roots = [root for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if (root := os.getenv(name))]
        return [Path(root, app) for app in _WINDOWS_APPS for root in roots]
    return []


def _playwright_folder(platform: str) -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if platform == "darwin":
        return Path.home() / "Library/Caches/ms-playwright"
    if platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "ms-playwright")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ms-playwright")


def _playwright_browsers(folder: Path) -> Iterator[Path]:
    """Playwright's finished downloads, the newest build of each layout first."""
    for layout in _PLAYWRIGHT_LAYOUTS:
        builds = {path: path.relative_to(folder).parts[0] for path in folder.glob(layout)}
        for path in sorted(builds, key=lambda path: _revision(builds[path]), reverse=True):
            if (folder / builds[path] / "INSTALLATION_COMPLETE").exists():
                yield path


def _revision(build: str) -> int:
    return int(re.sub(r"\D", "", build) or 0)
