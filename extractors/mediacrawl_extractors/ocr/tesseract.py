"""Finds and runs Tesseract.

Standard library only: scripts/prepare.py looks for the program before anything is installed.
"""

import os
import shutil
import subprocess
from functools import cache

TESSERACT_VARIABLE = "MEDIACRAWL_TESSERACT"
TESSERACT_ADVICE = (
    "To get Tesseract, run `sudo apt-get install tesseract-ocr` (on macOS: `brew install tesseract`),"
    f" or set {TESSERACT_VARIABLE} to its path."
)
TIME_LIMIT = 120


class TesseractError(Exception):
    """It failed, or ran out of time."""


def find_tesseract() -> str | None:
    """If $MEDIACRAWL_TESSERACT is set, no other copy is considered."""
    return shutil.which(os.environ.get(TESSERACT_VARIABLE) or "tesseract")


@cache
def installed_languages(program: str) -> tuple[str, ...]:
    _heading, _, names = run(program, "--list-langs").partition("\n")
    return tuple(names.split())


def has_language(pack: str) -> bool:
    program = find_tesseract()
    return program is not None and pack in installed_languages(program)


def run(program: str, *arguments: str, picture: bytes = b"") -> str:
    # There is a worker for each core already, and more threads only slow them all.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            [program, *arguments], input=picture, capture_output=True, env=environment, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired as error:
        raise TesseractError(f"it took more than {TIME_LIMIT} seconds") from error
    except OSError as error:
        raise TesseractError(str(error)) from error
    if done.returncode:
        raise TesseractError(done.stderr.decode(errors="replace").strip()[-200:] or f"status {done.returncode}")
    return done.stdout.decode(errors="replace")
