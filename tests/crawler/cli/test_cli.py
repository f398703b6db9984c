import json
import subprocess
import sys
import threading

import pytest

from mediacrawl import __version__
from mediacrawl.cli import display
from mediacrawl.programs import install_advice
from mediacrawl.settings import parse_size
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import page, sample_path, text


def test_the_demo_reads_every_kind_and_can_be_repeated(tmp_path, browser):
    for _ in range(2):
        done = run("demo", cwd=tmp_path)
    records = snapshot(tmp_path / "mediacrawl-demo")
    assert {record["status"] for record in records} == {"ok"}
    assert {record["kind"] for record in records} >= {"html", "pdf", "document", "spreadsheet", "audio", "video"}
    assert sum(record["fetch"]["rendered"] for record in records if record["fetch"]) == 1
    assert "5 shots, 5 keyframes" in done.stdout


def test_the_demo_spares_a_folder_with_other_records(tmp_path):
    run("extract", sample_path(".txt"), "-o", tmp_path)
    run("demo", "-o", tmp_path, status=2)
    assert "1 record" in run("status", tmp_path).stdout


def test_help_imports_nothing_heavy():
    code = "import sys, mediacrawl.cli; mediacrawl.cli.make_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"asyncio", "aiohttp", "msgspec", "rich", "sqlite3"} & set(loaded)
    assert __version__ in run("--version").stdout


def test_records_go_to_standard_output_and_fit_the_schema(tmp_path):
    done = run("extract", sample_path(".pdf"), cwd=tmp_path)
    assert set(json.loads(done.stdout)) == set(json.loads(run("schema").stdout)["properties"])
    assert "1 record" in done.stderr
    assert not list(tmp_path.iterdir())


def test_status_gives_the_reasons(serve):
    site = serve({"/": page("Home", "/lost", "/private"), "/robots.txt": text("User-agent: *\nDisallow: /private")})
    run("crawl", site.url.removeprefix("http://"), "-o", site.output, "--delay", 0)
    report = run("status", site.output).stdout
    assert f"{site.url}/lost: HTTP 404" in report
    assert f"robots.txt forbids it)\n  {site.url}/private" in report


def test_a_finished_crawl_says_how_to_go_on(serve):
    site = serve({"/": page("Home")})
    command = ("crawl", site.url, "-o", site.output, "--delay", 0)
    assert "--refresh" not in run(*command).stderr
    assert "--refresh" in run(*command).stderr


def test_many_problems_are_cut_short_and_can_be_searched_for(tmp_path):
    for number in range(23):
        (tmp_path / f"hollow {number}").touch()
    report = run("extract", *tmp_path.iterdir(), "-o", tmp_path / "out").stderr
    assert (report.count("it is empty"), report.count("Further problems")) == (20, 1)
    assert run("search", tmp_path / "out", "hollow", "--status", "error").stdout
    assert not run("search", tmp_path / "out", "hollow", "--status", "ok").stdout


def test_long_work_names_its_step(monkeypatch):
    heard = threading.Event()
    monkeypatch.setattr(display, "PLAIN_LINE_SECONDS", 0.01)
    monkeypatch.setattr(display, "say", lambda line: line.startswith("Analyzing: ranking (") and heard.set())
    with display.working("Analyzing") as reach:
        reach("ranking")
        assert heard.wait(60)


@pytest.mark.parametrize(("pip", "command"), [(True, " -m pip install pyarrow`"), (None, "`uv pip install -p ")])
def test_advice_fits_the_environment(monkeypatch, pip, command):
    monkeypatch.setattr("mediacrawl.programs.find_spec", lambda name: pip)
    assert command in install_advice("pyarrow")


def test_a_files_name_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "\x1b[2Jempty").touch()
    assert "\\x1b[2Jempty" in run("extract", tmp_path).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crawl"], "no URL"),
        (["crawl", "127.0.0.1:9", "--max-size", "big"], "like 500kB"),
        (["crawl", "127.0.0.1:9", "--per-host", "0"], "at least 1"),
        (["extract", "no-such-file"], "no such file"),
        (["extract", ".", "--keep-files"], "needs an output folder"),
        (["extract", ".", "-o", "all.jsonl"], "looks like a file"),
        (["extract", ".", "--dept", "2"], "mediacrawl extract --help"),
        (["status", "."], "not a mediacrawl output folder"),
    ],
)
def test_wrong_usage_is_explained(arguments, message, tmp_path):
    assert message in run(*arguments, status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize(("typed", "size"), [("500", 500), ("5MB", 5_000_000), ("1.5 g", 15 * 10**8), ("2KiB", 2048)])
def test_sizes(typed, size):
    assert parse_size(typed) == size
