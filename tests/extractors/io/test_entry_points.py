import zipfile

import pytest

from mediacrawl_extractors.io.entry_points import entry_points

FILES = {"METADATA": "Name: tiny\nVersion: 1\n", "entry_points.txt": "[tiny.things]\nthing = tiny:THING\n"}


@pytest.mark.parametrize("info", ["tiny-1.dist-info", "Tiny.egg-info"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_an_entry_point_is_found_however_its_package_is_installed(tmp_path, monkeypatch, info, is_zipped):
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"{info}/{name}", text)
        archive.extractall(tmp_path / "site")
    assert not entry_points("tiny.things")
    monkeypatch.syspath_prepend(tmp_path / ("site.zip" if is_zipped else "site"))
    assert [point.value for point in entry_points("tiny.things")] == ["tiny:THING"]
