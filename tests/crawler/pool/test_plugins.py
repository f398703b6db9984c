"""Faulty plug-ins, installed by real entry points."""

import json
import os
import subprocess
import sys

import pytest

FORMAT = """
from mediacrawl_extractors.registry import Format
FORMAT = Format("application/x-faulty", "other", "faulty_reader:read", ".faulty", signature=b"FAULTY")
"""
READER = """
import json, sys, zipfile
from mediacrawl_extractors.errors import Corrupt

def read(source, draft):
    exec(source.read().decode().partition(" ")[2])
"""
SOUND_FORMAT = """
from mediacrawl_extractors.registry import Format
FORMAT = Format("application/x-sound", "other", "sound:read", signature=b"SOUND")

def read(source, draft):
    draft.write("read by the sound plug-in")
"""


def extract(folder, files, faulty=FORMAT, faulty_reader=READER):
    """The records by their files' names, and the lines of standard error that name the faulty plug-in."""
    site, inputs = folder / "site", folder / "inputs"
    for package in ("faulty", "sound"):
        (info := site / f"{package}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[mediacrawl.formats]\n{package} = {package}:FORMAT\n")
    for module, code in {"faulty": faulty, "faulty_reader": faulty_reader, "sound": SOUND_FORMAT}.items():
        (site / f"{module}.py").write_text(code)
    inputs.mkdir()
    for name, content in files.items():
        (inputs / name).write_text(content)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "mediacrawl", "extract", *sorted(inputs.iterdir())]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, check=True)
    records = {record["source"].rpartition(os.sep)[2]: record for record in map(json.loads, done.stdout.splitlines())}
    return records, [line for line in done.stderr.splitlines() if line.startswith("mediacrawl: the plug-in faulty")]


def test_any_exception_but_ours_is_a_crash_that_names_the_plugin(tmp_path):
    bugs = ["json.loads('')", "zipfile.ZipFile(source.open())", "open('')", "import absent", "raise EOFError"]
    bugs += ["draft.add(None)", "sys.exit(3)"]
    files = {f"{number}.faulty": f"FAULTY {bug}" for number, bug in enumerate(bugs)}
    records, warnings = extract(tmp_path, files | {"damaged.faulty": "FAULTY raise Corrupt('it is torn')"})
    assert records["damaged.faulty"]["error"] == {"code": "corrupt", "message": "it is torn"}
    for name in files:
        assert records[name]["error"]["code"] == "crash"
        assert "a bug in the plug-in faulty" in records[name]["error"]["message"]
    assert "JSONDecodeError" in records["0.faulty"]["raw"]["exception"]
    assert not warnings


@pytest.mark.parametrize(
    ("module", "code", "cause"),
    [
        ("faulty", "import absent", "No module named 'absent'"),
        ("faulty", "raise SystemExit('no licence')", "no licence"),
        ("faulty", "FORMAT = 'text/x-faulty'", "not a Format"),
        ("faulty", FORMAT.replace('b"FAULTY"', '"FAULTY"'), "signature"),
        ("faulty_reader", "import absent", "No module named 'absent'"),
        ("faulty_reader", "raise SystemExit('no licence')", "no licence"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_costs_only_its_format(tmp_path, module, code, cause):
    files = {"a.faulty": "FAULTY \0\1", "b.faulty": "FAULTY \0\2", "c.txt": "Plain words", "d.bin": "SOUND"}
    records, [warning] = extract(tmp_path, files, **{module: code})
    assert cause in warning
    assert (records["c.txt"]["text"], records["d.bin"]["text"]) == ("Plain words", "read by the sound plug-in")
    if module == "faulty_reader":
        assert records["b.faulty"]["error"] == {"code": "crash", "message": warning.removeprefix("mediacrawl: ")}
