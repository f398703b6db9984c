"""The manual is true: its examples run, its links lead somewhere, and its generated pages are fresh.

A block whose fence names a file, as in "```toml crawl.toml", is saved under that name before its page's examples run.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
import tomllib
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec
import pytest

import mediacrawl
from mediacrawl.cli import main
from scripts.reference import codes, commands, record
from tests.crawler.commands import COMMAND, run

ROOT = Path(__file__).parents[1]
README, DOCS, SITE = ROOT / "README.md", ROOT / "docs", ROOT / "samples" / "site"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These need other machines, or are this suite itself.
NOT_RUN = re.compile(r"pip install |dask |.* --cluster |scripts/test")
# The examples of these pages are for developers. The one that adds a format has a test of its own.
FOR_DEVELOPERS = [ROOT / "CONTRIBUTING.md", *DOCS.glob("internals/*.md")]
RUN_PAGES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8")) and page not in FOR_DEVELOPERS]


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(text):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def crawled(host, tmp_path_factory):
    """The folder `out`, which most pages take for granted."""
    folder = tmp_path_factory.mktemp("docs") / "out"
    mediacrawl.crawl(host, folder, mediacrawl.Settings(delay=0)).wait()
    return folder


@pytest.fixture
def at_the_prompt(crawled, tmp_path, monkeypatch):
    shutil.copytree(crawled, tmp_path / "out")
    shutil.copytree(SITE / "library", tmp_path / "Documents")
    shutil.copytree(SITE, tmp_path / "samples" / "site")
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def on_loopback(example, host):
    example = re.sub(r"https://(\S*@)?example\.org", rf"http://\g<1>{host}", example).replace("example.org", host)
    assert set(re.findall(r"https?://(?:\S*@)?([\w.:-]+)", example)) <= {host}, "an example names a real host"
    return example


def run_line(line, capsys):
    program, *arguments = shlex.split(line.replace("~/", "").partition(" > ")[0], comments=True)
    assert program in ("mediacrawl", "scripts/run")
    if arguments[0] == "crawl":
        assert not any(re.fullmatch(r"[\w.-]+\.(com|org|net)\b.*", argument) for argument in arguments)
    if arguments[0] == "serve":
        assert "Skerrow" in served([*arguments, "--port", "0"])
    else:
        # In this process, so that the large libraries are imported once for all pages.
        status, messages = main(arguments), capsys.readouterr().err
        assert status == 0, messages
        assert "Nothing found" not in messages


def served(arguments):
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(server.stdout.readline().strip(), timeout=30) as answer:
                return answer.read().decode()
        finally:
            server.terminate()


def is_excerpt(shown, real):
    if isinstance(shown, dict):
        return all(is_excerpt(value, real[name]) for name, value in shown.items())
    if isinstance(shown, list):
        return all(any(is_excerpt(item, candidate) for candidate in real) for item in shown)
    if isinstance(shown, str) and shown.startswith("assets/"):
        return real.startswith("assets/")  # Its name depends on the JPEG encoder.
    return real.startswith(shown[:-1]) if isinstance(shown, str) and shown.endswith("…") else shown == real


def sittings():
    """The examples that run in one go: those of a page, or of one recipe, since each recipe must work by itself."""
    for page in RUN_PAGES:
        whole = page.read_text("utf-8")
        parts = whole.split("\n## ")[1:] if page.stem == "recipes" else [whole]
        for part in parts:
            yield pytest.param(BLOCK.findall(part), id=part.partition("\n")[0].lstrip("# "))


@pytest.mark.parametrize("examples", list(sittings()))
def test_the_examples_run(examples, host, at_the_prompt, capsys):
    for language, name, text in examples:
        if name:
            Path(name).write_text(on_loopback(text, host), "utf-8")
            assert any(name in other for _, _, other in examples), f"no example uses {name}"
        else:
            assert language in ("sh", "python", "json", "text", "html", "sql"), "a block that is neither run nor saved"
    for language, name, text in examples:
        if language == "python" and not name:
            exec(on_loopback(text, host), {})
        elif language == "sh":
            for line in text.splitlines():
                if not NOT_RUN.match(line):
                    run_line(on_loopback(line, host), capsys)


def test_the_readme_shows_a_real_record(host, crawled):
    [shown] = [text for language, _, text in blocks(README) if language == "json"]
    [video] = [record for record in mediacrawl.read(crawled) if record.video and "/library/" in record.source]
    assert is_excerpt(json.loads(re.sub(r"127\.0\.0\.1:\d+", host, shown)), msgspec.to_builtins(video))


def test_the_readme_installs_every_extra_and_never_by_name():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    installed = re.findall(r"pip install \S*\[(.*)\]", README.read_text("utf-8"))
    assert set(",".join(installed).split(",")) == extras.keys() - {"dev"}
    for page in PAGES:
        assert not re.search(r"install \"?mediacrawl(?!\S* @ )", page.read_text("utf-8"))


def test_a_format_is_added_as_the_manual_says(tmp_path):
    files = {name: text for _, name, text in blocks(DOCS / "internals" / "extending.md")}
    [(group, points)] = tomllib.loads(files["pyproject.toml"])["project"]["entry-points"].items()
    (tmp_path / "recipes.py").write_text(files["recipes.py"])
    (installed := tmp_path / "recipes-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: recipes\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nrecipe = {points['recipe']}\n")
    (tmp_path / "soup").write_text("RECIPE\nLeek soup\nChop, then simmer.")
    made = json.loads(run("extract", tmp_path / "soup", env=os.environ | {"PYTHONPATH": str(tmp_path)}).stdout)
    assert (made["mime"], made["title"], made["text"]) == ("text/x-recipe", "Leek soup", "Chop, then simmer.")


def test_the_architecture_names_every_package():
    packages = [*ROOT.glob("mediacrawl/*/__init__.py"), *ROOT.glob("extractors/*/*/__init__.py")]
    architecture = prose(DOCS / "internals" / "architecture.md")
    assert [path for path in packages if f"`{path.parent.name}/`" not in architecture] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in links(prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path} has no heading for #{anchor}"


def test_the_index_lists_every_page():
    listed = {DOCS / path for path, _ in links(prose(DOCS / "README.md"))}
    assert set(DOCS.glob("*/*.md")) - listed == set()


def test_the_code_names_only_pages_that_exist():
    files = [ROOT / "pyproject.toml"]
    files += [file for folder in ("mediacrawl", "extractors", "scripts") for file in (ROOT / folder).rglob("*.py")]
    named = {page for file in files for page in re.findall(r"\bdocs/[\w/]+\.(?:md|png)", file.read_text("utf-8"))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize(("name", "source"), [("commands.md", commands), ("record.md", record)])
def test_generated_pages_are_fresh(name, source):
    assert (DOCS / "reference" / name).read_text("utf-8") == source.page(), "run: python -m scripts.reference"


def test_every_error_code_has_a_meaning():
    assert codes.codes_in_source() == codes.MEANINGS.keys(), "update scripts/reference/codes.py"
