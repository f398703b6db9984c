"""Make this checkout ready to run: .venv with pinned packages, and the outside programs.

Standard library only, since it runs before anything is installed.
"""

import argparse
import fcntl
import hashlib
import importlib.util
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "extractors")]

from mediacrawl import programs  # noqa: E402
from mediacrawl_extractors.ocr import tesseract  # noqa: E402

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


@dataclass(frozen=True)
class Program:
    name: str
    needed_for: str
    find: Callable[[], str | None]
    variable: str  # By setting it, the user chooses a copy, and we install no other.
    advice: str
    debian_packages: tuple[str, ...]  # Alternatives, best first.
    download: tuple[str, ...] = ()  # Arguments to the environment's Python.


PROGRAMS = (
    Program(
        name="Chromium",
        needed_for="pages built by JavaScript",
        find=programs.find_browser,
        variable=programs.BROWSER_VARIABLE,
        advice=programs.BROWSER_ADVICE,
        debian_packages=("chromium-headless-shell", "chromium"),
        download=("-m", "playwright", "install", "--only-shell", "chromium"),
    ),
    Program(
        name="Tesseract",
        needed_for="scanned pages",
        find=tesseract.find_tesseract,
        variable=tesseract.TESSERACT_VARIABLE,
        advice=tesseract.TESSERACT_ADVICE,
        debian_packages=("tesseract-ocr",),
    ),
)


def say(message: str) -> None:
    print(message, file=sys.stderr)


def succeeds(*command: str | Path) -> bool:
    """Shows what the command printed only if it fails."""
    try:
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        say(str(error))
        return False
    if done.returncode:
        sys.stderr.buffer.write(done.stdout)
        sys.stderr.flush()
    return done.returncode == 0


def make_environment() -> None:
    """Create .venv, or finish one that has no pip."""
    if PYTHON.exists() and succeeds(PYTHON, "-c", "import importlib.util as u; exit(not u.find_spec('pip'))"):
        return
    if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
        package = f"python3.{sys.version_info.minor}-venv"
        sys.exit(f"This Python cannot make virtual environments. On Debian or Ubuntu: sudo apt-get install {package}")
    command = (PYTHON, "-m", "ensurepip") if PYTHON.exists() else (Path(sys.executable), "-m", "venv", VENV)
    if not succeeds(*command):
        sys.exit(f"Could not make {VENV}. If it is left from a Python that is gone, remove it and run this again.")


def install_packages(extra: str | None) -> None:
    # An editable install records where the checkout is, so a moved checkout needs a new one.
    inputs = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    key = hashlib.sha256(inputs).hexdigest()
    stamp = VENV / "installed.stamp"
    # The stamp holds the key, and then the extras that were installed under it. `dev` includes all the others.
    installed = stamp.read_text().split() if PYTHON.exists() and stamp.exists() else []
    is_current = key in installed
    if is_current and (extra is None or extra in installed or "dev" in installed):
        return
    what = f"the {extra} extra" if is_current else "mediacrawl's packages"
    say(f"Installing {what} in {VENV}. This takes a minute or so, once.")
    stamp.unlink(missing_ok=True)
    make_environment()
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not succeeds(*pip, "--constraint", "constraints.txt", "--editable", f".[{extra}]" if extra else "."):
        sys.exit("The packages could not be installed: pip gives the reason above. Run this again to retry.")
    # pip compiles what it installs, but not an editable project. Where Python may not write caches, every start would.
    succeeds(PYTHON, "-m", "compileall", "-q", "mediacrawl", "extractors")
    stamp.write_text(" ".join([*(installed if is_current else [key]), extra or ""]))


def is_debian_root() -> bool:
    try:
        return os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        return False


def install_program(program: Program) -> None:
    if is_debian_root():
        say(f"Installing {program.name} with apt-get, for {program.needed_for}.")
        succeeds("apt-get", "update", "-qq")
        apt_install = ("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qq", "--no-install-recommends")
        if any(succeeds(*apt_install, package) for package in program.debian_packages):
            return
    if program.download:
        say(f"Downloading {program.name}, for {program.needed_for}.")
        succeeds(PYTHON, *program.download)


def provide(program: Program, required: bool) -> None:
    """Find or install a program. Unless it is required, try only once and go on without it."""
    if program.find():
        return
    failed_before = VENV / f"{program.name.lower()}-unavailable.stamp"
    if chosen := os.environ.get(program.variable):
        say(f"{program.variable} is set to {chosen}, which is not a program.")
    elif required or not failed_before.exists():
        install_program(program)
        if program.find():
            return
        failed_before.touch()
    if required:
        sys.exit(f"{program.name} is missing, and CI needs it for {program.needed_for}. {program.advice}")
    say(f"Going on without {program.name}: {program.needed_for} will be marked partial. {program.advice}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extra", nargs="?", help="also install this extra of pyproject.toml, such as dev")
    extra = parser.parse_args().extra
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two first runs must not install into .venv at once.
        install_packages(extra)
        if Path(sys.prefix).resolve() != VENV.resolve():
            # Advice names the running Python, which must be the one that has the packages.
            os.execv(PYTHON, [str(PYTHON), *sys.argv])
        for program in PROGRAMS:
            provide(program, required=os.environ.get("CI", "").lower() in ("true", "1"))


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        say("Set-up was interrupted. Run the same command to finish it.")
        sys.exit(130)
