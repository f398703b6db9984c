"""Times mediacrawl beside a peer on a folder of yours, each as a whole process held to one core. Linux only.

    python -m venv peers && peers/bin/pip install xberg==1.3.9 scrapy==2.19.0 trafilatura==2.4.0
    python -m scripts.benchmarks.peers JOB FOLDER --python peers/bin/python

markdown    documents to Markdown, beside Xberg; for long PDFs, give a folder of those
documents   documents to an output folder, with thumbnails, beside Xberg's Markdown
crawl       saved .html pages, served on loopback, beside Scrapy with trafilatura
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import mediacrawl
from scripts.benchmarks.measure import MEDIACRAWL, measure
from scripts.benchmarks.server import Reply, Site, page, serve

XBERG, SCRAPY = (Path(__file__).with_name(name) for name in ("with_xberg.py", "with_scrapy.py"))
LINKS_PER_PAGE = 40
# What could lead a crawler off this machine, or tell it to stop. Metadata in JSON-LD stays.
LEADS_AWAY = re.compile(
    rb"<script\b(?![^>]*json).*?</script\s*>|<(?:base\b|meta\b[^>]*\b(?:refresh|robots))[^>]*>"
    rb"|(?:https?:)?(?:\\?/){2}(?=[\w\[])[^\s/\\\"'<>]*",
    re.IGNORECASE | re.DOTALL,
)
ADDRESS = re.compile(rb"""(\s(?:href|src|srcset|poster|data[\w-]*)\s*=\s*)(?:"[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)

# Gives a command line for the path to write to.
Command = Callable[[Path], Sequence[object]]


def site_of(folder: Path) -> Site:
    """Each page loses its own addresses, and links to some of the others instead."""
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".html", ".htm"))
    paths = [f"/saved/{number}" for number in range(len(files))]
    replies = {"/": page("Saved pages", paths)}
    for number, file in enumerate(files):
        others = (paths[(number + step) % len(paths)] for step in range(1, LINKS_PER_PAGE + 1))
        menu = " ".join(f'<a href="{path}">more</a>' for path in others)
        markup = ADDRESS.sub(rb'\1"#"', LEADS_AWAY.sub(b"", file.read_bytes()))
        replies[paths[number]] = Reply(markup + f"<nav>{menu}</nav>".encode(), "text/html")
    return lambda path: replies.get(path, Reply(status=404))


def compare(ours: Command, theirs: Command, runs: int) -> None:
    ratios = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as scratch:
            folder, lines = Path(scratch, "out"), Path(scratch, "peer.jsonl")
            own, peer = measure(*ours(folder), cores=1), measure(*theirs(lines), cores=1)
            statuses = [it.status for it in mediacrawl.read(folder) if not it.parent] if folder.exists() else []
            read = f", {statuses.count('ok')} of {len(statuses)} ok" if statuses else ""
            print(f"mediacrawl: {own}{read}\npeer: {peer}, {len(lines.read_bytes().splitlines())} read")
        ratios.append(peer.seconds / own.seconds)
    print(f"mediacrawl has {median(ratios):.2f} times the peer's speed (median of {runs})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("markdown", "documents", "crawl"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", default=sys.executable, help="the interpreter that has the peers installed")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    folder, python, runs = arguments.folder, arguments.python, arguments.runs
    if arguments.job == "crawl":
        with serve(site_of(folder)) as origin:
            crawl = (*MEDIACRAWL, "crawl", origin, "--include", f"^{re.escape(origin)}/", "--kinds", "html")
            options = ("--render", "never", "--delay", 0, "--per-host", 8)
            compare(lambda out: (*crawl, *options, "-o", out), lambda out: (python, SCRAPY, origin, out), runs)
        return
    extract = (*MEDIACRAWL, "extract", folder, "--ocr", "never")
    compare(
        lambda out: (*extract, "-o", out) if arguments.job == "documents" else (*extract, "--format", "markdown"),
        lambda out: (python, XBERG, folder, out),
        runs,
    )


if __name__ == "__main__":
    main()
