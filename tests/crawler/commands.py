"""Runs the command line as a user does, in a process of its own."""

import json
import subprocess
import sys

COMMAND = (sys.executable, "-m", "mediacrawl")


def run(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=100, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def start(*arguments):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def snapshot(folder):
    return [json.loads(line) for line in (folder / "records.jsonl").read_bytes().splitlines()]
