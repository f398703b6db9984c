import json

import pytest
from msgspec import to_builtins

import mediacrawl
from tests.crawler.commands import run
from tests.crawler.sites import NOT_FOUND, binary_tree


def test_a_folder_shows_what_a_crawl_left(serve, tmp_path_factory):
    site = serve(binary_tree(5) | {"/2": NOT_FOUND})
    site.crawl()
    folder, records = mediacrawl.Folder(site.output), list(mediacrawl.read(site.output))
    assert [(source.name, source.state) for source in folder.sources()] == [(site.url + "/", "crawled")]
    assert to_builtins(folder.status()) == json.loads(run("status", site.output, "--json").stdout)
    page = folder.browse(limit=2, offset=1)
    assert (page.total, page.records) == (len(records), records[1:3])
    [broken] = folder.browse(status="error").records
    assert (broken.source, folder.record(broken.id), folder.record("none")) == (site.url + "/2", broken, None)
    assert folder.changes().counts.new == len(folder.changes("new").records) == len(records)
    into = tmp_path_factory.mktemp("exports")
    assert folder.export(into / "all.jsonl") == len(records)
    with pytest.raises(mediacrawl.UsageError, match="not a format"):
        folder.export_as_file(into, "records", "/../../elsewhere.csv")


def test_a_source_waits_while_it_has_a_queue(serve):
    site = serve(binary_tree(3))
    site.crawl(limit=1)
    assert [source.state for source in mediacrawl.Folder(site.output).sources()] == ["waiting"]


def test_mistakes_are_named(tmp_path):
    with pytest.raises(mediacrawl.UsageError, match="not a mediacrawl output folder"):
        mediacrawl.Folder(tmp_path / "new")
    assert not any(tmp_path.iterdir())
    folder = mediacrawl.Folder(tmp_path / "new", create=True)
    with pytest.raises(mediacrawl.UsageError, match="colour is not a filter"):
        folder.browse(colour="red")
    with pytest.raises(mediacrawl.UsageError, match="limit"):
        folder.browse(limit=-1)
