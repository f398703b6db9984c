"""The `demo` command."""

import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from mediacrawl.api.folder import Folder
from mediacrawl.api.runs import crawl, read
from mediacrawl.api.wording import plural
from mediacrawl.cli.runs import watch
from mediacrawl.cli.terminal import say, show, table
from mediacrawl.invocation import command_line
from mediacrawl.settings import Settings
from mediacrawl_extractors import Record

PACKAGE = Path(__file__).parent.parent
# In a wheel the site lies inside the package; in a checkout, beside it.
SITES = (PACKAGE.parent / "samples" / "site", PACKAGE / "demo_site")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def demo(arguments: Namespace) -> None:
    output: Path = arguments.output or Path("mediacrawl-demo")
    site = next(site for site in SITES if (site / "robots.txt").exists())
    with _serving(site) as url:
        # Each demo has another port, so an earlier one cannot be resumed.
        Folder.emptied_for_demo(output, url)
        say(f"Crawling the sample site at {url}")
        watch(crawl(url + "index.html", output, Settings(delay=0.1, keep_files=True)), output)
    records = list(read(output))
    rows = [
        ["/" + record.source.removeprefix(url), record.kind, record.title or "", _gist(record)] for record in records
    ]
    show("\n" + table([["source", "kind", "title", "found"], *rows]))
    frames = [frame.path for record in records if record.video for frame in record.video.keyframes if frame.path]
    show("\n  ".join(["\nKeyframes:", *(str(output / path) for path in frames)]))
    senses = command_line("extract", site / "talks", "--transcribe", "--picture-text", "--format", "markdown")
    show(f"\nTo read the talk, as its slides and what was said under each:\n  {senses}")
    show(f"\nTo browse, search and play it all on a web page:\n  {command_line('serve', output)}")


@contextmanager
def _serving(site: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _gist(record: Record) -> str:
    if record.error:
        return f"{record.status}: {record.error.code}"
    if record.video:
        return f"{plural(len(record.video.shots), 'shot')}, {plural(len(record.video.keyframes), 'keyframe')}"
    if record.audio:
        return f"{record.audio.duration or 0:.0f} s by {', '.join(record.authors)}"
    if record.image:
        return f"{record.image.width} x {record.image.height} pixels"
    words = plural(len((record.text or "").split()), "word")
    return f"{words}, rendered" if record.fetch and record.fetch.rendered else words
