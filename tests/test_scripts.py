"""scripts/run and scripts/test, in a scratch checkout whose pip, apt-get and downloads are stand-ins."""

import os
import re
import shutil
import subprocess
import sys
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from scripts import prepare

ROOT = Path(__file__).parent.parent
FAKE_PIP = """
import os, sys
with open("pip.log", "a") as log:
    print(sys.argv[-1], file=log)
print("pip's chatter")
sys.exit(int(os.environ.get("PIP_STATUS", 0)))
"""


def executable(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    shutil.copytree(ROOT / "mediacrawl", root / "mediacrawl")
    shutil.copytree(ROOT / "extractors", root / "extractors", ignore=shutil.ignore_patterns("formats"))
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root)
    venv.create(root / ".venv", symlinks=True)
    (root / "pip.py").write_text(FAKE_PIP)
    (root / "pytest.py").write_text("import sys; print('pytest', *sys.argv[1:])")
    executable(root / ".venv/bin/mediacrawl", 'printf "%s\\n" "$PWD" "$@"')
    return root


def call(checkout, script, *arguments, **variables):
    programs = {"MEDIACRAWL_BROWSER": sys.executable, "MEDIACRAWL_TESSERACT": sys.executable}
    environment = {"PATH": os.environ["PATH"], **programs, **variables}
    command = [checkout / "scripts" / script, *arguments]
    return subprocess.run(command, cwd=checkout.parent, env=environment, capture_output=True, text=True)


def installs(checkout):
    return (checkout / "pip.log").read_text().split()


def test_run_keeps_arguments_directory_and_standard_output(checkout):
    result = call(checkout, "run", "extract", "two words")
    assert result.stdout.splitlines() == [str(checkout.parent), "extract", "two words"]
    assert "Installing" in result.stderr


def test_packages_are_installed_only_when_more_are_needed(checkout):
    call(checkout, "run")
    assert call(checkout, "run").stderr == ""
    assert call(checkout, "test", "-q").stdout == "pytest -n 4 --dist worksteal -q\n"
    call(checkout, "run")
    assert installs(checkout) == [".", ".[dev]"]
    (checkout / "constraints.txt").write_text("rich==15.0.0\n")
    call(checkout, "run")
    assert installs(checkout) == [".", ".[dev]", "."]


def test_an_extra_is_installed_by_the_first_command_that_needs_it(checkout):
    for command in ("export out a.csv", "analyze out", "export out a.parquet --card", "crawl a --cluster=b") * 2:
        assert call(checkout, "run", *command.split()).returncode == 0
    assert installs(checkout) == [".", ".[analyze]", ".[parquet]", ".[cluster]"]


def test_a_failed_installation_is_redone(checkout):
    failed = call(checkout, "run", PIP_STATUS="1")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert call(checkout, "run").returncode == 0
    assert installs(checkout) == [".", "."]


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_missing_browser_gets_advice_and_fails_only_in_ci(checkout, ci, status):
    result = call(checkout, "test", MEDIACRAWL_BROWSER="no-such-browser", CI=ci)
    assert result.returncode == status
    assert ".venv/bin/python' -m playwright install" in result.stderr


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_missing_tesseract_gets_advice_and_fails_only_in_ci(checkout, ci, status):
    result = call(checkout, "run", MEDIACRAWL_TESSERACT="no-such-program", CI=ci)
    assert result.returncode == status
    assert "apt-get install tesseract-ocr" in result.stderr


def test_an_old_python_is_named_as_the_cause(checkout, tmp_path):
    shutil.rmtree(checkout / ".venv")
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    executable(tmp_path / "python3", "exit 1")
    result = call(checkout, "run", PATH=str(tmp_path))
    assert result.returncode == 1
    assert "Python 3.11 or newer" in result.stderr


def test_a_python_without_venv_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(prepare, "PYTHON", tmp_path / "python")
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt-get install python3\.\d+-venv"):
        prepare.make_environment()


@pytest.mark.parametrize(
    ("debian_root", "works", "expected"),
    [
        (True, "chromium-headless-shell", ["chromium-headless-shell"]),
        (True, "chromium", ["chromium-headless-shell", "chromium"]),
        (True, "download", ["chromium-headless-shell", "chromium", "download"]),
        (False, "download", ["download"]),
        (False, None, ["download"]),
    ],
)
def test_each_way_to_a_browser_is_tried_in_turn_and_once(tmp_path, monkeypatch, capsys, debian_root, works, expected):
    tried = []

    def succeeds(*command):
        if "install" in command:
            tried.append("download" if "playwright" in command else command[-1])
        return works in tried

    monkeypatch.delenv("MEDIACRAWL_BROWSER", raising=False)
    monkeypatch.setattr(prepare, "VENV", tmp_path)
    monkeypatch.setattr(prepare, "succeeds", succeeds)
    monkeypatch.setattr(prepare, "is_debian_root", lambda: debian_root)
    browser = replace(prepare.PROGRAMS[0], find=lambda: "browser" if works in tried else None)
    for _ in range(2):
        prepare.provide(browser, required=False)
        assert (browser.advice in capsys.readouterr().err) == (works is None)
    assert tried == expected


def test_the_demo_site_is_small_and_links_only_to_its_own_files():
    site = ROOT / "samples/site"
    files = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    markup = "".join(page.read_text("utf-8") for page in site.glob("*.html"))
    assert set(re.findall(r'(?:href|src)="([^"]*)"', markup)) == files.keys() - {"robots.txt", "sky.json"}
    assert sum(path.stat().st_size for path in files.values()) < 3_000_000
