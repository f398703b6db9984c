import pytest

import mediacrawl
from mediacrawl.runner import s3 as runner_s3
from scripts.benchmarks.dask_nodes import Cluster


def read(s3, output, place="/in", **options):
    records = mediacrawl.extract(s3.url + place, output, workers=1, **options)
    return {record.source.removeprefix(s3.url): record.text or record.error.code for record in records}


def test_only_changed_objects_are_read_again(s3, tmp_path, monkeypatch):
    monkeypatch.setattr(runner_s3, "PART_SIZE", 4)
    odd = "in/2020/a b#%41+é[1].txt"
    objects = {"in/a.txt": "High water", odd: "Odd", "in/folder/": "", "in/.DS_Store": "x", "inner.txt": "No"}
    for key, text in (objects | {"in/empty": ""}).items():
        s3.put(key, text.encode())
    assert read(s3, tmp_path) == {"/in/a.txt": "High water", f"/{odd}": "Odd", "/in/empty": "empty"}

    s3.put("in/a.txt", b"Low")
    s3.client.delete_object(Bucket=s3.name, Key="in/empty")
    s3.requests.clear()
    assert read(s3, tmp_path, "/in/") == {"/in/a.txt": "Low"}
    assert not any("2020" in path for _, path in s3.requests)
    assert [record.source for record in mediacrawl.read(tmp_path) if record.fetch and record.fetch.gone] == [
        f"{s3.url}/in/empty"
    ]
    assert read(s3, None, "/inner.txt", max_size=1) == {"/inner.txt": "too_large"}
    with pytest.raises(mediacrawl.UsageError, match="no object at"):
        read(s3, tmp_path, "/typo")


def test_an_outage_removes_nothing(s3, tmp_path):
    s3.put("in/a.txt", b"High water")
    s3.fail(seconds=1)
    assert read(s3, tmp_path) == {"/in/a.txt": "High water"}
    s3.fail(seconds=60)
    with pytest.raises(mediacrawl.Error, match="503"):
        read(s3, tmp_path, patience=0.1)
    assert [record.fetch for record in mediacrawl.read(tmp_path)] == [None]


def test_a_clusters_workers_fetch_objects_and_list_mailboxes(s3, tmp_path):
    s3.put("in/a.txt", b"High water")
    (box := tmp_path / "box").write_text("From ann Mon May  4 09:00:00 2026\nSubject: Tide\n\nLow water\n")
    with Cluster() as cluster:
        cluster.start_scheduler()
        cluster.start_worker("one")
        records = list(mediacrawl.extract([s3.url, box], cluster=cluster.address))
    assert {record.text: record.fetch.worker for record in records if record.text} == {
        "High water": "one",
        "Low water": "one",
    }
