import csv
import hashlib
import json
import sys
from datetime import UTC, datetime

import duckdb
import openpyxl
import pandas
import pytest
from pyarrow import parquet

from mediacrawl.dataset.export import card_paths, export, lines, workbook
from mediacrawl.errors import Error, UsageError
from mediacrawl_extractors.model import Fetch, Problem
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.model.media import Audio, Image, Keyframe, Shot, Transition, Video
from tests.crawler.commands import run, snapshot
from tests.crawler.stored import fill, record

TITLES = ['Commas, "quotes"\nand é', "爬虫", "Film"]
FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1"]
PANDAS = {
    "jsonl": lambda path: pandas.read_json(path, lines=True),
    "jsonl.gz": lambda path: pandas.read_json(path, lines=True),
    "csv": pandas.read_csv,
    "xlsx": pandas.read_excel,
    "parquet": pandas.read_parquet,
}


@pytest.fixture
def folder(tmp_path):
    video = Video(
        duration=4.5, shots=[Shot(0.5, 2.5, Transition("cut", 0.5, 0.5))], keyframes=[Keyframe(1.5, 0, None, 0.5)]
    )
    return fill(
        tmp_path / "out",
        record("a", title=TITLES[0], language="en", links=[Link("/b", None, "link")], fields={"price": ["3"]}),
        record("b", title=TITLES[1], language="zh", kind="image", image=Image(latitude=-33.5), raw={"x": [1, "y"]}),
        record("c", title="Film", kind="video", video=video, status="partial", error=Problem("cut", ""), fetch=Fetch()),
    )


def table(folder, file, **options):
    export(folder, file, **options)
    if file.suffix == ".xlsx":
        return pandas.read_excel(file, keep_default_na=False).to_dict("records")
    with file.open(encoding="utf-8-sig", newline="") as rows:
        return list(csv.DictReader(rows))


@pytest.mark.parametrize("ending", PANDAS)
def test_pandas_loads_it(folder, ending):
    assert export(folder, folder / f"all.{ending}") == 3
    assert list(PANDAS[ending](folder / f"all.{ending}")["title"]) == TITLES


# DuckDB would download an extension to read .xlsx.
@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "csv", "parquet"])
def test_duckdb_loads_it(folder, ending):
    export(folder, file := folder / f"all.{ending}")
    latitude = "latitude" if ending == "csv" else "image.latitude"
    rows = duckdb.sql(f"SELECT title, {latitude} FROM '{file}'").fetchall()
    assert rows == list(zip(TITLES, [None, -33.5, None], strict=True))


def test_json_lines_are_the_snapshot(folder, tmp_path):
    assert "Wrote 3 records" in run("export", folder, tmp_path / "new" / "ALL.JSONL").stderr
    assert (tmp_path / "new" / "ALL.JSONL").read_bytes() == (folder / "records.jsonl").read_bytes()


def test_parquet_has_one_schema_and_bounded_groups(folder, monkeypatch):
    monkeypatch.setattr("mediacrawl.dataset.export.parquet.GROUP_ROWS", 2)
    export(folder, folder / "all.parquet")
    assert export(folder, folder / "none.parquet", kinds=["pdf"]) == 0
    whole = parquet.ParquetFile(folder / "all.parquet")
    assert whole.schema_arrow == parquet.read_schema(folder / "none.parquet")
    assert (whole.num_row_groups, whole.schema_arrow.names) == (2, [*snapshot(folder)[0], "created_at", "modified_at"])
    page, picture, film = whole.read().to_pylist()
    assert (json.loads(page["fields"]), json.loads(picture["raw"])) == ({"price": ["3"]}, {"x": [1, "y"]})
    assert film["video"] == snapshot(folder)[2]["video"]


def test_one_absurd_number_does_not_stop_parquet(tmp_path, caplog):
    export(fill(tmp_path, record("a", audio=Audio(track=10**30, disc=2))), tmp_path / "a.parquet")
    audio = parquet.read_table(tmp_path / "a.parquet").to_pylist()[0]["audio"]
    assert (audio["track"], audio["disc"]) == (None, 2)
    assert "too large" in caplog.text


def test_text_never_becomes_a_formula(tmp_path):
    fill(tmp_path, *(record(n, title=title, image=Image(latitude=-1.5)) for n, title in enumerate(FORMULAS)))
    rows = table(tmp_path, tmp_path / "a.csv")
    assert [(row["title"], row["latitude"]) for row in rows] == [(f"'{title}", "-1.5") for title in FORMULAS]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = table(tmp_path, tmp_path / "a.xlsx")
    assert [(row["title"], row["latitude"]) for row in rows] == [(title, -1.5) for title in FORMULAS]
    assert "f" not in {cell.data_type for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_what_a_cell_cannot_hold_is_cut_and_said_to_be(tmp_path, ending, caplog):
    fill(tmp_path, record("a", text="a" + "😀" * 20_000), record("b", text="\0=1"))
    long, short = table(tmp_path, tmp_path / f"a.{ending}")
    assert (long["text"], long["truncated"]) == ("a" + "😀" * 16_382, "text")
    assert (short["text"], short["truncated"]) == ("\ufffd=1", "")
    assert "cut in 1 of the rows" in caplog.text


def test_rows_go_on_in_another_sheet(folder, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    export(folder, folder / "a.xlsx")
    sheets = pandas.read_excel(folder / "a.xlsx", sheet_name=None).values()
    assert [list(sheet["title"]) for sheet in sheets] == [TITLES[:2], TITLES[2:]]


def test_filters(folder):
    def kept(**options):
        return "".join(row["source"][-1] for row in table(folder, folder / "a.csv", **options))

    assert kept(kinds=["Image, video"]) == "bc"
    assert kept(kinds=["image", "video"], statuses=["ok"]) == kept(languages=["ZH"]) == "b"
    since = datetime.now(UTC).isoformat()
    fill(folder, record("d", duplicate_of="a", rank=0.5))
    assert (kept(since=since), kept(since="2001-01-01"), kept(duplicates=False)) == ("d", "abcd", "abc")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.txt", {}, "must end in one of"),
        ("records.jsonl", {}, "own files"),
        ("assets/../Records.JSONL", {}, "own files"),
        ("assets/a.csv", {}, "own files"),
        ("a.csv", {"kinds": ["film"]}, "not a kind"),
        ("a.csv", {"statuses": ["fine"]}, "not a status"),
        ("a.csv", {"languages": ["english"]}, "not a language code"),
        ("a.csv", {"since": "1/5/2026"}, "not a date"),
        ("a.csv", {"duplicates": False}, "mediacrawl analyze"),
    ],
)
def test_wrong_usage_is_explained(folder, name, options, message):
    with pytest.raises(UsageError, match=message):
        export(folder, folder / name, **options)


def test_a_failed_export_leaves_the_old_file(folder, tmp_path, monkeypatch):
    def fill_the_disk(records, view, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(lines, "write_lines", fill_the_disk)
    (file := tmp_path / "a.jsonl").write_text("old")
    with pytest.raises(Error, match=r"cannot write .*a\.jsonl: No space"):
        export(folder, file)
    assert (file.read_text(), set(tmp_path.iterdir())) == ("old", {folder, file})


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "mediacrawl.dataset.export.parquet", raising=False)
    monkeypatch.delattr("mediacrawl.dataset.export.parquet", raising=False)
    with pytest.raises(Error, match=r"pip install .*pyarrow`"):
        export(folder, folder / "a.parquet")


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_card_describes_what_was_exported(folder, ending):
    licence = "CC0 `|\n# <img src=x> ![a](b)"
    export(fill(folder, record("d", license=licence)), file := folder / f"a.{ending}", kinds=["html"], card=True)
    markdown, croissant = (path.read_text("utf-8") for path in card_paths(file))
    for row in ("| `example.org` | 2 |", "| `CC0 ˋ¦ # ‹img src=x› ![a](b)` | 1 |", "| `title` | string | 1 |"):
        assert row in markdown
    croissant = json.loads(croissant)
    assert croissant["distribution"][0]["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert [part["license"] for part in croissant["hasPart"]] == [licence]
    types = {field["name"]: field["dataType"] for field in croissant["recordSet"][0]["field"]}
    assert (types["title"], types["size"], types["rank"]) == ("sc:Text", "sc:Integer", "sc:Float")
    assert set(types) <= set(PANDAS[ending](file))
