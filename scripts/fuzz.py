"""Damages sample files at random, and lists those that crash a reader, hang it or use too much memory.

python -m scripts.fuzz FOLDER FINDINGS [--seconds N]

Each ending among the samples gets that many seconds of CPU time. The files that went wrong are saved in FINDINGS.
Linux only.
"""

import argparse
import io
import random
import re
import resource
import signal
import sys
import time
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source

LARGEST_SAMPLE, MOST_SECONDS, MOST_MEMORY = 300_000, 10, 3 << 30
NUMBER = re.compile(rb"(?<![\w.])\d+")
EXTREMES = (b"0", b"-1", b"65536", b"2147483648", b"9" * 30, b"1e999", b"nan", b"")


class TooSlow(BaseException):
    """Not an Exception, so that no reader takes it for damage."""


def damage(data: bytes, chance: random.Random) -> bytes:
    changed = bytearray(data or b" ")
    for _ in range(chance.choice((1, 1, 2, 5, 20))):
        at, length = chance.randrange(len(changed) or 1), chance.choice((1, 2, 4, 30, 500))
        match chance.randrange(6):
            case 0:
                changed[at : at + length] = chance.randbytes(length)
            case 1:
                changed[at : at + length] = chance.choice((b"\0", b"\xff", b"\x7f")) * length
            case 2:
                del changed[at : at + length]
            case 3:
                changed[at:at] = changed[at : at + length] * chance.choice((1, 50, 2000 // length))
            case _:
                if number := NUMBER.search(bytes(changed), at):
                    changed[number.start() : number.end()] = chance.choice(EXTREMES)
    return bytes(changed)


def damage_inside(data: bytes, chance: random.Random) -> bytes:
    """In a ZIP, one member, since a wrong checksum would keep the damage from the parser."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as whole:
        members = whole.infolist()
        [chosen] = chance.choices(members, [min(member.file_size, 20_000) + 1 for member in members])
        with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
            for member in members:
                content = whole.read(member)
                copy.writestr(member.filename, damage(content, chance) if member is chosen else content)
        return result.getvalue()
    return damage(data, chance)


def fault_of(name: str, data: bytes) -> str | None:
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        for record in extract(Source(name, data), ReadOptions(ocr="never")):
            if record.error and record.error.code in ("crash", "memory"):
                return record.error.message
            record.markdown(), record.tables(), list(record.chunks())
    except (TooSlow, Exception) as error:
        return repr(error)[:200]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def give_up(*_: object) -> None:
    raise TooSlow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("findings", type=Path)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    signal.signal(signal.SIGPROF, give_up)
    arguments.findings.mkdir(exist_ok=True)
    samples, chance, faults = defaultdict[str, list[Path]](list), random.Random(arguments.seed), set[str]()
    for path in sorted(arguments.folder.rglob("*.*")):
        if path.is_file() and path.stat().st_size <= LARGEST_SAMPLE:
            samples[path.suffix.lower()].append(path)
    for ending, paths in samples.items():
        tries, end = 0, time.process_time() + arguments.seconds
        while time.process_time() < end:
            tries, sample = tries + 1, chance.choice(paths)
            data = damage_inside(sample.read_bytes(), chance)
            if (fault := fault_of(sample.name, data)) and (kind := ending + re.sub(r"\d+", "", fault)) not in faults:
                faults.add(kind)
                (saved := arguments.findings / f"{tries}-{sample.name}").write_bytes(data)
                print(f"  {saved}: {fault!r}", flush=True)
        print(f"{ending}: {tries:,} files", flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
