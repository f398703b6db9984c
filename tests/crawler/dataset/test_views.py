"""The views of an export, opened with the readers that people use."""

import csv
import os
from pathlib import PurePosixPath, PureWindowsPath

import av
import duckdb
import pandas
import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import mediacrawl
from mediacrawl.dataset import VIEWS
from mediacrawl.dataset.export.tree import Tree
from mediacrawl_extractors.model import new_record
from tests.crawler.sites import LIBRARY, Answer, page, sample, sample_path, text
from tests.crawler.stages.test_stages import SPOKEN
from tests.crawler.stored import fill, record
from tests.extractors.archives import zipped

os.environ |= {"HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
TABLE_VIEWS = [view for view in VIEWS if view not in ("files", "transcripts")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("views") / "out"
    shop = out.with_name("shop.html")
    shop.write_text('<html><p itemscope itemtype="Product"><b itemprop="name">Rope</b> is for sale.</p></html>')
    mediacrawl.extract([*LIBRARY.parent.glob("*.html"), LIBRARY, shop], out, keep_files=True).wait()
    return out


def with_datasets(kind, tmp_path, **where):
    import datasets

    return datasets.load_dataset(kind, **where, cache_dir=str(tmp_path / "cache"))["train"]


@pytest.mark.parametrize("view", TABLE_VIEWS)
@pytest.mark.parametrize("ending", ["parquet", "jsonl", "csv"])
def test_each_table_loads_where_people_work(folder, tmp_path, view, ending):
    count = mediacrawl.export(folder, file := tmp_path / f"rows.{ending}", view=view)
    frames = {
        "parquet": lambda: (pandas.read_parquet(file), polars.read_parquet(file)),
        "jsonl": lambda: (pandas.read_json(file, lines=True), polars.read_ndjson(file, infer_schema_length=None)),
        "csv": lambda: (pandas.read_csv(file), polars.read_csv(file)),
    }[ending]()
    loaded = with_datasets(ending.replace("jsonl", "json"), tmp_path, data_files=str(file))
    origin = f"read_json('{file}', maximum_depth = 1)" if ending == "jsonl" else f"'{file}'"
    assert count > 0
    assert {len(rows) for rows in (*frames, loaded, duckdb.sql(f"SELECT * FROM {origin}").fetchall())} == {count}


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "csv", "parquet"])
def test_croissant_reads_the_card_and_its_shards(tmp_path, ending):
    import mlcroissant

    dates = ["2024", "2024-05", "2024-05-06T07:08:09+02:00", "2024-05-06T07:08", None]
    folder = fill(tmp_path / "out", *(record(str(date), created=date, modified=date) for date in dates))
    for shard_size in (1, 3):
        mediacrawl.export(folder, tmp_path / f"a.{ending}", card=True, shard_size=shard_size)
    assert sorted(path.name for path in tmp_path.glob("a-*")) == [f"a-00000.{ending}", f"a-00001.{ending}"]
    dataset = mlcroissant.Dataset(tmp_path / f"a.{ending}.croissant.json")
    assert [len(list(dataset.records(f"records-{shard}"))) for shard in range(2)] == [3, 2]


@pytest.mark.parametrize("read", [pandas.read_csv, pandas.read_parquet])
def test_dates_of_any_precision_have_a_timestamp_beside_them(tmp_path, read):
    dates = {
        "1999": "1999-01-01 00:00",
        "2024-05": "2024-05-01 00:00",
        "2024-05-06T07:08:09.5+02:00": "2024-05-06 05:08",
    }
    file = tmp_path / f"a.{read.__name__.removeprefix('read_')}"
    mediacrawl.export(fill(tmp_path / "out", *(record(date, created=date) for date in dates)), file)
    assert list(pandas.to_datetime(read(file)["created_at"]).dt.strftime("%Y-%m-%d %H:%M")) == list(dates.values())


def test_pictures_open_as_a_dataset_under_their_names(serve, tmp_path):
    picture = sample(".jpg").body
    routes = {
        "/test/Old%20pier.jpg": Answer(picture),
        "/view.php?id=1": Answer(picture),
        "/view.php?id=2": Answer(picture),
    }
    site = serve({"/": page("Home", *routes, "/box.zip"), "/box.zip": Answer(zipped({"../a.jpg": picture}))} | routes)
    site.crawl(keep_files=True)
    target = tmp_path / "pictures"
    assert mediacrawl.export(site.output, target, view="files", kinds=["image"]) == 4
    names = sorted("/".join(path.relative_to(target).parts[1:]) for path in target.rglob("*.jpg"))
    assert (names[:2], names[3]) == (["box.zip.contents/a.jpg", "test/Old pier.jpg"], "view.jpg")
    loaded = with_datasets(str(target), tmp_path)
    assert sorted(row["source"] for row in loaded if row["image"].width)[1] == site.url + "/test/Old%20pier.jpg"
    assert len(loaded) == 4
    with pytest.raises(mediacrawl.UsageError, match="in use"):
        mediacrawl.export(site.output, target, view="files")


PIECES = [
    "a",
    "A",
    "/",
    "..",
    "%2e%2e",
    "%2F",
    "\\",
    "!/",
    "con",
    ".pdf",
    ".",
    " ",
    ":",
    "?",
    "é" * 99,
    "%00",
    "README.md",
]


@given(
    st.lists(st.tuples(st.sampled_from(["http://a.test/", "/in/", ""]), st.lists(st.sampled_from(PIECES), max_size=6)))
)
def test_places_are_distinct_valid_and_inside(sources):
    tree, sources = Tree("/in/"), {start + "".join(pieces) for start, pieces in sources}
    places = [tree.place(replace(new_record(source), mime="application/pdf")) for source in sorted(sources)]
    files = {str(place).lower() for place in places}
    assert len(files) == len(places)
    assert files.isdisjoint(str(folder).lower() for place in places for folder in place.parents)
    for name in (name for place in places for name in PurePosixPath(place).parts):
        assert name[0] not in "./" and name[-1] not in ". " and len(name.encode()) <= 255
        assert not set(name) & set('<>:"|?*\\\0') and not PureWindowsPath(name).is_reserved()


def test_markdown_and_tables_go_to_folders(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    (tmp_path / "in" / "a.txt").write_text("Some *words*")
    (tmp_path / "in" / "deep" / "b.csv").write_text("name,sum\n=cmd(),-5\n")
    mediacrawl.extract(tmp_path / "in", tmp_path / "out").wait()
    for view in ("markdown", "tables"):
        mediacrawl.export(tmp_path / "out", tmp_path / view, view=view)
    assert (tmp_path / "markdown" / "a.txt.md").read_text().endswith('a.txt"\n---\n\nSome \\*words\\*\n')
    assert pandas.read_csv(tmp_path / "tables" / "deep" / "b.csv.1.csv").values.tolist() == [["'=cmd()", -5]]


def test_a_transcript_is_written_as_webvtt(serve, tmp_path):
    site = serve(
        {"/": page("Home", body='<audio src="/a.opus"><track src="/c.vtt"></audio>'), "/a.opus": Answer(SPOKEN)}
    )
    site.routes["/c.vtt"] = text("WEBVTT\n\n01:01.500 --> 01:03.000\nA &lt;b> --&gt; c", "text/vtt")
    site.crawl()
    assert mediacrawl.export(site.output, tmp_path / "captions", view="transcripts") == 1
    with av.open(next((tmp_path / "captions").rglob("a.opus.vtt"))) as written:
        cue = next(written.demux())
        assert (float(cue.pts * cue.time_base), bytes(cue)) == (61.5, b"A &lt;b&gt; --&gt; c")


def test_search_counts_says_when_it_fell_back_and_finds_recipients(tmp_path):
    mail = b"From: a@a.test\nTo: Ingrid <i@a.test>\nCc: Osric <o@a.test>\nSubject: Tides\n\nSome words"
    for name in ("a.eml", "b.eml"):
        mediacrawl.extract(mail, tmp_path, name=name).wait()
    hits = mediacrawl.search(tmp_path, "ingrid osric", limit=1)
    assert (len(hits), hits.total, hits.some_words) == (1, 2, False)
    assert mediacrawl.search(tmp_path, "ingrid zeppelin").some_words


def test_a_mails_recipients_and_ids_are_columns(tmp_path):
    mail = b"From: a@a.test\nTo: Ingrid <i@a.test>, o@a.test\nMessage-ID: <1@a.test>\n\nSome words"
    mediacrawl.extract(mail, tmp_path / "out", name="a.eml").wait()
    mediacrawl.export(tmp_path / "out", tmp_path / "mail.csv")
    [row] = csv.DictReader((tmp_path / "mail.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["to"], row["cc"], row["message_id"]) == ("Ingrid <i@a.test>; o@a.test", "", "<1@a.test>")


def test_python_takes_settings_as_arguments_and_names_them_so():
    [found] = mediacrawl.extract(sample_path(".pdf"), max_size="1kB")
    assert found.error.code == "too_large"
    for wrong, message in (
        ({"max_size": 0}, "^max_size"),
        ({"keep_files": True}, r"^keep_files.*\(output"),
        ({"dept": 1}, "depth"),
    ):
        with pytest.raises(mediacrawl.UsageError, match=message):
            mediacrawl.crawl("localhost", **wrong)
