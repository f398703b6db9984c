"""Memory and time for a huge mailbox, and for a huge table of seeds.

python -m scripts.benchmarks.large_inputs mailbox [GIGABYTES]
python -m scripts.benchmarks.large_inputs seeds [ROWS]

The mailbox is read in two runs, of which the first is killed once it has stored a message for each 250 kB.
"""

import argparse
import base64
import io
import random
import resource
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

import mediacrawl
from scripts.benchmarks.measure import MEDIACRAWL, measure, peak_memory
from scripts.benchmarks.server import page, serve_hosts

LIBRARY = Path(__file__).parents[2] / "samples/site/library"
WORDS = (LIBRARY / "keepers-notes.txt").read_text().split()
PHOTO_EVERY, DOCUMENT_EVERY, HOSTS = 30, 50, 20


def photo() -> bytes:
    """As large as a phone's."""
    pixels = np.asarray(Image.open(LIBRARY / "the-north-light.jpg").convert("RGB").resize((3264, 2448)), np.int16)
    grainy = pixels + np.random.default_rng(0).integers(-9, 10, pixels.shape, np.int16)
    Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(saved := io.BytesIO(), "JPEG", quality=92)
    return saved.getvalue()


def attached(name: str, content: bytes) -> bytes:
    headers = f"Content-Type: application/octet-stream; name={name}\nContent-Transfer-Encoding: base64\n\n"
    return b"--part\n" + headers.encode() + base64.encodebytes(content)


def write_mailbox(path: Path, size: float) -> int:
    chance, picture = random.Random(0), attached("photo.jpg", photo())
    documents = [attached(file.name, file.read_bytes()) for file in sorted(LIBRARY.glob("*.[pdx][dol][fcs]*"))]
    count = 0
    with path.open("wb") as file:
        while file.tell() < size:
            count += 1
            text = "\n".join(" ".join(chance.choices(WORDS, k=12)) for _ in range(chance.randint(3, 60)))
            file.write(
                f"From {count}@xxx Mon Mar 01 10:00:00 +0000 2021\nX-Gmail-Labels: Inbox\nFrom: ann@example.org\n"
                f"To: bo@example.org\nSubject: Night {count}\nMessage-ID: <{count}@example.org>\n"
                f"Content-Type: multipart/mixed; boundary=part\n\n"
                f"--part\nContent-Type: text/html\n\n<p>{text}\n".encode()
            )
            file.write(picture * (count % PHOTO_EVERY == 0) + chance.choice(documents) * (count % DOCUMENT_EVERY == 0))
            file.write(b"--part--\n\n")
    return count


def stored_messages(folder: Path) -> int:
    with suppress(mediacrawl.Error):
        return mediacrawl.Folder(folder).browse(kind="email", status="ok", limit=1).total
    return 0


def read_mailbox(scratch: Path, gigabytes: float) -> None:
    count = write_mailbox(box := scratch / "All mail.mbox", gigabytes * 1e9)
    command = [*MEDIACRAWL, "extract", str(box), "-o", str(out := scratch / "out"), "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        while first.poll() is None and stored_messages(out) < gigabytes * 4000:
            time.sleep(2)
        memory = peak_memory(first.pid)
        first.kill()
    print(f"killed with {stored_messages(out):,} of {count:,} messages stored, at {memory:.0f} MB")
    print(f"the rest: {measure(*command)}; {stored_messages(out):,} messages")
    print(f"once more: {measure(*command)}")


def read_seeds(scratch: Path, rows: int) -> None:
    with serve_hosts(lambda path: page(path, ()), HOSTS) as origins:
        with (table := scratch / "seeds.csv").open("w") as file:
            file.write("caption,url\n")
            file.writelines(f"The light on night {row},{origins[row % HOSTS]}/{row}\n" for row in range(rows))
        print(measure(*MEDIACRAWL, "crawl", "--seeds", table, "-o", scratch / "out", "--depth", 0, "--limit", 100))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=("mailbox", "seeds"))
    parser.add_argument("size", nargs="?", type=float)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "mailbox":
            read_mailbox(Path(scratch), arguments.size or 2)
        else:
            read_seeds(Path(scratch), int(arguments.size or 1_000_000))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.0f} s of CPU, without the workers of a run that was killed")


if __name__ == "__main__":
    main()
