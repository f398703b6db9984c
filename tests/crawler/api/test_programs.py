import sys

import pytest

from mediacrawl.programs import find_browser


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("MEDIACRAWL_BROWSER", "PLAYWRIGHT_BROWSERS_PATH", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o755)
    return str(path)


def download(folder, revision, finished=True):
    build = folder / f"chromium_headless_shell-{revision}"
    path = program(build / "chrome-headless-shell-linux64/chrome-headless-shell")
    if finished:
        (build / "INSTALLATION_COMPLETE").touch()
    return path


def test_a_bare_machine_has_no_browser():
    assert find_browser() is None


def test_the_lightest_installed_browser_wins(tmp_path):
    download(tmp_path / ".cache/ms-playwright", 1200)
    for name in ("microsoft-edge", "google-chrome", "chromium", "chromium-headless-shell"):
        path = program(tmp_path / "bin" / name)
        assert find_browser() == path


def test_a_chosen_browser_is_the_only_one_considered(tmp_path, monkeypatch):
    program(tmp_path / "bin/chromium")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDIACRAWL_BROWSER", "my own/browser")
    assert find_browser() is None
    path = program(tmp_path / "my own/browser")
    assert find_browser() == path


def test_the_newest_finished_download_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "browsers"))
    download(tmp_path / "browsers", 999)
    newest = download(tmp_path / "browsers", 1200)
    download(tmp_path / "browsers", 1300, finished=False)
    assert find_browser() == newest


def test_a_macos_application_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    program(tmp_path / "Applications/Chromium.app/Contents/MacOS/Chromium")
    assert find_browser().endswith("/Applications/Chromium.app/Contents/MacOS/Chromium")
